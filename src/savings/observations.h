#pragma once

#include <vector>

#include "savings/remedy.h"

namespace pacer::savings {

/// What no setting mends for certain, and so no saving counts on: the driver's own time, idle executors and
/// failed attempts as they are now, and what steering or spot would add to `advised`.
[[nodiscard]] std::vector<Finding> observations(const Subject& subject, const Prospect& advised);

[[nodiscard]] Timeline timeline_of(const Trace& log);

}  // namespace pacer::savings
