#pragma once

#include <optional>
#include <string>
#include <vector>

#include "advise/plan.h"
#include "plan/pipeline/workflow.h"

namespace pacer::pipeline {

[[nodiscard]] bool is_pipeline(const std::vector<WorkloadJob>& workload);
/// Throws InputError for an unknown name or a circle.
[[nodiscard]] Graph graph_of(const std::vector<WorkloadJob>& workload);
/// The goal's, else the latest of the jobs' own. Throws InputError if a last job would have none.
[[nodiscard]] Seconds deadline_of(const GoalRequest& goal, const std::vector<WorkloadJob>& workload,
                                  const Graph& graph);

/// In the history, the type of a run that used no cluster.
inline const std::string command_type = "command";

/// Nothing unless the job's latest run was such a one.
[[nodiscard]] std::optional<Step> command_step(const std::string& job, const Store& store, double confidence);
void learn_command(const std::string& job, const std::string& run_id, UnixTime started_at, Seconds time,
                   const Store& store);

/// On the market's few types that suit the job best. `usual` has all that is not of the type.
[[nodiscard]] Step rented_step(const PlannedJob& job, const Market& market, RunSpec usual,
                               const std::string& engine);

struct PlannedPipeline {
  Workflow workflow;
  Schedule schedule;
  std::string cost_unit;
  std::vector<int> critical_path;
  std::string obstacle;  ///< Empty if it meets the goal.
  std::vector<std::string> notes;
};

/// Throws InputError if the steps' costs have different units.
[[nodiscard]] PlannedPipeline plan_of(Workflow workflow, std::optional<double> budget);

[[nodiscard]] PlannedPipeline plan_pipeline(const PlanRequest& request, Services& services);

}  // namespace pacer::pipeline
