#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/environment.h"
#include "engine/submission.h"

namespace pacer {

/// A user's `spark-submit ...` or `spark-sql ...`, taken apart so that settings can go between its options
/// and its application.
class SparkCommand {
 public:
  using Settings = std::map<std::string, std::string>;
  /// Empty if there is no such file.
  using ReadFile = std::function<std::string(const std::string& path)>;

  /// Throws InputError if it is no such command, or names no application.
  explicit SparkCommand(const std::vector<std::string>& words);

  /// Takes in what Spark reads beside the command line: the properties file, the files of `conf_folder`
  /// unless that is empty, and variables. `read` is for the machine that submits.
  void load(const Environment& environment, const std::string& conf_folder, const ReadFile& read);

  [[nodiscard]] const std::string& program() const { return program_; }
  [[nodiscard]] bool is_sql() const;
  /// The script, jar or SQL file; empty for a query on the command line.
  [[nodiscard]] std::string application() const;

  [[nodiscard]] std::optional<std::string> main_class() const { return setting("--class"); }

  /// In Spark's order: an option such as `--executor-memory`, `--conf`, the properties file, the defaults
  /// file, a variable.
  [[nodiscard]] std::optional<std::string> setting(const std::string& key) const;
  [[nodiscard]] std::optional<double> number(const std::string& key) const;
  [[nodiscard]] std::optional<bool> is_on(const std::string& key) const;

  /// The user's variables that stand for settings, which the submitting machine must have too.
  [[nodiscard]] const std::map<std::string, std::string>& variables() const { return variables_; }

  /// What the user set that `with` will replace by something else.
  [[nodiscard]] std::vector<std::string> conflicts(const Settings& needed) const;

  /// The same command by another program, with `moved` applied to each file that it or its properties file
  /// names.
  [[nodiscard]] SparkCommand relocated(const std::string& program, const Relocate& moved) const;

  /// The command with `needed` in force, and `preferred` unless the user set those.
  [[nodiscard]] std::vector<std::string> with(const Settings& needed, const Settings& preferred) const;

  /// Has `spark_submit` run one of Spark's own classes, with this job's libraries and credentials and on no
  /// cluster. Each of the job's spark.hadoop settings is given to it, as to a Hadoop tool.
  [[nodiscard]] std::vector<std::string> hadoop_tool(const std::string& spark_submit,
                                                     const std::string& main_class) const;

 private:
  struct Option {
    std::vector<std::string> words;
    std::string key;  ///< The setting that it stands for, else its own name.
    std::string value;
    bool is_conf = false;
  };

  [[nodiscard]] const Option* option(const std::string& key) const;

  std::string program_;
  std::vector<Option> options_;
  std::vector<std::string> application_;  ///< With its arguments.
  Settings properties_;
  Settings defaults_;  ///< Of the defaults file and the variables.
  std::map<std::string, std::string> variables_;
};

/// spark-submit, spark-sql, or a wrapper that is named like them.
[[nodiscard]] bool is_spark_program(const std::string& program);

}  // namespace pacer
