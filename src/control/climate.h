#pragma once

#include "core/units.h"

namespace pacer {

/// What earlier runs met, as their journals tell. A run of another job counts for a part.
struct Climate {
  /// Surprises of one kind.
  struct Tally {
    double count = 0;
    double log_sizes = 0;  ///< The sum of the logarithms of their factors.
  };

  Seconds run_time{};  ///< In which slowdowns would have been seen.
  Tally slowdowns;
  double runs = 0;  ///< In which a larger input would have been.
  Tally larger_inputs;
  Seconds node_time{};  ///< In this run's market, as are the losses.
  double losses = 0;
};

}  // namespace pacer
