#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "savings/evidence.h"

// What a job's runs show over time.

namespace pacer::savings {

using CostOfRun = std::function<Amount(const KnownRun&)>;

/// The last few changes between `periods`. Time is taken to grow as the input to the power `elasticity`.
[[nodiscard]] std::vector<SettingsChange> changes_between(const std::vector<Runs>& periods, double elasticity,
                                                          const CostOfRun& cost_of);

/// Nothing unless the runs grow beyond doubt, and reach the deadline within a year.
[[nodiscard]] std::optional<Drift> drift_of(const Runs& runs, Seconds deadline);

/// Nothing if the dates do not tell.
[[nodiscard]] std::optional<double> runs_per_month(const Evidence& evidence);

}  // namespace pacer::savings
