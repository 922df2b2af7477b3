#pragma once

#include <vector>

#include "control/deadline/readings.h"

namespace pacer {

/// By executor; 1 unless most of its tasks are clearly slower than those that others ran at the same time.
[[nodiscard]] std::vector<double> executor_slowdowns(const std::vector<Reading>& readings,
                                                     const std::vector<double>& stage_slowdown,
                                                     int executors);

/// Whether the last growth gave what it should: task time rose with it as the slots to this power. Zero
/// unless that is clear; 1 if the new nodes added nothing.
[[nodiscard]] double crowding_since_growth(const std::vector<Reading>& readings, const LiveJob& job);

}  // namespace pacer
