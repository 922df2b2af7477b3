#pragma once

#include "core/trace.h"
#include "sim/workload.h"

namespace pacer {

/// What is believed of every job where one log cannot tell. `pacer_bench priors` chooses them.
struct ReplayPriors {
  /// Signs of contention count from the floor on, times the gain.
  double contention_floor = 0;
  double contention_gain = 1;
  /// Blocks are whole and unevenly placed, so a cache overflows before it is full.
  double usable_storage = 0.9;
  /// Misses, over the share that does not fit: a rebuilt block may evict another.
  double miss_steepness = 1;
};

/// Takes the recorded cluster out of a trace: what is the driver's own time, what is warm-up, and what the
/// log shows of contention and caching. Stages that never ran are left out.
[[nodiscard]] Workload workload_of(const Trace& trace, const ReplayPriors& priors = {});

/// When the first task began; infinite if none has.
[[nodiscard]] double first_task_s(const Trace& trace);

/// Marks the tasks that were their slot's first in the stage. `tasks` are in order of launch.
[[nodiscard]] std::vector<bool> first_on_slot(const std::vector<Task>& tasks,
                                              const std::vector<Executor>& executors);

}  // namespace pacer
