#pragma once

#include <string>
#include <vector>

#include "conduct/conduct.h"
#include "view/documents.h"

namespace pacer {

[[nodiscard]] Json document_of(const pipeline::PlannedPipeline& planned);
[[nodiscard]] Json document_of(const pipeline::PipelineResult& result);
/// With times that count from `origin`.
[[nodiscard]] Json json_of_steps(const pipeline::Progress& progress, UnixTime origin);

/// "4 x m5.large", "4 executors" or "a command".
[[nodiscard]] std::string cluster_in_words(const pipeline::PlannedPipeline& planned, int step);

/// A step's row of a Gantt chart, `width` letters wide, in which the deadline is a bar.
[[nodiscard]] std::string gantt_row(const pipeline::PlannedPipeline& planned, int step, int width);
[[nodiscard]] std::string gantt_svg(const pipeline::PlannedPipeline& planned);

}  // namespace pacer
