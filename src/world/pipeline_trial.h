#pragma once

#include <string>
#include <vector>

#include "plan/pipeline/graph.h"
#include "world/backtest.h"

namespace pacer::pipeline {

struct Division {
  std::string name;
  std::string summary;
};

/// The ways to divide a deadline that a backtest scores. pacer's own is the first.
[[nodiscard]] const std::vector<Division>& divisions();

/// One night of a pipeline under each of the divisions named. Each step gets a standard trial from its
/// drawer, but another input is the same for all. The deadline is the longest path through those trials' own.
[[nodiscard]] PlayedTrial play_pipeline(const Graph& graph, const std::vector<TrialDrawer>& drawers,
                                        uint64_t seed, const std::vector<std::string>& names);

}  // namespace pacer::pipeline
