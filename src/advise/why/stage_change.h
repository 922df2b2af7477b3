#pragma once

#include <optional>
#include <vector>

#include "core/trace.h"
#include "sim/workload.h"

namespace pacer {

/// A stage's task times, taken apart.
struct TaskTimes {
  std::vector<float> even_s;    ///< What each would have taken without skew or failures.
  std::vector<float> excess_s;  ///< What skew added to each.
  double even_mb = 0;           ///< What all would have read without skew.
};

/// For each stage of `workload`, which is that of `trace`.
[[nodiscard]] std::vector<TaskTimes> task_times_of(const Trace& trace, const Workload& workload);

/// How many times the usual work its input explains. `job_ratio` serves a stage that counts no bytes.
[[nodiscard]] double input_ratio(const TaskTimes& usual, const TaskTimes& now,
                                 std::optional<double> job_ratio);

/// The tasks of `now`, with no more skew than was usual.
[[nodiscard]] Durations with_usual_skew(const TaskTimes& usual, const TaskTimes& now);
[[nodiscard]] Durations with_own_skew(const TaskTimes& times);

}  // namespace pacer
