#include "advise/why/stage_change.h"

#include <algorithm>

#include "core/statistics.h"

namespace pacer {
namespace {

constexpr double outlier_in_medians = 2;
/// No slow machine explains this much.
constexpr double wild_in_medians = 6;
constexpr size_t tasks_to_judge_an_executor = 3;

/// How many times slower than the others each executor ran.
std::vector<double> paces_of(const Trace& trace, const Workload& workload,
                             const std::vector<std::vector<Task>>& tasks) {
  std::vector<std::vector<double>> ratios(trace.executors.size());
  for (size_t stage = 0; stage < tasks.size(); ++stage) {
    const std::vector<float>& times_s = workload.stages[stage].tasks.seconds();
    const double usual_s = median(times_s);
    if (usual_s <= 0 || times_s.size() != tasks[stage].size()) continue;
    for (size_t i = 0; i < times_s.size(); ++i)
      ratios[tasks[stage][i].executor].push_back(times_s[i] / usual_s);
  }
  std::vector<double> paces;
  paces.reserve(ratios.size());
  for (const std::vector<double>& own : ratios)
    paces.push_back(own.size() >= tasks_to_judge_an_executor ? std::max(1.0, median(own)) : 1);
  return paces;
}

TaskTimes taken_apart(const Durations& durations, const std::vector<Task>& tasks,
                      const std::vector<double>& paces) {
  TaskTimes times{durations.seconds(), std::vector<float>(durations.count())};
  std::vector<float> sizes_mb;
  sizes_mb.reserve(tasks.size());
  for (const Task& task : tasks) sizes_mb.push_back(task.read_mb);
  times.even_mb = sum(sizes_mb);
  // A task that takes several slots stands in the workload several times.
  if (tasks.size() != times.even_s.size()) return times;

  for (size_t i = 0; i < tasks.size(); ++i)
    times.even_s[i] = std::max(0.0F, times.even_s[i] - tasks[i].wasted_s);
  // Of two tasks, the lesser is the measure.
  const double middle = tasks.size() == 2 ? 0 : 0.5;
  const double usual_s = quantile(times.even_s, middle);
  const double usual_mb = quantile(sizes_mb, middle);
  for (size_t i = 0; i < tasks.size(); ++i) {
    const double expected_s = usual_s * paces[tasks[i].executor];
    const bool has_more_data = sizes_mb[i] > outlier_in_medians * usual_mb;
    if (times.even_s[i] <= (has_more_data ? outlier_in_medians : wild_in_medians) * expected_s) continue;
    times.excess_s[i] = times.even_s[i] - static_cast<float>(expected_s);
    times.even_s[i] = static_cast<float>(expected_s);
    if (has_more_data) times.even_mb -= sizes_mb[i] - usual_mb;
  }
  return times;
}

Durations with_share_of_skew(const TaskTimes& times, double share) {
  std::vector<float> times_s = times.even_s;
  for (size_t i = 0; i < times_s.size(); ++i) times_s[i] += static_cast<float>(share * times.excess_s[i]);
  return Durations{std::move(times_s)};
}

double work_ratio(const TaskTimes& usual, const TaskTimes& now) {
  return sum(now.even_s) / std::max(1e-6, sum(usual.even_s));
}

}  // namespace

std::vector<TaskTimes> task_times_of(const Trace& trace, const Workload& workload) {
  std::vector<std::vector<Task>> tasks;
  tasks.reserve(workload.stages.size());
  for (const StageWork& stage : workload.stages) tasks.push_back(first_attempts(trace.stages[stage.source]));
  const std::vector<double> paces = paces_of(trace, workload, tasks);
  std::vector<TaskTimes> times;
  times.reserve(tasks.size());
  for (size_t stage = 0; stage < tasks.size(); ++stage)
    times.push_back(taken_apart(workload.stages[stage].tasks, tasks[stage], paces));
  return times;
}

double input_ratio(const TaskTimes& usual, const TaskTimes& now, std::optional<double> job_ratio) {
  const bool counts_bytes = usual.even_mb > 0 && now.even_mb > 0;
  const double ratio = counts_bytes ? now.even_mb / usual.even_mb
                                    : job_ratio.value_or(1.0 * count_of(now.even_s) / count_of(usual.even_s));
  // Input explains no more than really happened, and nothing that went the other way.
  const double work = work_ratio(usual, now);
  return std::clamp(ratio, std::min(1.0, work), std::max(1.0, work));
}

Durations with_usual_skew(const TaskTimes& usual, const TaskTimes& now) {
  const double excess_s = sum(now.excess_s);
  return with_share_of_skew(
      now, excess_s > 0 ? std::min(1.0, work_ratio(usual, now) * sum(usual.excess_s) / excess_s) : 0);
}

Durations with_own_skew(const TaskTimes& times) { return with_share_of_skew(times, 1); }

}  // namespace pacer
