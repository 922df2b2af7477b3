#pragma once

#include "view/documents.h"

// What only the dashboard and its reports ask for.

namespace pacer {

[[nodiscard]] Json overview_document(Services& services);

/// What the runs of the last so many days have cost, and how many were on time.
[[nodiscard]] Json spending_document(int days, const Store& store);

/// Null if no log of the run is stored.
[[nodiscard]] Json timeline_document(const std::string& run, const Store& store);

/// All that a run's page shows, as of now.
[[nodiscard]] Json report_document(const std::string& run, Services& services);

/// A what-if does not replace the standard one.
void keep_backtest(const Backtested& backtested, const Store& store);
[[nodiscard]] Json kept_backtests(const Store& store);

}  // namespace pacer
