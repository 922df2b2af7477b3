#include "history/spark_profiles.h"

#include <algorithm>
#include <cmath>

#include "core/statistics.h"

namespace pacer {
namespace {

constexpr int most_slots_of_an_executor = 4096;
constexpr double most_slots_per_task = 64;

int profile_in(const std::map<int, int>& profiles, int index) {
  const auto found = profiles.find(index);
  return found == profiles.end() ? 0 : found->second;
}

}  // namespace

void SparkProfiles::added(const json::Value& event) {
  const int id = json::integer(event["Resource Profile Id"]);
  // The default profile claims one core where an executor takes all of its worker's.
  if (id == 0) return;
  const auto amount = [&](const char* requests, const char* name, double otherwise) {
    return std::clamp(json::number(event[requests][name]["Amount"], otherwise), 0.0, 1e8);
  };
  const auto of_executor = [&](const char* name, int otherwise) {
    return static_cast<int>(amount("Executor Resource Requests", name, otherwise));
  };
  ExecutorShape& shape = shapes_[id] = usual_;
  shape.cores = std::max(1, of_executor("cores", usual_.cores));
  shape.heap_mb = std::max(1, of_executor("memory", usual_.heap_mb));
  const auto by_factor_mb = static_cast<int>(usual_overhead_factor * shape.heap_mb);
  shape.overhead_mb = of_executor("memoryOverhead", std::max(usual_.overhead_mb, by_factor_mb));
  shape.off_heap_mb = of_executor("offHeap", usual_.off_heap_mb);
  shape.python_mb = of_executor("pyspark.memory", usual_.python_mb);
  shape.gpus = amount("Executor Resource Requests", "gpu", usual_.gpus);
  shape.cores_per_task =
      std::max(1, static_cast<int>(amount("Task Resource Requests", "cpus", usual_.cores_per_task)));
  shape.gpus_per_task = amount("Task Resource Requests", "gpu", 0);
}

int SparkProfiles::executor_added(int index, int profile, int cores) {
  const auto own = shapes_.find(profile);
  if (own != shapes_.end()) of_executor_[index] = profile;
  ExecutorShape shape = own == shapes_.end() ? usual_ : own->second;
  shape.cores = cores;
  return std::clamp(shape.slots(), 0, most_slots_of_an_executor);
}

void SparkProfiles::stage_declared(int index, int profile) {
  if (shapes_.contains(profile)) of_stage_[index] = profile;
}

/// How many of that profile's tasks can run at once. One with no executors of its own uses the default's.
int SparkProfiles::slots_of_profile(int profile, const Trace& trace, const Shape& cluster) const {
  Trace own;
  for (int index = 0; index < count_of(trace.executors); ++index) {
    if (profile_in(of_executor_, index) == profile) own.executors.push_back(trace.executors[index]);
  }
  if (const int slots = shape_of(own).slots; slots > 0 || profile == 0) return slots;
  ExecutorShape shape = shapes_.at(profile);
  shape.cores = cluster.cores_per_executor;
  return cluster.executors * shape.slots();
}

void SparkProfiles::describe(Trace& trace) const {
  if (of_stage_.empty()) return;
  const Shape cluster = shape_of(trace);
  std::map<int, int> slots;
  for (int index = 0; index < count_of(trace.stages); ++index) {
    const int profile = profile_in(of_stage_, index);
    if (!slots.contains(profile)) slots[profile] = slots_of_profile(profile, trace, cluster);
    const double share = slots[profile] > 0 ? 1.0 * cluster.slots / slots[profile] : 1;
    trace.stages[index].slots_per_task =
        static_cast<int>(std::lround(std::clamp(share, 1.0, most_slots_per_task)));
  }
  for (const auto& [profile, shape] : shapes_) {
    const auto is_own = [&profile = profile](const auto& executor) { return executor.second == profile; };
    if (std::ranges::any_of(of_executor_, is_own)) trace.other_shapes.push_back(shape);
  }
}

}  // namespace pacer
