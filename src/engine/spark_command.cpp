#include "engine/spark_command.h"

#include <fmt/core.h>

#include <filesystem>
#include <ranges>
#include <set>

#include "core/errors.h"
#include "core/text.h"
#include "engine/spark_properties.h"
#include "io/files.h"

namespace pacer {

namespace fs = std::filesystem;

namespace {

const std::set<std::string> switches = {
    "--verbose", "-v", "--supervise", "--load-spark-defaults", "--help", "-h", "--version", "--silent", "-S"};
const std::map<std::string, std::string> setting_of_option = {
    {"--master", "spark.master"},
    {"--remote", "spark.remote"},
    {"--deploy-mode", "spark.submit.deployMode"},
    {"--name", "spark.app.name"},
    {"--queue", "spark.yarn.queue"},
    {"--num-executors", "spark.executor.instances"},
    {"--total-executor-cores", "spark.cores.max"},
    {"--executor-cores", "spark.executor.cores"},
    {"--executor-memory", "spark.executor.memory"},
    {"--driver-memory", "spark.driver.memory"},
    {"--driver-class-path", "spark.driver.extraClassPath"},
    {"--driver-java-options", "spark.driver.extraJavaOptions"},
    {"--driver-library-path", "spark.driver.extraLibraryPath"},
    {"--files", "spark.files"},
    {"--py-files", "spark.submit.pyFiles"},
    {"--jars", "spark.jars"},
    {"--archives", "spark.archives"},
    {"--packages", "spark.jars.packages"},
    {"--exclude-packages", "spark.jars.excludes"},
    {"--repositories", "spark.jars.repositories"},
    {"--principal", "spark.kerberos.principal"},
    {"--keytab", "spark.kerberos.keytab"}};
const std::map<std::string, std::string> setting_of_variable = {
    {"MASTER", "spark.master"},
    {"DEPLOY_MODE", "spark.submit.deployMode"},
    {"SPARK_DRIVER_MEMORY", "spark.driver.memory"},
    {"SPARK_EXECUTOR_CORES", "spark.executor.cores"},
    {"SPARK_EXECUTOR_MEMORY", "spark.executor.memory"}};

/// Only jars go: a folder such as `.` may hold anything, and an absolute `FOLDER/*` is the machine's own.
std::string relocated_class_path_entry(const std::string& entry, const Relocate& moved) {
  if (entry.ends_with(".jar")) return moved(entry);
  if (!entry.ends_with('*') || entry.starts_with('/')) return entry;
  const std::string jars = moved(entry + ".jar");
  return jars == entry + ".jar" ? entry : join(split(jars, ','), ":");
}

/// Nothing if `key` names no files.
std::optional<std::string> relocated_value(const std::string& key, const std::string& value,
                                           const Relocate& moved) {
  static const std::set<std::string> lists = {
      "spark.files",           "spark.submit.pyFiles",    "spark.jars",           "spark.archives",
      "spark.yarn.dist.files", "spark.yarn.dist.pyFiles", "spark.yarn.dist.jars", "spark.yarn.dist.archives"};
  static const std::set<std::string> single = {"--properties-file",
                                               "spark.kerberos.keytab",
                                               "spark.yarn.keytab",
                                               "spark.jars.ivySettings",
                                               "-f",
                                               "-i"};
  if (lists.contains(key)) return relocated_list(value, moved);
  if (single.contains(key)) return moved(value);
  if (key != "spark.driver.extraClassPath") return std::nullopt;
  std::vector<std::string> entries = split(value, ':');
  for (std::string& entry : entries) entry = relocated_class_path_entry(entry, moved);
  return join(entries, ":");
}

void require_spark_program(const std::vector<std::string>& words) {
  const std::string usual = "end the line with your own command: -- spark-submit job.py ARGS";
  if (words.empty()) throw InputError({.cause = "there is no command to run", .remedy = usual});
  const std::string name = fs::path{words.front()}.filename();
  if (is_spark_program(name)) return;
  throw InputError(
      {.cause = fmt::format("'{}' is neither spark-submit, spark-sql nor hadoop jar", words.front()),
       .remedy = name.starts_with("python")
                     ? "write spark-submit in its place; PYSPARK_PYTHON names the interpreter"
                     : usual + "; a wrapper must be named NAME-submit, and pass its options on"});
}

}  // namespace

bool is_spark_program(const std::string& program) {
  return program.ends_with("-submit") || fs::path{program}.filename() == "spark-sql";
}

SparkCommand::SparkCommand(const std::vector<std::string>& words) {
  require_spark_program(words);
  program_ = words.front();
  auto word = words.begin() + 1;
  for (; word != words.end() && word->starts_with('-'); ++word) {
    const size_t equals = word->starts_with("--") ? word->find('=') : std::string::npos;
    const std::string name = word->substr(0, equals);
    Option option{.words = {*word}, .key = name, .is_conf = name == "--conf" || name == "-c"};
    if (equals != std::string::npos) {
      option.value = word->substr(equals + 1);
    } else if (!switches.contains(name) && word + 1 != words.end()) {
      ++word;
      option.value = *word;
      option.words.push_back(*word);
    }
    if (option.is_conf) {
      option.key = option.value.substr(0, option.value.find('='));
      option.value.erase(0, option.key.size() + 1);
    } else if (setting_of_option.contains(name)) {
      option.key = setting_of_option.at(name);
    }
    options_.push_back(std::move(option));
  }
  application_.assign(word, words.end());
  if (is_sql() && !setting("-f") && !setting("-e"))
    throw InputError({"spark-sql", "it has no query, and a job has no standard input", "add -f FILE"});
  if (!is_sql() && application_.empty())
    throw InputError({"spark-submit", "it names no application", "add the Python file or jar to run"});
}

void SparkCommand::load(const Environment& environment, const std::string& conf_folder,
                        const ReadFile& read) {
  const std::optional<std::string> own_file = setting("--properties-file");
  if (own_file) {
    std::error_code unreadable;
    const fs::path here = environment.absolute(*own_file);
    properties_ = spark_properties(
        fs::is_regular_file(here, unreadable) ? contents_of(here) : read(*own_file), *own_file);
  }
  const auto in_conf = [&](const std::string& name) {
    return conf_folder.empty() ? "" : read(conf_folder + "/" + name);
  };
  if (!own_file || setting("--load-spark-defaults"))
    defaults_ = spark_properties(in_conf("spark-defaults.conf"), conf_folder + "/spark-defaults.conf");

  const std::map<std::string, std::string> assigned = plain_assignments(in_conf("spark-env.sh"));
  for (const auto& [name, key] : setting_of_variable) {
    const std::string own = environment.variable(name);
    if (!own.empty()) variables_[name] = own;
    const std::string value = assigned.contains(name) ? assigned.at(name) : own;
    if (!value.empty()) defaults_.try_emplace(key, value);
  }
}

bool SparkCommand::is_sql() const { return fs::path{program_}.filename() == "spark-sql"; }

std::string SparkCommand::application() const {
  return is_sql() ? setting("-f").value_or("") : application_.front();
}

const SparkCommand::Option* SparkCommand::option(const std::string& key) const {
  const Option* winner = nullptr;
  for (const Option& given : options_) {
    if (given.key == key && (winner == nullptr || winner->is_conf || !given.is_conf)) winner = &given;
  }
  return winner;
}

std::optional<std::string> SparkCommand::setting(const std::string& key) const {
  if (const Option* given = option(key)) return given->value;
  // Spark takes no other key from a file.
  if (!key.starts_with("spark.")) return std::nullopt;
  if (properties_.contains(key)) return properties_.at(key);
  if (defaults_.contains(key)) return defaults_.at(key);
  return std::nullopt;
}

std::optional<double> SparkCommand::number(const std::string& key) const {
  return parse_number(trim(setting(key).value_or("")));
}

std::optional<bool> SparkCommand::is_on(const std::string& key) const {
  const std::optional<std::string> value = setting(key);
  return value ? std::optional{lower(trim(*value)) == "true"} : std::nullopt;
}

std::vector<std::string> SparkCommand::conflicts(const Settings& needed) const {
  std::vector<std::string> keys;
  for (const auto& [key, value] : needed) {
    if (lower(setting(key).value_or(value)) != lower(value)) keys.push_back(key);
  }
  return keys;
}

SparkCommand SparkCommand::relocated(const std::string& program, const Relocate& moved) const {
  SparkCommand command = *this;
  command.program_ = program;
  if (!is_sql()) command.application_.front() = moved(application());
  for (Option& given : command.options_) {
    const std::optional<std::string> value = relocated_value(given.key, given.value, moved);
    if (!value) continue;
    std::string& word = given.words.back();
    word.replace(word.size() - given.value.size(), given.value.size(), *value);
    given.value = *value;
  }
  for (const auto& [key, written] : properties_) {
    if (option(key) != nullptr || !key.starts_with("spark.")) continue;
    const std::string value = relocated_value(key, written, moved).value_or(written);
    if (value != written)
      command.options_.push_back({{"--conf", fmt::format("{}={}", key, value)}, key, value, true});
  }
  return command;
}

std::vector<std::string> SparkCommand::with(const Settings& needed, const Settings& preferred) const {
  std::vector<std::string> words = {program_};
  const auto add = [&](const std::string& key, const std::string& value) {
    words.insert(words.end(), {"--conf", key + "=" + value});
  };
  for (const auto& [key, value] : preferred) {
    if (!setting(key)) add(key, value);
  }
  for (const Option& given : options_) {
    if (!needed.contains(given.key)) words.insert(words.end(), given.words.begin(), given.words.end());
  }
  for (const auto& [key, value] : needed) add(key, value);
  words.insert(words.end(), application_.begin(), application_.end());
  return words;
}

std::vector<std::string> SparkCommand::hadoop_tool(const std::string& spark_submit,
                                                   const std::string& main_class) const {
  static const std::set<std::string> kept = {"--properties-file", "--load-spark-defaults", "--proxy-user"};
  SparkCommand tool = *this;
  tool.program_ = spark_submit;
  std::erase_if(tool.options_, [](const Option& given) {
    return !given.key.starts_with("spark.") && !kept.contains(given.key);
  });
  tool.application_ = {"--class", main_class, "spark-internal"};

  Settings all = defaults_;
  all.insert(properties_.begin(), properties_.end());
  for (const Option& given : options_) all.try_emplace(given.key);
  const std::string prefix = "spark.hadoop.";
  for (const std::string& key : std::views::keys(all)) {
    if (!key.starts_with(prefix)) continue;
    // spark-submit makes each setting a system property, and Hadoop expands ${...}, so no secret is in the
    // words. A mount table is read unexpanded.
    const bool is_mount = contains(key, ".fs.viewfs.mounttable.");
    tool.application_.push_back(fmt::format("-D{}={}", key.substr(prefix.size()),
                                            is_mount ? *setting(key) : fmt::format("${{{}}}", key)));
  }

  Settings needed = {{"spark.master", "local"}, {"spark.submit.deployMode", "client"}};
  for (const char* key : {"spark.files", "spark.submit.pyFiles", "spark.archives"}) {
    if (setting(key)) needed[key] = "";
  }
  return tool.with(needed, {});
}

}  // namespace pacer
