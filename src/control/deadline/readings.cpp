#include "control/deadline/readings.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/statistics.h"

namespace pacer {
namespace {

/// A task that ended this many memories ago has no weight left.
constexpr double oldest_in_memories = 5;

struct Launch {
  int order;  ///< Its place among its stage's tasks.
  int executor;
  double start_s;
  double taken_s;
  bool running;
};

/// A running task does not tell its partition, but they are launched in order: the oldest has the first
/// that has not ended.
std::vector<int> orders_of_running(const Stage& stage) {
  std::vector<int> orders(stage.running.size());
  if (orders.empty()) return orders;
  std::vector<bool> has_ended(stage.unlogged_tasks + stage.tasks.size() + stage.running.size());
  std::fill_n(has_ended.begin(), stage.unlogged_tasks, true);
  for (int i = 0; i < count_of(stage.tasks); ++i) {
    const int order = stage.tasks[i].partition >= 0 ? stage.tasks[i].partition : i;
    if (order < count_of(has_ended)) has_ended[order] = true;
  }
  std::vector<int> by_age(orders.size());
  std::iota(by_age.begin(), by_age.end(), 0);
  std::ranges::sort(by_age, {}, [&](int i) {
    return std::pair{stage.running[i].start_s, stage.running[i].id};
  });
  int order = 0;
  for (const int i : by_age) {
    while (order < count_of(has_ended) && has_ended[order]) ++order;
    orders[i] = order++;
  }
  return orders;
}

std::vector<Launch> launches_of(const Stage& stage, double now_s) {
  std::vector<Launch> launches;
  launches.reserve(stage.tasks.size() + stage.running.size());
  for (const Task& task : stage.tasks) {
    const int order = task.partition >= 0 ? task.partition : count_of(launches);
    launches.push_back({order, task.executor, task.start_s, task.duration_s, false});
  }
  const std::vector<int> orders = orders_of_running(stage);
  for (size_t i = 0; i < orders.size(); ++i) {
    const RunningTask& task = stage.running[i];
    launches.push_back({orders[i], task.executor, task.start_s, std::max(0.0, now_s - task.start_s), true});
  }
  return launches;
}

/// A stage may have as many very long tasks as its history had, wherever they come tonight.
class SkewedTasks {
 public:
  SkewedTasks(const Durations& tasks, const TaskHabit& habit)
      : expected_(tasks, habit), unclaimed_(count_of(expected_.skewed_s())) {}

  /// Both times are before the stage's scale.
  double expected_s(const Launch& task, double taken_s) {
    const double by_place_s = expected_.time_s(task.order);
    if (taken_s <= expected_.skewed_above_s() || unclaimed_ == 0) return by_place_s;
    --unclaimed_;
    if (by_place_s > expected_.skewed_above_s()) return by_place_s;
    const std::vector<float>& skewed_s = expected_.skewed_s();
    return *std::min(std::ranges::lower_bound(skewed_s, taken_s), skewed_s.end() - 1);
  }

 private:
  ExpectedTasks expected_;
  int unclaimed_;
};

class Reader {
 public:
  Reader(const Expectation& expectation, const LiveJob& job)
      : expectation_(expectation),
        job_(job),
        slots_(slots_at(job.trace, job.now_s)),
        launched_ever_(job.trace.executors.size()) {}

