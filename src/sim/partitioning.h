#pragma once

#include "core/trace.h"
#include "sim/workload.h"

namespace pacer {

// What decided that a stage had `count` tasks on the recorded cluster of that shape.

[[nodiscard]] Partitioning partitioning_of(const Stage& stage, int count, const Trace& trace,
                                           const Shape& shape);
/// `counted_mb` is the whole trace's input, as its tasks counted it.
[[nodiscard]] Splitting splitting_of(const Stage& stage, int count, const Trace& trace, const Shape& shape,
                                     double counted_mb);

}  // namespace pacer
