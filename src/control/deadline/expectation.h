#pragma once

#include <map>
#include <vector>

#include "control/deadline/habits.h"
#include "control/policy.h"
#include "sim/workload.h"

namespace pacer {

/// What the history says of tonight's run.
struct Expectation {
  Workload workload;  ///< No stages if the history has no log.
  Habits habits;
  double storage_mb_per_slot = 0;
  double work_s = 0;    ///< Slot time in all; zero with no history.
  double serial_s = 0;  ///< Time that no size removes.
  /// The standard deviation of the run's log time.
  double doubt = ForecastTuning::doubt_without_history;
  /// The part of that which no measurement during the run removes.
  double scatter = ForecastTuning::least_scatter;
  bool is_input_announced = false;
  /// By slots: the predictor's time over a replay's. It holds what runs at other sizes have shown.
  std::map<int, double> corrections;

  /// Interpolated; 1 if there are none.
  [[nodiscard]] double correction(int slots) const;
};

/// `nodes` is about the size that the run will have.
[[nodiscard]] Expectation expect(const PolicyInputs& inputs, int nodes);

}  // namespace pacer
