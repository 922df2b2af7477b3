#include "core/run_digest.h"

#include <algorithm>

#include "core/text.h"

namespace pacer {
namespace {

constexpr double mib_per_gib = 1024;

double driver_gib_of(const Trace& trace) {
  const auto size_mb = [&](const std::string& key) {
    const auto found = trace.settings.find(key);
    return found == trace.settings.end() ? std::nullopt : spark_size_mb(found->second);
  };
  const int heap_mb = size_mb("spark.driver.memory").value_or(ExecutorShape{}.heap_mb);
  const auto none_set = [](const std::string& /*key*/) { return std::optional<std::string>{}; };
  const int usual_overhead_mb = overhead_mb_of(none_set, "spark.driver", heap_mb);
  return (heap_mb + size_mb("spark.driver.memoryOverhead").value_or(usual_overhead_mb)) / mib_per_gib;
}

Holding holding_of(const Trace& trace, const Shape& shape) {
  Holding holding = driver_holding_of(trace, trace.end_s);
  const ExecutorShape set = shape_set_in(trace);
  const bool is_local = trace.origin.platform == Platform::Local;
  const double gib = is_local ? driver_gib_of(trace) : set.container_mb() / mib_per_gib;
  for (const Executor& executor : trace.executors) {
    if (executor.slots == 0) continue;
    const double time_s = held_s(executor, trace);
    holding.core_s += time_s * std::max(executor.cores, executor.slots * set.cores_per_task);
    holding.gib_s += time_s * gib;
    holding.worker_s += time_s * shape.nodes() / std::max(1, shape.executors);
  }
  return holding;
}

}  // namespace

Holding& Holding::operator+=(const Holding& other) {
  core_s += other.core_s;
  gib_s += other.gib_s;
  worker_s += other.worker_s;
  time_s += other.time_s;
  return *this;
}

Holding Holding::times(double factor) const {
  return {factor * core_s, factor * gib_s, factor * worker_s, factor * time_s};
}

Holding driver_holding_of(const Trace& trace, double time_s) {
  const Platform platform = trace.origin.platform;
  const auto mode = trace.settings.find("spark.submit.deployMode");
  // A driver in a pod starts in client mode.
  const bool is_in_cluster = platform == Platform::Kubernetes || platform == Platform::EmrServerless ||
                             (mode != trace.settings.end() && mode->second == "cluster");
  if (!is_in_cluster) return {.time_s = time_s};
  const double cores = std::clamp(trace.number_setting("spark.driver.cores").value_or(1), 1.0, 1024.0);
  return {.core_s = cores * time_s, .gib_s = driver_gib_of(trace) * time_s, .time_s = time_s};
}

double held_s(const Executor& executor, const Trace& trace) {
  const double until_s = std::min(trace.end_s, executor.removed_s.value_or(trace.end_s));
  return std::max(0.0, until_s - std::max(0.0, executor.added_s));
}

double task_time_s(const Stage& stage) {
  double total_s = 0;
  for (const Task& task : stage.tasks) total_s += task.duration_s;
  return total_s;
}

MemoryFault memory_fault_of(const Trace& trace) {
  MemoryFault fault = contains(trace.error, "Lost task") ? memory_fault_in(trace.error) : MemoryFault::None;
  for (const Executor& executor : trace.executors) fault = std::max(fault, executor.memory_fault);
  return fault;
}

RunDigest digest_of(const Trace& trace) {
  const Shape shape = shape_of(trace);
  RunDigest digest{.holding = holding_of(trace, shape),
                   .executors = shape.executors,
                   .settings = trace.settings,
                   .memory_fault = memory_fault_of(trace),
                   .platform = trace.origin.platform};
  double work_s = 0;
  double read_s = 0;
  double gc_s = 0;
  for (const Stage& stage : trace.stages) {
    const double stage_s = task_time_s(stage);
    work_s += stage_s;
    read_s += stage.peaks.heap_mb > 0 ? stage_s : 0;
    gc_s += stage.totals.gc_s;
    digest.spill_mb += stage.totals.spill_mb;
    digest.peaks.raise_to(stage.peaks);
  }
  if (work_s <= 0) return digest;
  digest.heap_read_share = read_s / work_s;
  digest.gc_share = gc_s / work_s;
  return digest;
}

}  // namespace pacer
