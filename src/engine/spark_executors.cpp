#include "engine/spark_executors.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/errors.h"
#include "core/text.h"

namespace pacer {
namespace {

constexpr double mb_in_gib = 1024;
constexpr int least_heap_mb = 512;

/// As on Kubernetes: Python's workers live outside the heap.
constexpr double python_overhead_factor = 0.4;

/// The rest is for the system, the daemon and the page cache.
constexpr double share_for_executors = 0.8;

FindSetting settings_of(const SparkCommand& command) {
  return [&command](const std::string& key) { return command.setting(key); };
}

/// The heap with which executors of that shape fill a node.
int heap_to_fill(const SparkCommand& command, const ExecutorShape& shape, const ExecutorSizing& sizing) {
  const int executors = std::max(1, static_cast<int>(sizing.node.vcpus) / shape.cores);
  const double node_gib = sizing.part.memory_gib * sizing.node.vcpus / sizing.part.vcpus;
  const double room_mb = share_for_executors * mb_in_gib * node_gib / executors - shape.beside_heap_mb();
  const bool python_is_uncounted =
      command.application().ends_with(".py") && !command.setting("spark.executor.pyspark.memory");
  const double usual_mb =
      room_mb / (1 + (python_is_uncounted ? python_overhead_factor : usual_overhead_factor));
  const double heap_mb = std::min(
      usual_mb, room_mb - overhead_mb_of(settings_of(command), "spark.executor", static_cast<int>(usual_mb)));
  return std::max(least_heap_mb, static_cast<int>(heap_mb));
}

}  // namespace

int SizedExecutor::count_on(const InstanceType& type) const {
  if (scheduler != Scheduler::Standalone)
    return executors_on(type, *this, scheduler == Scheduler::EmrYarn ? Platform::Emr : Platform::Unknown);
  // A standalone Master counts only heaps, though the machine must hold the rest too.
  InstanceType without_memory = type;
  without_memory.memory_gib = 0;
  const int by_cores = executors_on(without_memory, *this, Platform::Standalone);
  if (type.memory_gib <= 0) return by_cores;
  if (heap_mb + beside_heap_mb() > mb_in_gib * type.memory_gib) return 0;
  return std::min(by_cores, worker_memory_mb(type) / heap_mb);
}

SizedExecutor executor_shape(const SparkCommand& command, const ExecutorSizing& sizing, Scheduler scheduler) {
  const int vcpus = std::max(1, static_cast<int>(sizing.node.vcpus));
  const bool has_heap = command.setting("spark.executor.memory").has_value();
  const bool site_decides = scheduler == Scheduler::SiteYarn || scheduler == Scheduler::EmrYarn;
  const bool fills_node = !has_heap && sizing.part.memory_gib > 0 && sizing.part.vcpus >= 1 && !site_decides;
  const bool is_for_yarn = scheduler != Scheduler::Standalone || command.setting("spark.master") == "yarn";

  SizedExecutor shape{shape_set_by(settings_of(command)), scheduler};
  if (!command.number("spark.executor.cores")) {
    // An owner's heap was chosen for the cores that the executor had then: one on YARN, else the log's.
    if (fills_node)
      shape.cores = std::max(shape.cores_per_task, static_cast<int>(sizing.part.vcpus));
    else if (is_for_yarn)
      shape.cores = shape.cores_per_task;
    else if (has_heap && sizing.logged_slots > 0)
      shape.cores = std::min(vcpus, sizing.logged_slots * shape.cores_per_task);
    else
      shape.cores = vcpus;
  }
  const int sparks_own_cores = scheduler == Scheduler::Standalone ? vcpus : 1;
  if (fills_node || shape.cores != sparks_own_cores)
    shape.chosen["spark.executor.cores"] = std::to_string(shape.cores);

  if (fills_node) {
    shape.heap_mb = heap_to_fill(command, shape, sizing);
    shape.overhead_mb = overhead_mb_of(settings_of(command), "spark.executor", shape.heap_mb);
    shape.chosen["spark.executor.memory"] = fmt::format("{}m", shape.heap_mb);
  }
  return shape;
}

void check_fits(const SizedExecutor& shape, const InstanceType& type) {
  const int vcpus = std::max(1, static_cast<int>(type.vcpus));
  if (const int cores = std::max(shape.cores, shape.cores_per_task); cores > vcpus) {
    throw InputError(
        {.cause = fmt::format("{} is {}, but a node has {}, so no task could start",
                              cores == shape.cores_per_task ? "spark.task.cpus" : "spark.executor.cores",
                              cores, counted(vcpus, "core")),
         .remedy = fmt::format("add --node-cores {}, or choose a larger type", cores)});
  }
  if (shape.cores_per_task > shape.cores) {
    throw InputError({.cause = fmt::format("spark.task.cpus is {}, but an executor has {}",
                                           shape.cores_per_task, counted(shape.cores, "core")),
                      .remedy = "raise --executor-cores"});
  }
  if (shape.gpus > type.gpus.value_or(shape.gpus)) {
    throw InputError({.cause = fmt::format("an executor needs more GPUs than {} has", type.name),
                      .remedy = "choose a type with GPUs, from a --catalog that lists some"});
  }
  if (shape.count_on(type) > 0) return;
  const std::string left =
      shape.scheduler == Scheduler::EmrYarn
          ? fmt::format(", of which EMR leaves it {:.0f} MiB", room_mb_on(type, shape, Platform::Emr))
          : "";
  throw InputError({.cause = fmt::format("an executor needs {} MiB with its overhead, and {} has {} GiB{}",
                                         shape.container_mb(), type.name, type.memory_gib, left),
                    .remedy = "choose a type with more memory, or lower --executor-memory"});
}

int application_master_mb(const SparkCommand& command, bool in_cluster) {
  return application_master_mb(settings_of(command), in_cluster);
}

}  // namespace pacer
