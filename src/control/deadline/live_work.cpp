#include "control/deadline/live_work.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "control/deadline/tuning.h"
#include "core/statistics.h"
#include "sim/profile.h"

namespace pacer {
namespace {

/// Bounded, since a log may declare any number.
int declared_tasks(const Stage& stage) { return std::clamp(stage.task_count, 1, 2'000'000); }

/// A stage with no history has only its own tasks to go by, or else those of the job so far.
StageWork from_own_tasks(const Stage& stage, const Trace& live, double now_s, double usual_task_s) {
  const std::vector<bool> first = first_on_slot(stage.tasks, live.executors);
  const bool warmed_up = std::ranges::count(first, false) >= 2;
  double total_s = 0;
  double counted = 0;
  for (size_t i = 0; i < first.size(); ++i) {
    if (warmed_up && first[i]) continue;
    total_s += stage.tasks[i].duration_s;
    ++counted;
  }
  // A running task is half done on average; but before any has ended, all began together.
  for (const RunningTask& task : stage.running) total_s += now_s - task.start_s;
  counted += (stage.tasks.empty() ? 0.75 : 0.5) * count_of(stage.running);
  const double mean_s = std::max(stage.tasks.empty() ? usual_task_s : 0, total_s / std::max(0.5, counted));
  return {.name = stage.name,
          .tasks = Durations{std::vector<float>(declared_tasks(stage), static_cast<float>(mean_s))}};
}

std::optional<double> ratio_of_bytes(const Workload& expected, const Trace& live,
                                     const std::vector<int>& matches) {
  double expected_mb = 0;
  double live_mb = 0;
  double all_mb = 0;
  for (const StageWork& stage : expected.stages) {
    if (stage.partitioning == Partitioning::FollowsInput && stage.stretch.cached_mb == 0)
      all_mb += stage.tasks.count() * stage.read_mb_per_task;
  }
  if (all_mb <= 0) return std::nullopt;
  for (size_t index = 0; index < matches.size(); ++index) {
    if (matches[index] < 0) continue;
    const StageWork& was = expected.stages[matches[index]];
    const Stage& stage = live.stages[index];
    if (was.partitioning != Partitioning::FollowsInput || was.stretch.cached_mb > 0) continue;
    // Small tasks end first, so bytes a task are believed only once a fair part has ended.
    const double trust = stage.totals.input_mb > 0
                             ? std::min(1.0, 4.0 * count_of(stage.tasks) / std::max(1, stage.task_count))
                             : 0;
    const double mb_per_task =
        std::lerp(was.read_mb_per_task, stage.totals.input_mb / std::max(1, count_of(stage.tasks)), trust);
    expected_mb += was.tasks.count() * was.read_mb_per_task;
    live_mb += stage.task_count * mb_per_task;
  }
  return expected_mb > ForecastTuning::least_input_seen * all_mb && live_mb > 0 ? live_mb / expected_mb : 1;
}

/// It makes or fetches its own data, and its tasks are not simply one for each slot.
bool counts_its_input(const StageWork& stage, const Shape& shape) {
  return stage.inputs.empty() && stage.read_mb_per_task == 0 && stage.tasks.count() > 1 &&
         stage.partitioning != Partitioning::FollowsCluster && stage.tasks.count() != shape.slots;
}

/// For sources that count no bytes. If the same work is only divided anew, the pace shows that later.
double ratio_of_counts(const Workload& expected, const Trace& live, const std::vector<int>& matches) {
  double all_s = 0;
  for (const StageWork& stage : expected.stages)
    all_s += counts_its_input(stage, expected.shape) ? stage.work_s() : 0;
  double expected_s = 0;
  double live_s = 0;
  for (size_t index = 0; index < matches.size(); ++index) {
    if (matches[index] < 0) continue;
    const StageWork& was = expected.stages[matches[index]];
    if (!counts_its_input(was, expected.shape)) continue;
    expected_s += was.work_s();
    live_s += was.work_s() * declared_tasks(live.stages[index]) / was.tasks.count();
  }
  return expected_s > ForecastTuning::least_input_seen * all_s ? live_s / expected_s : 1;
}

/// Of a stage's work tonight to the expected, once it has declared its tasks.
double work_ratio(const StageWork& work, const Shape& shape, int tasks, double input) {
  const double count_ratio = 1.0 * tasks / work.tasks.count();
  if (counts_its_input(work, shape) && tasks != work.tasks.count()) return count_ratio;
  // With no bytes to go by, more tasks are taken for more work, which is the safe side.
  return work.read_mb_per_task > 0 ? input : std::max(input, count_ratio);
}

}  // namespace

double input_ratio(const Expectation& expectation, const Trace& live, const std::vector<int>& matches) {
  const std::optional<double> of_bytes = ratio_of_bytes(expectation.workload, live, matches);
  const double ratio = of_bytes ? *of_bytes : ratio_of_counts(expectation.workload, live, matches);
  // Task counts are rounded and bytes are sampled, so they overrule the user's figure only from afar.
  const bool agrees = std::abs(std::log(ratio)) < ForecastTuning::input_tolerance;
  return expectation.is_input_announced && agrees ? 1 : ratio;
}

Workload workload_tonight(const Workload& expected, const Trace& live, const std::vector<int>& matches,
                          double input) {
  if (std::abs(input - 1) <= 0.01) return expected;
  Workload tonight = with_input(expected, input);
  std::map<int, int> counts_tonight;  // Stages of equal counts share a partitioning, as an iteration's do.
  for (size_t index = 0; index < matches.size(); ++index) {
    if (matches[index] >= 0)
      counts_tonight[expected.stages[matches[index]].tasks.count()] = declared_tasks(live.stages[index]);
  }
  for (size_t index = 0; index < tonight.stages.size(); ++index) {
    const StageWork& was = expected.stages[index];
    if (was.partitioning == Partitioning::FollowsInput) continue;
    if (const auto same = counts_tonight.find(was.tasks.count()); same != counts_tonight.end())
      repartition(tonight.stages[index], same->second);
    else if (counts_its_input(was, expected.shape))
      repartition(tonight.stages[index],
                  std::max(1, static_cast<int>(std::lround(input * was.tasks.count()))));
  }
  return tonight;
}

std::vector<StageWork> expected_stages(const Workload& expected, const Trace& live,
                                       const std::vector<int>& matches, double input, double now_s) {
  double total_s = 0;
  for (const Stage& stage : live.stages) {
    for (const Task& task : stage.tasks) total_s += task.duration_s;
  }
  const double usual_task_s = live.tasks_succeeded > 0 ? total_s / static_cast<double>(live.tasks_succeeded)
                                                       : ForecastTuning::unknown_task_s;
  std::vector<StageWork> stages(live.stages.size());
  for (size_t index = 0; index < stages.size(); ++index) {
    const Stage& stage = live.stages[index];
    if (stage.skipped) continue;
    if (matches[index] < 0) {
      stages[index] = from_own_tasks(stage, live, now_s, usual_task_s);
      continue;
    }
    StageWork& work = stages[index];
    work = expected.stages[matches[index]];
    work.scale *= work_ratio(work, expected.shape, declared_tasks(stage), input);
    work.stretch.cached_mb *= input;
    repartition(work, declared_tasks(stage));
  }
  return stages;
}

}  // namespace pacer
