#pragma once

#include "savings/remedy.h"

namespace pacer::savings {

/// A change must save this share of the cost to be worth anyone's time.
inline constexpr double least_saving = 0.05;

/// Whether `changed` is enough of a gain over `before`, also if it turns out badly.
[[nodiscard]] bool is_better(const Prospect& changed, const Prospect& before);

/// The cheapest number of executors that is in time. The present number stays if none is, and unless another
/// is clearly better.
[[nodiscard]] Prospect best_size_for(const Subject& subject, const Proposal& proposal);

/// The finding that moves the job to that size, with its settings.
[[nodiscard]] Finding finding_of_size(const Subject& subject, const Proposal& proposal,
                                      const Prospect& sized);

}  // namespace pacer::savings
