#pragma once

#include <map>
#include <string>

#include "core/trace.h"

namespace pacer {

/// What a run kept from others, summed over time. Cores and memory include a driver in the cluster.
struct Holding {
  double core_s = 0;
  double gib_s = 0;
  double worker_s = 0;  ///< Of the nodes under its executors.
  double time_s = 0;

  Holding& operator+=(const Holding& other);
  [[nodiscard]] Holding times(double factor) const;
};

/// What is asked of every run of a job, and so is kept apart from its trace.
struct RunDigest {
  Holding holding;
  int executors = 0;
  std::map<std::string, std::string> settings;
  MemoryPeaks peaks;
  double heap_read_share = 0;  ///< Of its task time, in stages during which the heap was read.
  double spill_mb = 0;
  double gc_share = 0;
  MemoryFault memory_fault = MemoryFault::None;
  Platform platform = Platform::Unknown;
  bool lacks_newer_settings = false;  ///< An older pacer read its log, and kept fewer. Never stored.
};

[[nodiscard]] RunDigest digest_of(const Trace& trace);

/// What its driver holds in that time; nothing if it runs outside the cluster.
[[nodiscard]] Holding driver_holding_of(const Trace& trace, double time_s);

/// For how long the run held it.
[[nodiscard]] double held_s(const Executor& executor, const Trace& trace);

[[nodiscard]] double task_time_s(const Stage& stage);

/// Of any executor; not the driver's.
[[nodiscard]] MemoryFault memory_fault_of(const Trace& trace);

}  // namespace pacer
