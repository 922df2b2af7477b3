#include "plan/suitable_types.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.h"

namespace pacer {
namespace {

constexpr double mib_in_a_gib = 1024;

bool holds_containers(const InstanceType& type, const Experience& experience, const Trace& trace) {
  const double needed_mb = std::max(trace.number_setting("mapreduce.map.memory.mb").value_or(0),
                                    trace.number_setting("mapreduce.reduce.memory.mb").value_or(0));
  return type.memory_gib * mib_in_a_gib >= experience.slots_per_node(type) * needed_mb;
}

/// A job that was given GPUs is taken to use them.
bool needs_gpus(const Experience& experience) {
  const PastRun* log = experience.exemplar();
  const InstanceType& own = experience.latest().type;
  return (own.gpus ? own.gpus : least_gpus_of_type(own.name)) > 0 ||
         (log != nullptr && log->trace->origin.uses_gpus) ||
         std::ranges::any_of(experience.executor_shapes(),
                             [](const ExecutorShape& shape) { return shape.gpus > 0; });
}

/// A log says what an executor needs. A table only says what has worked: half of its least is a bold try.
bool can_hold(const InstanceType& type, const PlannedJob& job) {
  const Experience& experience = job.predictor->experience();
  if (needs_gpus(experience) && type.gpus.value_or(0) == 0 && !experience.has_run_on(type.name)) return false;
  if (!experience.executor_shapes().empty()) return why_unfit(type, job).empty();
  if (experience.has_run_on(type.name)) return true;
  if (const PastRun* log = experience.exemplar()) return holds_containers(type, experience, *log->trace);
  return std::ranges::any_of(experience.configurations(), [&](const Configuration& seen) {
    const InstanceType& worked = seen.setup.type;
    return type.memory_gib >= worked.memory_gib / 2 &&
           type.memory_gib * worked.vcpus >= worked.memory_gib * type.vcpus / 2;
  });
}

/// A job stays with its cloud, where a price list has several.
bool is_at_hand(const InstanceType& type, const PlannedJob& job) {
  const Experience& experience = job.predictor->experience();
  if (!job.platform && experience.has_run_on(type.name)) return true;
  const Vendor own = experience.latest().type.vendor();
  const bool is_bound_to_its_cloud = platform_of(job) == Platform::Databricks && own != Vendor::Unknown;
  return is_offered_on(type, platform_of(job)) && (!is_bound_to_its_cloud || type.vendor() == own);
}

}  // namespace

Platform platform_of(const PlannedJob& job) {
  return job.platform.value_or(job.predictor->experience().platform());
}

std::string why_unfit(const InstanceType& type, const PlannedJob& job) {
  const Experience& experience = job.predictor->experience();
  if (type.gpus == 0 && needs_gpus(experience) && !experience.has_run_on(type.name))
    return fmt::format("'{}' ran with GPUs, and {} has none", job.name, type.name);
  if (experience.executors_per_node(type, job.platform).value_or(1) > 0) return "";
  const Platform platform = platform_of(job);
  const std::vector<ExecutorShape>& shapes = experience.executor_shapes();
  const ExecutorShape& shape = *std::ranges::min_element(
      shapes, {}, [&](const ExecutorShape& one) { return executors_on(type, one, platform); });
  const std::string needs = fmt::format("an executor of '{}' needs", job.name);
  if (shape.gpus > type.gpus.value_or(shape.gpus))
    return fmt::format("{} more GPUs than {} has", needs, type.name);
  const double room_gib = std::max(0.0, room_mb_on(type, shape, platform)) / mib_in_a_gib;
  return fmt::format("{} {} and {:.1f} GiB, and {} has {:g} vCPUs{}{}", needs, counted(shape.cores, "core"),
                     shape.container_mb() / mib_in_a_gib, type.name, type.vcpus,
                     type.memory_gib > 0 ? fmt::format(" and leaves it {:.1f} GiB", room_gib) : "",
                     platform == Platform::Kubernetes ? ", and Kubernetes keeps a part of a core" : "");
}

bool is_foreign(const InstanceType& type, const Experience& experience) {
  if (type.architecture.empty()) return false;
  bool knows_any = false;
  for (const Configuration& configuration : experience.configurations()) {
    const PastRun& run = experience.runs()[configuration.runs.back()];
    std::string own = configuration.setup.type.architecture;
    if (own.empty()) own = architecture_of_type(run.instance_type);
    if (own.empty() && run.trace) own = run.trace->origin.architecture;
    if (own == type.architecture) return false;
    knows_any = knows_any || !own.empty();
  }
  return knows_any || (experience.exemplar() != nullptr && type.architecture != "x86_64");
}

std::vector<InstanceType> suitable_types(const Catalog& catalog, const std::vector<PlannedJob>& jobs,
                                         const TypeFilter& filter) {
  std::vector<InstanceType> types;
  for (const InstanceType& type : catalog.types) {
    const bool named = std::ranges::count(filter.families, type.family()) > 0;
    if ((!filter.families.empty() && !named) ||
        (!filter.architecture.empty() && type.architecture != filter.architecture))
      continue;
    const auto suits = [&](const PlannedJob& job) {
      return is_at_hand(type, job) && can_hold(type, job) &&
             (!type.is_burstable() || named || job.predictor->experience().has_run_on(type.name));
    };
    if (std::ranges::all_of(jobs, suits)) types.push_back(type);
  }
  return types;
}

}  // namespace pacer
