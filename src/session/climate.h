#pragma once

#include <string>

#include "control/run_spec.h"
#include "store/store.h"

namespace pacer {

/// The spec with what the journals of recent runs on that target tell: how often this job and others met
/// surprises, how often nodes of its market were lost, and how long drains took.
[[nodiscard]] RunSpec with_climate(RunSpec spec, const RunLog& log, const std::string& target,
                                   const std::string& job);

}  // namespace pacer
