#pragma once

#include <vector>

#include "plan/pipeline/workflow.h"

namespace pacer::pipeline {

/// Starts each step when it is ready and there are nodes for it, the most urgent first. It leaves the shares
/// and latest ends open.
[[nodiscard]] Schedule schedule_for(const Workflow& workflow, const std::vector<int>& choices, int max_nodes);

/// All that the step waits for in that schedule.
[[nodiscard]] std::vector<int> awaited_by(int step, const Graph& graph, const Schedule& schedule);

/// The chain of steps that ends last, or that misses a deadline by most. First to last.
[[nodiscard]] std::vector<int> critical_path_of(const Workflow& workflow, const Schedule& schedule);

}  // namespace pacer::pipeline
