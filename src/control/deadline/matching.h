#pragma once

#include <vector>

#include "core/trace.h"
#include "sim/workload.h"

namespace pacer {

/// For each live stage, the expected stage that it is, or -1. Stages of SQL go by their queries. Others go by
/// name, then by operation alone, so that moved lines of code still match. If most stages are unknown the job
/// has changed, and none match.
[[nodiscard]] std::vector<int> match_stages(const Workload& expected, const Trace& live);

}  // namespace pacer
