#pragma once

#include <string>

#include "attach/terms.h"
#include "cluster/executors/driver_link.h"

namespace pacer {

/// A run that was only watched, as it would have gone if steered.
struct SteeredEstimate {
  Seconds time{};
  double cost = 0;
  bool on_time = false;
};

/// Replays the run's own tasks in the simulated world. `inputs` are those of its start, so the policy knows
/// only the runs before it.
[[nodiscard]] SteeredEstimate if_steered(const Trace& trace, PolicyInputs inputs, const Tariff& tariff,
                                         const DriverSight& driver);

[[nodiscard]] std::string in_words(const SteeredEstimate& estimate, double real_cost, const Tariff& tariff);

}  // namespace pacer
