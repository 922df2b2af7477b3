#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "control/cores/cores.h"
#include "runtime/cluster.h"
#include "runtime/ledger.h"

namespace pacer {

struct JobReport {
  std::string name;
  Outcome outcome = Outcome::Unfinished;  ///< Unfinished if it was interrupted or never started.
  std::string failure;
  Seconds ended{};
  Seconds deadline{};
  std::string flaw;  ///< Why it is not learned from; empty if it is.
  Usage usage;       ///< While it had the cluster.

  [[nodiscard]] bool on_time() const { return outcome == Outcome::Succeeded && ended <= deadline; }
};

/// A fixed cluster's time and cost, replayed from the run's own tasks.
struct FixedEstimate {
  int nodes = 0;
  Seconds time{};
  double cost = 0;
};

/// What happened on one cluster.
struct ClusterReport {
  std::string run_id;
  InstanceType type;
  std::vector<JobReport> jobs;
  Usage usage;
  std::vector<SizeChange> decisions;
  std::optional<FixedEstimate> cheapest_fixed;  ///< That would have been on time.
  std::optional<FixedEstimate> largest_fixed;
  std::optional<CoreUse> cores;  ///< If its workers' CPU was paced.
  std::string why;               ///< One line, if it was late or failed.
};

/// Fills in its fixed estimates, for a job that left this trace and ended then.
void estimate_fixed(ClusterReport& report, const Trace& trace, const RunSpec& spec, Seconds ended);

struct RunResult {
  std::vector<ClusterReport> clusters;

  /// Of all clusters, as are the rest.
  [[nodiscard]] std::vector<JobReport> jobs() const;
  [[nodiscard]] Usage usage() const;
  [[nodiscard]] bool any(Outcome outcome) const;
  [[nodiscard]] bool succeeded() const { return !any(Outcome::Failed) && !any(Outcome::Unfinished); }
  [[nodiscard]] bool on_time() const { return std::ranges::all_of(jobs(), &JobReport::on_time); }
};

}  // namespace pacer
