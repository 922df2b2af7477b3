#pragma once

#include <vector>

#include "control/deadline/pace.h"

namespace pacer {

struct Underway {
  int stage = 0;  ///< An index into the remainder's stages.
  int executor = 0;
  double left_s = 0;
};

/// What can go wrong in a stage.
struct Frailty {
  double doubt = 0;       ///< The standard deviation of its log time, for reasons of its own.
  double dispersion = 0;  ///< Of one task's.
  /// The work that would be redone if all shuffle output were lost halfway through it.
  double at_stake_s = 0;
  bool reads_shuffle = false;
};

/// What is left of a running job, at the pace that it shows. Its time zero is now.
struct Remainder {
  Workload workload;
  std::vector<Frailty> frailties;  ///< By stage.
  std::vector<Underway> underway;
  Pace pace;
  std::vector<int> warm_stage;         ///< By executor: the stage that it has warmed up for, or -1.
  std::vector<double> shuffle_held_s;  ///< By executor: the work behind shuffle output that is still needed.
  double work_s = 0;                   ///< Of the whole job.
  double progress = 0;                 ///< The share of the work that is done.
  bool outruns_its_history = false;    ///< It runs stages beyond the last that was expected.
  bool knows_the_stages = false;       ///< False if later stages can only be guessed at.
};

/// Stages with many more tasks than `most_slots` have their earlier tasks merged, to keep replays quick.
[[nodiscard]] Remainder remainder_of(const Expectation& expectation, const LiveJob& job, int most_slots);

}  // namespace pacer
