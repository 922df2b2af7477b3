#pragma once

#include <optional>
#include <string>
#include <vector>

#include "plan/plan.h"

namespace pacer {

struct Advice {
  bool feasible = false;
  Plan plan;                       ///< If not feasible, the nearest.
  std::vector<Plan> alternatives;  ///< The best of the next types, and the single cluster that a split beat.
  std::vector<ClusterPlan>
      frontier;  ///< No other cluster of those types is both faster and cheaper. Fastest first.
  std::optional<ClusterPlan> last_cluster;  ///< What a lone job last ran on, priced for this input.
  std::string obstacle;                     ///< If not feasible, what blocks it.
};

/// Throws InputError if the market has no size at all.
[[nodiscard]] Advice advise(const PlanProblem& request);

}  // namespace pacer
