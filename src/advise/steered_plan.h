#pragma once

#include <optional>

#include "control/policy.h"
#include "plan/plan.h"

namespace pacer {

/// What the default policy would do on a plan's type of node, if nothing surprised it.
struct SteeredPlan {
  Intent intent;
  Forecast finish;
  double saving = 0;  ///< As a share of the cost of the plan's fixed size; negative if it costs more.
};

/// The spec of a run that is known only by its plan: a node takes as long to come mid-job as at the start.
[[nodiscard]] RunSpec spec_for(const PlannedJob& job, const ClusterPlan& fixed, const Goal& goal,
                               const Market& market);

/// Nothing for a job without a log, whose shape is not known.
[[nodiscard]] std::optional<SteeredPlan> steered_plan(const PlannedJob& job, const ClusterPlan& fixed,
                                                      const RunSpec& spec,
                                                      std::optional<int> start_nodes = {},
                                                      bool can_drain = true);

}  // namespace pacer
