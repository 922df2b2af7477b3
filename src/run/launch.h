#pragma once

#include <optional>
#include <string>
#include <vector>

#include "advise/plan.h"
#include "run/share.h"
#include "target/engines.h"

namespace pacer {

struct ScheduledJob {
  KnownJob job;
  Seconds steer_to{};  ///< In a batch, earlier than its deadline: later jobs need their time.
  Seconds deadline{};
  ExecutorSizing sizing;
  std::optional<Share> share;  ///< Of a pipeline's step.
  std::string run_id;          ///< Set if it has a run of its own beside the cluster's.
};

/// One cluster of a run, and the jobs that it runs in turn.
struct ClusterLaunch {
  Target target;
  RunSpec spec;  ///< The deadline is each job's.
  std::string policy;
  std::optional<int> start_nodes;
  EngineChoice engine;
  std::optional<double> node_cpu;
  std::vector<ScheduledJob> jobs;
  std::vector<std::string> lost_jobs;  ///< Those after them, whose commands went with an earlier pacer.
  int jobs_before = 0;                 ///< That the cluster ran for an earlier pacer.
};

}  // namespace pacer
