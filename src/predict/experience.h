#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/catalog.h"
#include "core/run.h"

namespace pacer {

/// The parameter that holds a MapReduce job's reducer count.
inline const std::string reducers_parameter = "reducers";

/// What a user asks about. What it leaves out is as in the latest run.
struct Question {
  std::optional<InstanceType> type;
  std::optional<int> nodes;
  std::optional<int> executors;
  std::optional<double> input_mb;
  Parameters parameters;
  std::optional<double> input_factor;  ///< Of the latest run's input, in place of a size.

  [[nodiscard]] bool tells_the_input() const { return input_mb || input_factor; }
  /// The same input and parameters on another cluster.
  [[nodiscard]] Question on(const InstanceType& other, std::optional<int> size = {}) const {
    return {.type = other,
            .nodes = size,
            .input_mb = input_mb,
            .parameters = parameters,
            .input_factor = input_factor};
  }
};

/// Everything that a job's time depends on.
struct Setup {
  InstanceType type;
  int nodes = 1;
  int slots = 1;
  std::optional<double> input_mb;
  Parameters parameters;
  double input_factor = 1;  ///< Of the past runs' input, where that has no known size.
};

/// One setup and the runs that had it.
struct Configuration {
  Setup setup;
  std::vector<double> log_times;  ///< Oldest first. Runs from before a change are rescaled to after it.
  std::vector<int> runs;          ///< Indexes into Experience::runs, in the same order.

  /// Robust to one wild run among three or more, and weighted to recent ones among many.
  [[nodiscard]] double log_time() const;
};

/// A job's runs that can be learned from, grouped by setup.
class Experience {
 public:
  /// `runs` are oldest first. Throws InputError if none can be learned from.
  Experience(std::string job, std::vector<PastRun> runs, const Catalog& catalog);

  [[nodiscard]] const std::string& job() const { return job_; }
  [[nodiscard]] const std::vector<PastRun>& runs() const { return runs_; }

  /// In order of their latest runs.
  [[nodiscard]] const std::vector<Configuration>& configurations() const { return configurations_; }
  [[nodiscard]] const Setup& latest() const { return configurations_.back().setup; }

  /// The run to replay: of the latest logs on one setup, the one with the middle time. Null without logs.
  [[nodiscard]] const PastRun* exemplar() const { return exemplar_ < 0 ? nullptr : &runs_[exemplar_]; }
  [[nodiscard]] const Configuration& configuration_of(const PastRun& run) const;

  /// Throws InputError for a parameter that no run had, or a type that cannot be compared with the runs'.
  [[nodiscard]] Setup setup_for(const Question& question) const;

  /// Of the latest log; unknown without one.
  [[nodiscard]] Platform platform() const;
  /// Those of the exemplar, the default one first. None unless it is of Spark, on a cluster.
  [[nodiscard]] const std::vector<ExecutorShape>& executor_shapes() const { return shapes_; }
  /// How many of the job's executors one node holds, on its own platform unless one is named. Nothing if they
  /// have no known shape.
  [[nodiscard]] std::optional<int> executors_per_node(const InstanceType& type,
                                                      std::optional<Platform> on = {}) const;
  /// Tasks at once on one node of that type. Executors that do not fit it are taken to be made smaller.
  [[nodiscard]] int slots_per_node(const InstanceType& type, std::optional<Platform> on = {}) const;
  [[nodiscard]] bool has_run_on(const std::string& type) const;
  [[nodiscard]] bool has_seen(const Setup& setup) const;

  /// The standard deviation of log time between runs of one setup, and the degrees of freedom behind it.
  [[nodiscard]] std::pair<double, int> scatter() const;

  /// The same job as if these configurations had never run.
  [[nodiscard]] Experience without(const std::vector<int>& configurations) const;

  /// Multiplies the times of the runs before `first_run` by exp(`shift`): the job changed there.
  void mark_change(int first_run, double shift);
  [[nodiscard]] std::optional<std::pair<int, double>> change() const { return change_; }

 private:
  Experience() = default;
  void note_types();
  void choose_exemplar();
  [[nodiscard]] int middle_log() const;

  std::string job_;
  std::vector<PastRun> runs_;
  std::vector<Configuration> configurations_;
  std::map<std::string, int> slots_per_node_;  ///< By the type's name in lower case.
  std::vector<ExecutorShape> shapes_;
  int slots_per_executor_ = 1;
  std::optional<std::pair<int, double>> change_;
  int exemplar_ = -1;
};

}  // namespace pacer
