#pragma once

#include <map>
#include <vector>

#include "control/deadline/phases.h"
#include "control/policy.h"

namespace pacer {

/// The rest of a job if the cluster takes one size now and keeps it.
struct Course {
  std::vector<double> phase_s;
  /// By phase: for how long before its end each node has run out of work, longest first.
  std::vector<std::vector<double>> idle_s;
};

/// A node that may stay.
struct HeldNode {
  Seconds age{};
  Seconds leaves_after{};  ///< If it is let go now.
};

/// How long each phase of what is left takes at several sizes. Any schedule of those sizes is timed and
/// priced from it, with no further replay.
struct Timetable {
  Seconds now{};
  std::vector<Phase> phases;
  std::map<int, Course> courses;   ///< By nodes.
  std::vector<double> quickest_s;  ///< By phase, with the most nodes, all of them there already.
  double first_task_s = 0;         ///< Until then no node can work, however many are ordered.
  Seconds join{};                  ///< As it is tonight.
  Seconds warmup{};                ///< What a node loses on top of that.
  Seconds drain{};
  std::vector<HeldNode> held;  ///< Most useful first.
  int working = 0;             ///< Of those.
  double committed = 0;        ///< Spent so far, and on the nodes that leave at any size.
  bool can_drain = true;
};

/// A size for each phase of a timetable.
struct Schedule {
  std::vector<int> sizes;
  std::vector<double> phase_s;
  Seconds finish{};  ///< Since the start of the run.
  double cost = 0;   ///< Of the whole run.

  [[nodiscard]] int nodes_now() const { return sizes.front(); }
};

/// Times and prices the sizes: a node that a phase adds is ordered a boot ahead of it, and one that a phase
/// can do without goes as the one before runs out of work.
[[nodiscard]] Schedule schedule_of(std::vector<int> sizes, const Timetable& timetable, const RunSpec& spec);

/// How long before a phase its new nodes are ordered.
[[nodiscard]] double lead_s(const Timetable& timetable, const RunSpec& spec);

/// Of the node that is the `rank`th to run out of work in a phase: from the phase's end to its release.
/// It is negative for one that can go sooner.
[[nodiscard]] double release_lag_s(const Timetable& timetable, const RunSpec& spec, int phase, int nodes,
                                   int rank);

/// The schedule as the moments at which its size changes.
[[nodiscard]] Intent intent_of(const Schedule& schedule, const Timetable& timetable, const RunSpec& spec);

}  // namespace pacer
