#pragma once

#include <vector>

#include "plan/pipeline/workflow.h"

namespace pacer::pipeline {

struct Rung {
  int choice = 0;
  double time_s = 0;
  double cost = 0;
};

/// A step's choices that no other beats in both time and cost. The fastest first; never empty.
using Ladder = std::vector<Rung>;

/// A choice for each step, such that all paths take at most `stretch` times their deadlines, at about the
/// least cost. Each path's time has a price, which rises while it is late and falls while it is early; each
/// step takes the rung that is cheapest with its paths' prices. The work is linear in the steps and their
/// dependencies.
[[nodiscard]] std::vector<int> cheapest_within(const Workflow& workflow, const std::vector<Ladder>& ladders,
                                               double stretch);

}  // namespace pacer::pipeline
