#pragma once

#include <vector>

#include "control/deadline/readings.h"

namespace pacer {

/// How the live job compares with what was expected, with the causes told apart: more input shows in task
/// counts and bytes, a slow cluster in most recent tasks, a slow node in all of its own, and a skewed task
/// in none but itself.
struct Pace {
  double input = 1;
  double slowdown = 1;  ///< Of the cluster, lately.
  double doubt = 0;     ///< The standard deviation of its logarithm.
  /// Since the last growth, task time has risen as the slots to this power; zero unless that is clear.
  double crowding = 0;
  std::vector<double> stage_slowdown;       ///< By live stage; the cluster's included.
  std::vector<double> stage_doubt;          ///< The standard deviation of its logarithm.
  std::vector<double> executor_slowdown;    ///< On top of that; 1 unless it is clearly slow.
  std::vector<StageWork> stages;            ///< By live stage: its expected tasks, as many as it declares.
  std::vector<std::vector<double>> left_s;  ///< By live stage and running task: its expected remainder.
};

[[nodiscard]] Pace measure_pace(const Expectation& expectation, const LiveJob& job,
                                const std::vector<int>& matches);

}  // namespace pacer
