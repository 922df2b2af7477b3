#pragma once

#include "advise/pipeline_plan.h"
#include "conduct/request.h"
#include "run/pipeline/board.h"

namespace pacer::pipeline {

struct PreparedPipeline {
  RunRecord record;
  Progress progress;
  Workflow workflow;        ///< All steps, with times that count from the record's start.
  PlannedPipeline planned;  ///< What is left of them, from now.
  bool goes_on = false;     ///< An earlier command began this run.
};

/// Checks and plans a pipeline's run, and starts nothing. Throws InputError.
[[nodiscard]] PreparedPipeline prepare_pipeline(const RunPipelineRequest& request, Services& services);

[[nodiscard]] bool rents_a_cluster(const RunPipelineRequest& request, int step);

/// The step's input, and else that many times its usual one.
[[nodiscard]] JobInput input_of(const WorkloadJob& job, double input_factor);
/// As if `pacer run` had been given that step alone, just now.
[[nodiscard]] RunRequest request_for(const RunPipelineRequest& request, int step, double input_factor);
[[nodiscard]] Step step_for(const RunPipelineRequest& request, int step, double input_factor,
                            Services& services);

}  // namespace pacer::pipeline
