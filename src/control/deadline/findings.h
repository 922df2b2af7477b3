#pragma once

#include <cmath>
#include <optional>

#include "control/deadline/remainder.h"

namespace pacer {

/// Nothing for a job whose stages have no history to differ from.
[[nodiscard]] inline std::optional<event::Compared> findings_in(const Remainder& remainder) {
  if (!remainder.knows_the_stages) return std::nullopt;
  const Pace& pace = remainder.pace;
  const bool is_clear = std::log(pace.slowdown) > ForecastTuning::change_significance * pace.doubt;
  return event::Compared{.slowdown = is_clear ? pace.slowdown : 1, .input = pace.input};
}

}  // namespace pacer
