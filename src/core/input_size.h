#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/run.h"

namespace pacer {

/// Nothing if the log does not tell it by that measure, as where most of its scans count no bytes.
[[nodiscard]] std::optional<double> input_mb_by(InputMeasure measure, const Trace& trace);

/// Puts the inputs of a job's runs, oldest first, on the best measure that a log among them has. Its latest
/// such log gives the rate of exchange, and an input that has none becomes unknown.
void put_on_one_measure(std::vector<PastRun>& runs);

/// For JSON; empty for a table's row.
[[nodiscard]] std::string name_of(InputMeasure measure);

}  // namespace pacer
