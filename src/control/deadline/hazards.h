#pragma once

#include "control/climate.h"

namespace pacer {

/// How often things go wrong, and how badly. The logarithm of a surprise's factor is exponential.
struct Hazards {
  double slowdowns_per_s = 0;
  double slowdown_size = 1;  ///< The mean of that logarithm.
  double losses_per_node_s = 0;
  double larger_input_chance = 0;
  double larger_input_size = 1;
};

/// The run that the hazards are for.
struct RunScale {
  Seconds time{};
  Seconds node_time{};
  bool is_input_announced = false;
  bool is_spot = false;
};

/// What the journals show, over a prior that weighs as much as a few runs like this one.
[[nodiscard]] Hazards hazards_of(const Climate& climate, const RunScale& run);

}  // namespace pacer
