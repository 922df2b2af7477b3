#pragma once

#include <functional>
#include <memory>

#include "control/policy.h"
#include "plan/pipeline/workflow.h"

// Where a pipeline's plan and the steering of its steps meet.

namespace pacer::pipeline {

/// The sizes of a job with a history, on the type and within the limits of each of `inputs`. The first gives
/// the bill and the boot.
[[nodiscard]] Step step_of(const std::vector<PolicyInputs>& inputs);

/// A policy for a deadline that may move while the job runs. Missing it is no risk of its own, since the
/// pipeline makes up for that or warns.
[[nodiscard]] std::unique_ptr<Policy> with_moving_deadline(
    std::function<Seconds()> deadline, std::function<std::unique_ptr<Policy>(Seconds)> make);

}  // namespace pacer::pipeline
