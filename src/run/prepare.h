#pragma once

#include <optional>
#include <string>
#include <vector>

#include "plan/pipeline/workflow.h"
#include "run/launch.h"
#include "session/webhook_terms.h"

namespace pacer {

struct RunRequest {
  UnixTime started_at = 0;  ///< Deadlines count from it.
  Target target;
  std::vector<std::string> command;
  std::optional<std::string> job;  ///< The name to keep the command's runs under.
  JobInput input;
  std::vector<WorkloadJob> workload;  ///< In place of the last three.

  Modelling modelling{.parallelism_follows_cluster = false};
  GoalRequest goal;
  MarketRequest market;
  SearchRequest search;
  Given<std::string> policy;
  Given<double> node_cpu;

  Given<std::string> run_id;  ///< Else one is made.
  bool best_effort = false;
  bool dry_run = false;
  WebhookTerms webhook;
};

struct RunPlan {
  std::optional<Planned> planned;       ///< Nothing for a job with no history.
  std::vector<ClusterLaunch> clusters;  ///< They run side by side.
  bool is_to_start = false;             ///< Not for a dry run, nor if no plan meets the goal.
};

/// Throws InputError unless a new run can take that id.
void check_run_id(const Given<std::string>& id, Services& services, bool is_for_one_cluster = true);

/// Checks and plans a run, and starts nothing.
[[nodiscard]] RunPlan prepare(const RunRequest& request, Services& services);

/// The ways to run the request's one job as a step of a pipeline. It is checked as for a dry run.
[[nodiscard]] pipeline::Step prepare_step(const RunRequest& request, Services& services);

/// What the largest clusters allowed would cost if held until the deadline, or the plan's bound if that is
/// later. It is no cap on the run.
[[nodiscard]] double cost_at_the_limit(const RunPlan& plan);

}  // namespace pacer
