#include "core/memory_advice.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace pacer {

int round_size_mb(double mb) {
  const double step_mb = mb > 2048 ? 1024 : 256;
  return static_cast<int>(std::min(1e8, step_mb * std::ceil(mb / step_mb)));
}

std::string spark_size(int mb) {
  return mb % 1024 == 0 ? fmt::format("{}g", mb / 1024) : fmt::format("{}m", mb);
}

std::string MemoryToTry::in_words() const {
  return fmt::format("try {}={}, up from {}", key, spark_size(mb), spark_size(now_mb));
}

MemoryToTry memory_to_try(MemoryFault fault, const ExecutorShape& shape) {
  if (fault == MemoryFault::Container)
    return {"spark.executor.memoryOverhead", shape.overhead_mb, round_size_mb(2.0 * shape.overhead_mb)};
  return {"spark.executor.memory", shape.heap_mb, round_size_mb(2.0 * shape.heap_mb)};
}

}  // namespace pacer
