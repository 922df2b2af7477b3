#include "support/timetables.h"

#include <algorithm>

namespace pacer::test {

RunSpec priced_by_the_second(double deadline_s, int max_nodes) {
  return {.deadline = Seconds{deadline_s},
          .max_nodes = max_nodes,
          .type = {.name = "worker", .price_per_hour = 3600},
          .slots_per_node = 1,
          .bill = {.minimum = {}, .master_type = InstanceType{.name = "driver", .price_per_hour = 900}},
          .period = {}};
}

Course course_of(const std::vector<Stint>& stints, int nodes) {
  Course course{.idle_s = std::vector<std::vector<double>>(stints.size())};
  for (const Stint& stint : stints)
    course.phase_s.push_back(stint.driver_s + stint.work_s / std::min(nodes, stint.width));
  return course;
}

Timetable timetable_of(const std::vector<Stint>& stints, const RunSpec& spec, int held) {
  Timetable timetable{.quickest_s = course_of(stints, spec.max_nodes).phase_s,
                      .join = Seconds{20},
                      .held = std::vector<HeldNode>(held),
                      .working = held};
  for (const Stint& stint : stints)
    timetable.phases.push_back(
        {.is_pause = stint.work_s == 0, .driver_s = stint.driver_s, .tasks = stint.width});
  for (int nodes = 1; nodes <= spec.max_nodes; ++nodes)
    timetable.courses.emplace(nodes, course_of(stints, nodes));
  return timetable;
}

}  // namespace pacer::test
