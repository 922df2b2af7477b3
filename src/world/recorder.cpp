#include "world/recorder.h"

#include <utility>

#include "core/statistics.h"

namespace pacer {

int Recorder::add_node(Simulator& simulator, const Node& node) {
  const std::string id = std::to_string(trace_.executors.size());
  trace_.executors.push_back({.id = id,
                              .host = "node-" + id,
                              .slots = node.slots,
                              .reduce_slots = node.reduce_slots,
                              .storage_mb = node.storage_mb,
                              .added_s = node.ready_s});
  return simulator.add_node(node);
}

void Recorder::remove_node(int node, double at_s, bool lost) {
  Executor& executor = trace_.executors[node];
  if (executor.removed_s) return;
  executor.removed_s = at_s;
  executor.lost = lost;
  for (const Stage& stage : trace_.stages) {
    for (size_t place = stage.running.size(); place-- > 0;) {
      if (stage.running[place].executor != node) continue;
      take_off(stage.id, static_cast<int>(stage.running[place].id));
      ++trace_.tasks_failed;
    }
  }
}

RunningTask Recorder::take_off(int stage, int task) {
  std::vector<RunningTask>& running = trace_.stages[positions_[stage]].running;
  std::vector<int>& places = places_[stage];
  const RunningTask taken = std::exchange(running[places[task]], running.back());
  places[running.back().id] = places[task];
  places[task] = -1;
  running.pop_back();
  return taken;
}

void Recorder::declare(int stage) {
  const StageWork& work = workload_.stages[stage];
  positions_[stage] = count_of(trace_.stages);
  places_[stage].assign(work.tasks.count(), -1);
  Stage& declared = trace_.stages.emplace_back(Stage{
      .id = stage, .name = work.name, .kind = work.kind, .task_count = work.tasks.count(), .sql = work.sql});
  for (const int input : work.inputs) declared.parents.push_back(positions_[input]);
}

/// Spark declares all stages of a job at its start, but adaptive execution makes each stage a job.
bool Recorder::is_in_a_declared_job(int stage) const {
  const StageWork& work = workload_.stages[stage];
  const auto is_declared = [&](int input) { return positions_[input] >= 0; };
  return work.kind == StageKind::Spark && work.sql.query < 0 && !work.inputs.empty() &&
         std::ranges::all_of(work.inputs, is_declared);
}

void Recorder::stage_started(int stage, double at_s) {
  if (positions_[stage] < 0) declare(stage);
  trace_.stages[positions_[stage]].attempts = 1;
  trace_.stages[positions_[stage]].submitted_s = at_s;
  for (int next = stage + 1;
       next < count_of(positions_) && positions_[next] < 0 && is_in_a_declared_job(next); ++next)
    declare(next);
}

void Recorder::stage_ended(int stage, double at_s) { trace_.stages[positions_[stage]].completed_s = at_s; }

void Recorder::task_started(int stage, int task, int node, double at_s) {
  std::vector<RunningTask>& running = trace_.stages[positions_[stage]].running;
  if (places_[stage][task] >= 0) take_off(stage, task);
  places_[stage][task] = count_of(running);
  running.push_back({task, node, at_s});
}

void Recorder::task_ended(int stage, int task, int node, double at_s) {
  const StageWork& work = workload_.stages[stage];
  Stage& shown = trace_.stages[positions_[stage]];
  const RunningTask running = take_off(stage, task);
  shown.tasks.push_back({.partition = task,
                         .executor = node,
                         .start_s = static_cast<float>(running.start_s),
                         .duration_s = static_cast<float>(at_s - running.start_s),
                         .read_mb = static_cast<float>(work.read_mb_per_task)});
  (work.partitioning == Partitioning::FollowsInput ? shown.totals.input_mb : shown.totals.shuffle_read_mb) +=
      work.read_mb_per_task;
  ++trace_.tasks_succeeded;
}

Trace record(const Workload& workload, Capacity capacity) {
  Recorder recorder{workload};
  Simulator simulator{workload, &recorder};
  for (const Node& node : nodes_of(workload, capacity)) recorder.add_node(simulator, node);
  Trace& trace = recorder.trace();
  trace.end_s = simulator.finish();
  trace.complete = true;
  trace.outcome = Outcome::Succeeded;
  return std::move(trace);
}

}  // namespace pacer
