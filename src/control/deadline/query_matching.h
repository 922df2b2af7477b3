#pragma once

#include <vector>

#include "core/trace.h"
#include "sim/workload.h"

namespace pacer {

/// `match_stages` for the stages of SQL alone. Adaptive execution gives them one name, runs them in no fixed
/// order, and plans others when the input changes. So queries are aligned first, and stages are then paired
/// within each: a stage that comes or goes disturbs no other query. The time is linear in the stages.
[[nodiscard]] std::vector<int> match_queries(const Workload& expected, const Trace& live);

}  // namespace pacer
