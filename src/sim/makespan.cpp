#include "sim/makespan.h"

#include <algorithm>

#include "core/statistics.h"

namespace pacer {
namespace {

constexpr int most_useful_nodes = 4096;

bool has_own_slots(const StageWork& stage, const Workload& workload) {
  return stage.kind == StageKind::Reduce && workload.shape.reduce_slots_per_executor > 0;
}

int slots_for(const StageWork& stage, const Workload& workload, Capacity capacity) {
  if (!has_own_slots(stage, workload)) return capacity.slots;
  const int each = workload.shape.slots_per_executor;
  return (capacity.slots + each - 1) / each * workload.shape.reduce_slots_per_executor;
}

double factor_of(const StageWork& stage, Capacity capacity) {
  return stage.scale * stage.stretch.factor(capacity.slots, capacity.slots * capacity.storage_mb_per_slot);
}

double least_slot_seconds(const StageWork& stage, double factor) {
  return factor * stage.tasks.total_s() +
         stage.tasks.count() *
             std::min(stage.shuffle_s, stage.slow_start < 1 ? stage.first_shuffle_s : INFINITY);
}

TwoPhases least_busy(const Workload& workload, Capacity capacity) {
  TwoPhases busy;
  for (const StageWork& stage : workload.stages) {
    double& pool_s = has_own_slots(stage, workload) ? busy.reduce_s : busy.map_s;
    pool_s += least_slot_seconds(stage, factor_of(stage, capacity)) / slots_for(stage, workload, capacity);
  }
  return busy;
}

/// When each stage ends at the earliest, if it has the whole cluster to itself.
std::vector<double> earliest_ends_s(const Workload& workload, Capacity capacity) {
  const double first_join_s = workload.joins_s.empty() ? 0 : workload.joins_s.front();
  std::vector<double> ends_s;
  ends_s.reserve(workload.stages.size());
  for (const StageWork& stage : workload.stages) {
    double ready_s = 0;
    for (const int earlier : stage.after) ready_s = std::max(ready_s, ends_s[earlier]);
    const double start_s = std::max(ready_s + (stage.slow_start < 1 ? 0 : stage.gap_s),
                                    stage.tasks.count() > 0 ? first_join_s : 0);
    ends_s.push_back(start_s + stage_makespan(stage, workload, capacity).lower_s);
  }
  return ends_s;
}

}  // namespace

Makespan stage_makespan(const StageWork& stage, const Workload& workload, Capacity capacity) {
  const int count = stage.tasks.count();
  if (count == 0) return {};
  const int slots = slots_for(stage, workload, capacity);
  const double factor = factor_of(stage, capacity);
  const double shuffle_s = std::max(stage.shuffle_s, stage.first_shuffle_s);
  const double mean_s = factor * stage.tasks.mean_s() + shuffle_s;
  const double longest_s = factor * stage.tasks.longest_s();
  return {std::max(least_slot_seconds(stage, factor) / slots, longest_s),
          mean_s * (count - 1) / slots + longest_s + shuffle_s + 2 * stage.warmup_s};
}

Makespan makespan(const Workload& workload, Capacity capacity) {
  const TwoPhases busy = least_busy(workload, capacity);
  Makespan bounds{std::max(busy.map_s, busy.reduce_s),
                  workload.joins_s.empty() ? 0 : workload.joins_s.back()};
  for (const StageWork& stage : workload.stages)
    bounds.upper_s += stage.gap_s + stage_makespan(stage, workload, capacity).upper_s;
  for (const double end_s : earliest_ends_s(workload, capacity))
    bounds.lower_s = std::max(bounds.lower_s, end_s);
  return {bounds.lower_s + workload.tail_s, bounds.upper_s + workload.tail_s};
}

std::vector<int> critical_path(const Workload& workload, Capacity capacity) {
  const std::vector<double> ends_s = earliest_ends_s(workload, capacity);
  if (ends_s.empty()) return {};
  std::vector<int> path = {static_cast<int>(std::ranges::max_element(ends_s) - ends_s.begin())};
  while (!workload.stages[path.back()].after.empty()) {
    path.push_back(
        std::ranges::max(workload.stages[path.back()].after, {}, [&](int stage) { return ends_s[stage]; }));
  }
  std::ranges::reverse(path);
  return path;
}

long widest_moment(const Workload& workload) {
  const Capacity unlimited{std::numeric_limits<int>::max() / 2, workload.shape.storage_mb_per_slot};
  const std::vector<double> ends_s = earliest_ends_s(workload, unlimited);
  std::vector<std::pair<double, long>> changes;
  for (size_t index = 0; index < ends_s.size(); ++index) {
    const StageWork& stage = workload.stages[index];
    double ready_s = 0;
    for (const int earlier : stage.after) ready_s = std::max(ready_s, ends_s[earlier]);
    changes.emplace_back(stage.slow_start < 1 ? 0 : ready_s, stage.tasks.count());
    changes.emplace_back(ends_s[index] + 1e-6, -stage.tasks.count());
  }
  std::ranges::sort(changes);
  long running = 0;
  long most = 0;
  for (const auto& [at_s, change] : changes) {
    running += change;
    most = std::max(most, running);
  }
  return most;
}

int useful_nodes(const Workload& workload) {
  const int node_slots = workload.shape.slots_per_executor * workload.shape.executors_per_node;
  const auto time_s = [&](int nodes) {
    const int slots = static_cast<int>(std::min(1e9, 1.0 * nodes * node_slots));
    return replay_s(with_parallelism_for(workload, slots), {slots, workload.shape.storage_mb_per_slot});
  };
  int nodes = 1;
  for (double now_s = time_s(1); nodes < most_useful_nodes; nodes *= 2) {
    const double doubled_s = time_s(2 * nodes);
    if (doubled_s >= 0.8 * now_s) break;
    now_s = doubled_s;
  }
  return nodes;
}

Workload concatenated(const std::vector<Workload>& jobs) {
  Workload batch{.shape = jobs.front().shape};
  for (const Workload& job : jobs) {
    const int offset = count_of(batch.stages);
    StageWork ending{.name = "end", .gap_s = job.tail_s};
    for (StageWork stage : job.stages) {
      for (int& earlier : stage.after) earlier += offset;
      for (int& input : stage.inputs) input += offset;
      ending.after.push_back(count_of(batch.stages));
      batch.stages.push_back(std::move(stage));
    }
    batch.stages.push_back(std::move(ending));
  }
  return batch;
}

TwoPhases phases_of(const Workload& workload, Capacity capacity) {
  TwoPhases phases;
  for (const StageWork& stage : workload.stages) {
    const Makespan bounds = stage_makespan(stage, workload, capacity);
    double& phase_s = stage.kind == StageKind::Reduce ? phases.reduce_s : phases.map_s;
    phase_s += (bounds.lower_s + bounds.upper_s) / 2;
  }
  return phases;
}

std::vector<int> johnson_order(const std::vector<TwoPhases>& jobs) {
  std::vector<int> order(jobs.size());
  std::iota(order.begin(), order.end(), 0);
  // Short maps first, so that reduces start early; short reduces last, so that little is left at the end.
  std::ranges::stable_sort(order, {}, [&](int job) {
    const auto [map_s, reduce_s] = jobs[job];
    return map_s <= reduce_s ? std::pair{0, map_s} : std::pair{1, -reduce_s};
  });
  return order;
}

Claim claim_of(const Workload& workload, Capacity capacity) {
  const std::vector<StageWork>& stages = workload.stages;
  Claim claim{.busy = least_busy(workload, capacity),
              .is_ordered = stages.size() == 2 && !has_own_slots(stages[0], workload) &&
                            has_own_slots(stages[1], workload) && !stages[1].after.empty(),
              .tail_s = workload.tail_s};
  if (claim.is_ordered) {
    claim.head_s = stage_makespan(stages[0], workload, capacity).lower_s;
    claim.tail_s += stage_makespan(stages[1], workload, capacity).lower_s;
  }
  return claim;
}

double least_batch_s(const std::vector<Claim>& jobs) {
  std::vector<TwoPhases> phases;
  phases.reserve(2 * jobs.size());
  double head_s = INFINITY;
  double tail_s = INFINITY;
  for (const Claim& job : jobs) {
    phases.push_back({job.busy.map_s, job.is_ordered ? job.busy.reduce_s : 0});
    if (!job.is_ordered) phases.push_back({0, job.busy.reduce_s});
    head_s = std::min(head_s, job.head_s);
    tail_s = std::min(tail_s, job.tail_s);
  }
  // With each pool as one machine, Johnson's order is the quickest, even if jobs may share a pool.
  TwoPhases busy;
  double end_s = 0;
  for (const int job : johnson_order(phases)) {
    busy = {busy.map_s + phases[job].map_s, busy.reduce_s + phases[job].reduce_s};
    end_s = std::max(end_s, busy.map_s) + phases[job].reduce_s;
  }
  return std::max({end_s, busy.map_s + tail_s, head_s + busy.reduce_s});
}

}  // namespace pacer
