#pragma once

#include <vector>

#include "control/deadline/remainder.h"

namespace pacer {

/// Stages that the rest of the job waits for, or a pause of the driver. A schedule gives each one size.
struct Phase {
  int end_stage = 0;  ///< It ends when the stages before this one have. A pause repeats the last phase's.
  bool is_pause = false;
  double driver_s = 0;     ///< The driver's own time in it.
  double last_task_s = 0;  ///< The longest task of its last wave, which no node can shorten.
  double mean_task_s = 0;
  int tasks = 0;            ///< Of the stage that takes longest.
  double doubt = 0;         ///< The standard deviation of its log time, for reasons of its own.
  double tail_doubt_s = 0;  ///< That of the end of its last wave.
  double at_stake_s = 0;    ///< As a stage's, on average.
  bool ends_reading_shuffle = false;
};

/// At most a few dozen, and the last is a pause. A phase on `slots` lasts about `least_s` or more, unless
/// it lies between long ones. Its cuts must hold on `most_slots` too.
[[nodiscard]] std::vector<Phase> phases_of(const Remainder& remainder, int slots, int most_slots,
                                           double least_s);

}  // namespace pacer
