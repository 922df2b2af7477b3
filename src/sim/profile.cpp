#include "sim/profile.h"

#include <algorithm>
#include <unordered_map>

#include "core/statistics.h"
#include "sim/cache_cliff.h"
#include "sim/partitioning.h"

namespace pacer {
namespace {

/// Spark holds a free slot this long for a task whose data is near. Longer waits are other tenants' doing.
constexpr double longest_dispatch_s = 3.5;

/// What a new JVM loses to class loading and compiling, where the log has no later task to compare with.
constexpr double jvm_warmup_s = 4;
constexpr double jvm_share_of_warmup = 0.3;

/// A task that moves data this fast is bound by it.
constexpr double io_bound_mb_per_s = 20;
constexpr double most_contention = 0.8;
constexpr double long_task_in_medians = 10;
constexpr int most_slots_per_task = 64;

struct Recorded {
  const Stage* stage;
  std::vector<Task> tasks;
  double submitted_s;
  double ended_s;
};

std::vector<Recorded> stages_that_ran(const Trace& trace) {
  std::vector<Recorded> ran;
  for (const Stage& stage : trace.stages) {
    std::vector<Task> tasks = first_attempts(stage);
    if (tasks.empty()) continue;
    const double submitted_s = std::min<double>(stage.submitted_s.value_or(INFINITY), tasks.front().start_s);
    const double ended_s = std::ranges::max(tasks, {}, &Task::end_s).end_s();
    ran.push_back({&stage, std::move(tasks), submitted_s, ended_s});
  }
  std::ranges::stable_sort(ran, {}, &Recorded::submitted_s);
  return ran;
}

/// Extends each task back to the moment at which its slot was free for it, so that scheduling takes time
/// in a replay too. The shift is negative where Spark launched it before it stamped the last one's end.
void charge_dispatch_to_tasks(std::vector<Recorded>& ran, const Trace& trace) {
  using Launch = std::pair<Task*, double>;
  std::vector<std::vector<Launch>> by_executor(trace.executors.size());
  for (Recorded& recorded : ran) {
    // Reduces wait for the slow start, and wide tasks for more than one slot.
    if (recorded.stage->kind == StageKind::Reduce || recorded.stage->slots_per_task > 1) continue;
    for (Task& task : recorded.tasks) by_executor[task.executor].emplace_back(&task, recorded.submitted_s);
  }
  for (size_t index = 0; index < by_executor.size(); ++index) {
    std::vector<Launch>& launches = by_executor[index];
    const Executor& executor = trace.executors[index];
    const auto slots = static_cast<size_t>(std::max(1, executor.slots));
    std::ranges::stable_sort(launches, {}, [](const Launch& launch) { return launch.first->start_s; });
    std::vector<double> ends_s;
    ends_s.reserve(launches.size());
    for (const auto& [task, submitted_s] : launches) ends_s.push_back(task->end_s());
    std::ranges::sort(ends_s);
    for (size_t i = 0; i < launches.size(); ++i) {
      const auto [task, submitted_s] = launches[i];
      const double free_s = std::max(submitted_s, i < slots ? executor.added_s : ends_s[i - slots]);
      // Its attempts that failed are charged apart.
      const double idle_s =
          task->start_s - free_s - std::clamp<double>(task->start_s - free_s, 0, task->wasted_s);
      const auto wait_s = static_cast<float>(std::clamp(idle_s, -0.9 * task->duration_s, longest_dispatch_s));
      task->start_s -= wait_s;
      task->duration_s += wait_s;
    }
  }
}

/// The stages that had just ended when the driver submitted this one: its code waited for them.
std::vector<int> just_before(const std::vector<Recorded>& ran, const std::vector<int>& by_end, int index) {
  const auto end_of = [&](int other) { return ran[other].ended_s; };
  std::vector<int> frontier;
  double implied_s = -INFINITY;
  for (auto other = std::ranges::upper_bound(by_end, ran[index].submitted_s + 1e-3, {}, end_of);
       other != by_end.begin();) {
    --other;
    if (*other >= index) continue;
    if (end_of(*other) <= implied_s) break;
    frontier.push_back(*other);
    implied_s = std::max(implied_s, ran[*other].submitted_s);
  }
  return frontier;
}

void link(Workload& workload, const std::vector<Recorded>& ran) {
  std::unordered_map<int, int> position;
  std::vector<int> by_end(ran.size());
  std::iota(by_end.begin(), by_end.end(), 0);
  std::ranges::stable_sort(by_end, {}, [&](int index) { return ran[index].ended_s; });
  for (int index = 0; index < count_of(ran); ++index) {
    StageWork& work = workload.stages[index];
    for (const int parent : ran[index].stage->parents) {
      if (position.contains(parent)) work.inputs.push_back(position[parent]);
    }
    position[work.source] = index;
    work.after = work.inputs.empty() ? just_before(ran, by_end, index) : work.inputs;
    // Adaptive execution runs each side of a shuffle as a job of its own, so no parent is named.
    if (work.inputs.empty() && ran[index].stage->totals.shuffle_read_mb > 0) work.inputs = work.after;
    double ready_s = 0;
    for (const int earlier : work.after) ready_s = std::max(ready_s, ran[earlier].ended_s);
    work.gap_s = std::max(0.0, ran[index].submitted_s - ready_s);
  }
}

double warmup_of(const std::vector<Task>& tasks, const std::vector<bool>& first, bool executors_are_new) {
  std::vector<Task> early;
  std::vector<Task> later;
  for (size_t i = 0; i < tasks.size(); ++i) {
    std::vector<Task>& group = first[i] ? early : later;
    group.push_back(tasks[i]);
  }
  const auto typical = [](const std::vector<Task>& group, float Task::*field) {
    std::vector<float> values;
    values.reserve(group.size());
    for (const Task& task : group) values.push_back(task.*field);
    return median(std::move(values));
  };
  const double early_s = typical(early, &Task::duration_s);
  const double setup_s = typical(early, &Task::setup_s);
  if (later.size() < 2) return std::min(early_s / 2, setup_s + (executors_are_new ? jvm_warmup_s : 0));
  // Scans start with their largest files, which is not warm-up.
  const double later_mb = typical(later, &Task::read_mb);
  const double size_ratio = later_mb > 0 ? std::max(1.0, typical(early, &Task::read_mb) / later_mb) : 1;
  const double most_s = setup_s + (executors_are_new ? 3 : 1) * jvm_warmup_s;
  return std::max(0.0, std::min(most_s, early_s - size_ratio * typical(later, &Task::duration_s)));
}

/// An early reduce spends most of its copy phase waiting for maps; only what follows them counts.
void split_off_shuffle(StageWork& work, std::vector<Task>& tasks, double maps_ended_s) {
  std::vector<double> early_s;
  std::vector<double> later_s;
  for (Task& task : tasks) {
    if (task.start_s < maps_ended_s)
      early_s.push_back(std::max(0.0, task.start_s + task.shuffle_s - maps_ended_s));
    else
      later_s.push_back(task.shuffle_s);
    task.duration_s -=
        std::min(task.duration_s, std::max(task.shuffle_s, static_cast<float>(maps_ended_s - task.start_s)));
  }
  work.first_shuffle_s = mean(early_s.empty() ? later_s : early_s);
  work.shuffle_s = mean(later_s.empty() ? early_s : later_s);
}

/// Where a few long tasks hold most of the work, they run nearly alone on any cluster.
int crowding_width(const Durations& tasks) {
  const double long_above_s = long_task_in_medians * median(tasks.seconds());
  double long_s = 0;
  int long_tasks = 0;
  for (const float time_s : tasks.seconds()) {
    if (time_s <= long_above_s) continue;
    long_s += time_s;
    ++long_tasks;
  }
  return 2 * long_s > tasks.total_s() ? long_tasks : tasks.count();
}

/// Tasks that wait on shared disks and links show it: in their fetch and write times, and in taking
/// longer for a byte than the luckiest of their stage did.
Stretch contention_of(const Recorded& recorded, const StageWork& work, int slots,
                      const ReplayPriors& priors) {
  const int width = crowding_width(work.tasks);
  Stretch stretch{.width = width, .recorded_running = 1.0 * std::min(slots, width)};
  const StageTotals& totals = recorded.stage->totals;
  const double work_s = work.tasks.total_s();
  if (work_s <= 0) return stretch;
  const double from_storage_mb = recorded.stage->cache_source < 0 ? totals.input_mb : 0;
  const double moved_mb =
      from_storage_mb + totals.output_mb + totals.shuffle_read_mb + totals.shuffle_write_mb + totals.spill_mb;
  double fetch_s = 0;
  std::vector<double> pace;
  for (int i = 0; i < work.tasks.count(); ++i) {
    const Task& task = recorded.tasks[i];
    if (work.kind == StageKind::Spark) fetch_s += task.shuffle_s;
    if (task.read_mb > work.read_mb_per_task / 2) pace.push_back(work.tasks.seconds()[i] / task.read_mb);
  }
  const double unlucky_share =
      pace.size() >= 4 && mean(pace) > 0 ? std::max(0.0, 1 - quantile(pace, 0.1) / mean(pace)) : 0;
  // While a task's JVM waits for Python, Python computes.
  const double waiting_share = recorded.stage->runs_python
                                   ? std::min(1.0, (fetch_s + totals.shuffle_write_s) / work_s)
                                   : std::clamp(1 - (totals.cpu_s + totals.gc_s) / work_s, 0.0, 1.0);
  stretch.io_share = std::min({1.0, moved_mb / work_s / io_bound_mb_per_s, waiting_share});
  // Output is replicated, so it crosses links twice more.
  const double written_share = moved_mb > 0 ? totals.output_mb / moved_mb : 0;
  const double io_bound = std::min(1.0, 3 * stretch.io_share);
  const double signs = fetch_s / work_s + io_bound * (unlucky_share + written_share / 2);
  stretch.contention =
      std::clamp(priors.contention_gain * (signs - priors.contention_floor), 0.0, most_contention);
  return stretch;
}

/// Attempts that failed held slots too, and may do so in every run. A task that takes several slots counts as
/// that many side by side.
void add_other_claims(StageWork& work, const Stage& stage, const std::vector<Task>& tasks) {
  const int copies = std::clamp(stage.slots_per_task, 1, most_slots_per_task);
  if (copies == 1 && std::ranges::none_of(tasks, [](const Task& task) { return task.wasted_s > 0; })) return;
  std::vector<float> seconds;
  for (size_t i = 0; i < tasks.size(); ++i)
    seconds.insert(seconds.end(), copies, work.tasks.seconds()[i] + tasks[i].wasted_s);
  work.tasks = Durations{std::move(seconds)};
  work.read_mb_per_task /= copies;
  if (copies == 1) return;
  work.stretch.width *= copies;
  work.stretch.contention = 0;
  work.splitting = {};
}

/// Executors that came much later were a resize, not the job's own start.
std::vector<double> first_joins(const Trace& trace, const Shape& shape, double first_task_s) {
  std::vector<double> joins_s;
  for (const Executor& executor : trace.executors) {
    const bool with_the_job = !shape.resized || executor.added_s <= first_task_s + longest_dispatch_s;
    if (executor.slots > 0 && with_the_job) joins_s.push_back(std::max(0.0, executor.added_s));
  }
  std::ranges::sort(joins_s);
  joins_s.resize(std::min<size_t>(joins_s.size(), shape.executors));
  return joins_s;
}

}  // namespace

double first_task_s(const Trace& trace) {
  double first_s = INFINITY;
  for (const Stage& stage : trace.stages) {
    if (!stage.tasks.empty()) first_s = std::min<double>(first_s, stage.tasks.front().start_s);
    for (const RunningTask& task : stage.running) first_s = std::min(first_s, task.start_s);
  }
  return first_s;
}

std::vector<bool> first_on_slot(const std::vector<Task>& tasks, const std::vector<Executor>& executors) {
  std::unordered_map<int, int> launched;
  std::vector<bool> first(tasks.size());
  for (size_t i = 0; i < tasks.size(); ++i) {
    const int executor = tasks[i].executor;
    first[i] = launched[executor] < std::max(1, executors[executor].slots);
    ++launched[executor];
  }
  return first;
}

Workload workload_of(const Trace& trace, const ReplayPriors& priors) {
  Workload workload{.tail_s = trace.end_s, .shape = shape_of(trace)};
  workload.shape.slots = std::max(1, workload.shape.slots);
  if (input_mb_of(trace) > 0) workload.input_mb = input_mb_of(trace);
  std::vector<Recorded> ran = stages_that_ran(trace);
  if (ran.empty()) return workload;
  workload.joins_s = first_joins(trace, workload.shape, ran.front().tasks.front().start_s);
  charge_dispatch_to_tasks(ran, trace);

  std::vector<bool> executor_used(trace.executors.size());
  std::unordered_map<int, int> position;
  for (Recorded& recorded : ran) {
    const Stage& stage = *recorded.stage;
    std::vector<Task>& tasks = recorded.tasks;
    StageWork work{
        .name = stage.name,
        .kind = stage.kind,
        .source = static_cast<int>(&stage - trace.stages.data()),
        .partitioning = partitioning_of(stage, count_of(tasks), trace, workload.shape),
        .read_mb_per_task = (stage.totals.input_mb + stage.totals.shuffle_read_mb) / count_of(stage.tasks),
        .shuffle_write_mb = stage.totals.shuffle_write_mb,
        .sql = stage.sql,
        .splitting =
            splitting_of(stage, count_of(tasks), trace, workload.shape, workload.input_mb.value_or(0))};
    const std::vector<bool> first = first_on_slot(tasks, trace.executors);
    if (stage.kind == StageKind::Reduce) {
      const double maps_ended_s = ran.front().stage->kind == StageKind::Map ? ran.front().ended_s : 0;
      split_off_shuffle(work, tasks, maps_ended_s);
      const double slow_start =
          trace.number_setting("mapreduce.job.reduce.slowstart.completedmaps").value_or(0.05);
      work.slow_start = recorded.submitted_s < maps_ended_s ? std::clamp(slow_start, 0.0, 0.99) : 1;
    } else if (stage.kind == StageKind::Spark) {  // Every MapReduce task starts a JVM of its own.
      const auto on_new =
          std::ranges::count_if(tasks, [&](const Task& task) { return !executor_used[task.executor]; });
      work.warmup_s = warmup_of(tasks, first, 2 * on_new > count_of(tasks));
      // The rest of a first stage's warm-up is its own: its broadcasts, its storage clients.
      if (on_new > 0)
        workload.cold_start_s = std::max(workload.cold_start_s, jvm_share_of_warmup * work.warmup_s);
    }
    std::vector<float> seconds(tasks.size());
    for (size_t i = 0; i < tasks.size(); ++i) {
      seconds[i] = std::max(0.1F * tasks[i].duration_s,
                            tasks[i].duration_s - static_cast<float>(first[i] ? work.warmup_s : 0));
      executor_used[tasks[i].executor] = true;
    }
    work.tasks = Durations{std::move(seconds)};
    work.stretch = contention_of(recorded, work, workload.shape.slots, priors);
    if (position.contains(stage.cache_source))
      add_cache_cliff(work, stage.cached_mb, workload.stages[position[stage.cache_source]], workload.shape,
                      priors);
    add_other_claims(work, stage, tasks);
    position[work.source] = count_of(workload.stages);
    workload.stages.push_back(std::move(work));
  }
  link(workload, ran);
  workload.tail_s = std::max(0.0, trace.end_s - std::ranges::max(ran, {}, &Recorded::ended_s).ended_s);
  return workload;
}

}  // namespace pacer
