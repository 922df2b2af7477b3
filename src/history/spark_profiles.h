#pragma once

#include <map>

#include "core/trace.h"
#include "history/json_fields.h"

namespace pacer {

/// An application's resource profiles: stages that ask for other executors, or for more of one for each task.
class SparkProfiles {
 public:
  /// The default profile's, from the application's settings.
  void set_usual(const ExecutorShape& shape) { usual_ = shape; }
  void added(const json::Value& event);

  /// Returns the executor's slots.
  int executor_added(int index, int profile, int cores);
  void stage_declared(int index, int profile);

  /// Sets `other_shapes`, and each stage's `slots_per_task`.
  void describe(Trace& trace) const;

 private:
  [[nodiscard]] int slots_of_profile(int profile, const Trace& trace, const Shape& cluster) const;

  ExecutorShape usual_;
  std::map<int, ExecutorShape> shapes_;  ///< Of all but the default.
  std::map<int, int> of_executor_;       ///< Likewise, as is the next.
  std::map<int, int> of_stage_;
};

}  // namespace pacer
