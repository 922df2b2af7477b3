#pragma once

#include <vector>

#include "control/deadline/timetable.h"

/// Timetables whose times and costs can be worked out by hand.
namespace pacer::test {

/// Work that divides evenly among at most `width` nodes. With no work, it is the driver's own time.
struct Stint {
  double work_s = 0;
  int width = 1000;
  double driver_s = 0;
};

/// A worker costs 1 a second, and the master a quarter. Decisions take no time.
RunSpec priced_by_the_second(double deadline_s, int max_nodes);

Course course_of(const std::vector<Stint>& stints, int nodes);

/// With a course for every size, and `held` nodes that have just come. Others take 20 s.
Timetable timetable_of(const std::vector<Stint>& stints, const RunSpec& spec, int held);

}  // namespace pacer::test
