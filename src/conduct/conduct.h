#pragma once

#include "conduct/preparation.h"

namespace pacer::pipeline {

struct PipelineResult {
  RunRecord record;
  Progress progress;
  std::string why;  ///< One line, if it was late or failed.

  /// Its jobs' own deadlines too.
  [[nodiscard]] bool is_on_time() const;
};

/// Starts each step when it is ready. After a failure, all that does not depend on it still runs.
[[nodiscard]] PipelineResult conduct(const RunPipelineRequest& request, const PreparedPipeline& prepared,
                                     const Services& services, Operator user);

/// For a run that no plan suits.
void record_refusal(const RunPipelineRequest& request, const PreparedPipeline& prepared, Services& services);

}  // namespace pacer::pipeline
