#pragma once

#include "plan/pipeline/workflow.h"

namespace pacer::pipeline {

/// Fills in the bounds of a schedule's steps, its own, and its excess. Steps' own errors are pooled; what
/// they have in common, such as tonight's input, adds up.
void add_bounds(const Workflow& workflow, Schedule& schedule);

}  // namespace pacer::pipeline
