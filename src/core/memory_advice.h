#pragma once

#include <string>

#include "core/executor_shape.h"
#include "core/failure_text.h"

namespace pacer {

/// Rounded up to a size that people write.
[[nodiscard]] int round_size_mb(double mb);
/// As Spark reads it, such as `4g`.
[[nodiscard]] std::string spark_size(int mb);

/// One of Spark's sizes of memory, and what to make it.
struct MemoryToTry {
  std::string key;
  int now_mb = 0;
  int mb = 0;

  [[nodiscard]] std::string in_words() const;
};

/// After executors of that shape died of `fault`.
[[nodiscard]] MemoryToTry memory_to_try(MemoryFault fault, const ExecutorShape& shape);

}  // namespace pacer