  /// `match` is the expected stage that it is, or -1.
  void read_stage(int index, const StageWork& work, int match) {
    const TaskHabit habit = expectation_.habits.of_stage(match, work.tasks.count());
    const Stage& stage = job_.trace.stages[index];
    const double factor = work.scale * expectation_.correction(slots_) *
                          work.stretch.factor(slots_, slots_ * expectation_.storage_mb_per_slot);
    const double memory_s =
        std::max(job_.memory_s, ForecastTuning::least_memory_in_tasks * factor * work.tasks.mean_s());
    const double oldest_s = job_.now_s - oldest_in_memories * memory_s;
    if (stage.completed_s && *stage.completed_s < oldest_s && stage.running.empty()) {
      for (const Task& task : stage.tasks) ++launched_ever_[task.executor];
      return;
    }
    const double count_ratio =
        match < 0 ? 0 : 1.0 * work.tasks.count() / expectation_.workload.stages[match].tasks.count();
    const double first_in_history = count_ratio * expectation_.workload.shape.slots;
    SkewedTasks skew{work.tasks, habit};
    std::vector<int> launched_in_stage(launched_ever_.size());
    for (const Launch& task : launches_of(stage, job_.now_s)) {
      const int slots = std::max(1, job_.trace.executors[task.executor].slots);
      const bool is_first_of_stage = launched_in_stage[task.executor]++ < slots;
      const bool is_cold = launched_ever_[task.executor]++ < slots;
      const double usual_s = skew.expected_s(task, (task.taken_s - work.warmup_s) / factor);
      const bool is_among_last =
          !stage.completed_s && task.order + ForecastTuning::least_recent_tasks >= count_of(stage.tasks);
      if (task.start_s + task.taken_s < oldest_s && !is_among_last) continue;

      // What the history took for the warm-up of its first tasks may have been their own length.
      const double unsure_s = !is_first_of_stage && task.order < first_in_history ? work.warmup_s / 2 : 0;
      const double warmup_s = std::max(is_first_of_stage ? work.warmup_s : unsure_s,
                                       is_cold ? expectation_.workload.cold_start_s : 0);
      const double own_s = std::max(1e-3, factor * usual_s);
      const double warmup_doubt_s = std::hypot(ForecastTuning::warmup_scatter * warmup_s, unsure_s,
                                               is_cold ? ForecastTuning::cold_scatter_s : 0);
      const double scatter_s =
          std::hypot(habit.dispersion * own_s, warmup_doubt_s, ForecastTuning::timing_scatter_s);
      readings_.push_back({.stage = index,
                           .executor = task.executor,
                           .start_s = task.start_s,
                           .taken_s = task.taken_s,
                           .running = task.running,
                           .expected_s = own_s + warmup_s,
                           .warmup_s = warmup_s,
                           .dispersion = std::min(1.0, scatter_s / (own_s + warmup_s)),
                           .warmup_doubt = warmup_doubt_s / (own_s + warmup_s),
                           .is_cold = is_cold,
                           .is_beside_a_start = is_beside_a_start(task),
                           .is_among_last = is_among_last});
    }
  }

  std::vector<Reading> take() && { return std::move(readings_); }

 private:
  /// For most of its time, a node may have been starting a JVM on the same machine, or moving data.
  [[nodiscard]] bool is_beside_a_start(const Launch& task) const {
    return std::ranges::any_of(job_.starts, [&](const LiveJob::Span& start) {
      const double shared_s =
          std::min(start.to_s, task.start_s + task.taken_s) - std::max(start.from_s, task.start_s);
      return shared_s > task.taken_s / 2;
    });
  }

  const Expectation& expectation_;
  const LiveJob& job_;
  int slots_;
  std::vector<int> launched_ever_;  ///< By executor.
  std::vector<Reading> readings_;
};

}  // namespace

double Reading::typical_s(double slowdown) const {
  return (expected_s - warmup_s) * slowdown +
         warmup_s * std::min(slowdown, ForecastTuning::plausible_slowdown);
}

int slots_at(const Trace& trace, double time_s) {
  int slots = 0;
  for (const Executor& executor : trace.executors) {
    if (executor.added_s <= time_s && executor.removed_s.value_or(INFINITY) > time_s) slots += executor.slots;
  }
  return slots;
}

std::vector<Reading> readings_of(const Expectation& expectation, const LiveJob& job,
                                 const std::vector<StageWork>& stages, const std::vector<int>& matches) {
  Reader reader{expectation, job};
  for (int index = 0; index < count_of(stages); ++index) {
    if (stages[index].tasks.count() > 0) reader.read_stage(index, stages[index], matches[index]);
  }
  return std::move(reader).take();
}

}  // namespace pacer
