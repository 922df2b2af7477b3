#pragma once

#include <set>
#include <vector>

#include "control/deadline/timetable.h"

namespace pacer {

using Sizes = std::vector<int>;

/// Schedules of the timetable's sizes that are worth weighing: for each size to begin with, the one that
/// keeps it, and the cheapest ways to go on at several prices of time.
[[nodiscard]] std::set<Sizes> promising_sizes(const Timetable& timetable, const RunSpec& spec);

/// Whether every node that it adds can be there in time, and none goes that cannot be drained.
[[nodiscard]] bool can_follow(const Schedule& schedule, const Timetable& timetable, const RunSpec& spec);

}  // namespace pacer
