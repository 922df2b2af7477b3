#pragma once

#include "plan/pipeline/workflow.h"

namespace pacer::pipeline {

/// About the cheapest schedule that meets every deadline at the bound, with each step's share of the time. If
/// none does, about the cheapest that comes nearest.
[[nodiscard]] Schedule solve(Workflow workflow);

}  // namespace pacer::pipeline
