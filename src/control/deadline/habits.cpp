#include "control/deadline/habits.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "control/deadline/matching.h"
#include "core/statistics.h"
#include "sim/profile.h"

namespace pacer {
namespace {

constexpr float shortest_task_s = 1e-3F;

double skew_limit_s(const Durations& tasks) { return ForecastTuning::skewed_at * median(tasks.seconds()); }

std::vector<double> logs_of(const Durations& tasks) {
  std::vector<double> logs;
  logs.reserve(tasks.seconds().size());
  for (const float time_s : tasks.seconds()) logs.push_back(std::log(std::max(shortest_task_s, time_s)));
  return logs;
}

/// Slow tasks are what must not be taken for a slow cluster, so the upper tail counts.
double dispersion_of(const std::vector<double>& logs) {
  constexpr double normal_95th_percentile = 1.645;
  const double upper_tail = (quantile(logs, 0.95) - median(logs)) / normal_95th_percentile;
  const double least =
      logs.size() < 4 ? ForecastTuning::least_dispersion_of_few : ForecastTuning::least_dispersion;
  return std::clamp(std::max(upper_tail, robust_deviation(logs)), least, ForecastTuning::most_dispersion);
}

TaskHabit habit_in_one_run(const Durations& tasks) {
  std::vector<double> logs = logs_of(tasks);
  const double skewed_above = std::log(skew_limit_s(tasks));
  std::erase_if(logs, [&](double log_time) { return log_time > skewed_above; });
  return {.dispersion = dispersion_of(logs)};
}

/// A regression of one night's log times on another's, which have as many tasks.
TaskHabit habit_in_two_runs(const Durations& tasks, const Durations& again) {
  const std::vector<double> first = logs_of(tasks);
  const std::vector<double> second = logs_of(again);
  const double first_centre = median(first);
  const double second_centre = median(second);
  const double skewed_above = std::log(skew_limit_s(tasks));
  struct Slope {
    double products = 0;
    double squares = 0;

    [[nodiscard]] double near(double prior) const {
      const double weight = ForecastTuning::likeness_prior_weight;
      return std::clamp((products + weight * prior) / (squares + weight), 0.0, 1.0);
    }
  };
  Slope usual;
  Slope skewed;
  for (size_t i = 0; i < first.size(); ++i) {
    Slope& slope = first[i] > skewed_above ? skewed : usual;
    slope.products += (first[i] - first_centre) * (second[i] - second_centre);
    slope.squares += squared(first[i] - first_centre);
  }
  TaskHabit habit{.likeness = usual.near(ForecastTuning::usual_likeness), .skew_likeness = skewed.near(1)};
  const ExpectedTasks expected{tasks, habit};
  std::vector<double> errors(second.size());
  for (int i = 0; i < count_of(errors); ++i)
    errors[i] = second[i] - std::log(std::max<double>(shortest_task_s, expected.time_s(i)));
  habit.dispersion = dispersion_of(errors);
  return habit;
}

/// The logarithm of a stage's work on one night over that on another.
struct Stray {
  double log_ratio;
  double work_s;
};

double stage_doubt_of(const std::vector<Stray>& strays) {
  double work_s = 0;
  double squared_work = 0;
  double common = 0;
  for (const Stray& stray : strays) {
    work_s += stray.work_s;
    squared_work += squared(stray.work_s);
    common += stray.work_s * stray.log_ratio;
  }
  if (work_s <= 0) return ForecastTuning::stage_doubt;
  double variance = 0;
  for (const Stray& stray : strays)
    variance += stray.work_s / work_s * squared(stray.log_ratio - common / work_s);
  const double stages = squared(work_s) / squared_work;  // As many of equal work would tell as much.
  const double prior = ForecastTuning::stage_doubt_prior_weight;
  return std::sqrt((stages * variance + prior * squared(ForecastTuning::stage_doubt)) / (stages - 1 + prior));
}

const Trace* latest_other_log(const Experience& experience) {
  for (const PastRun& run : experience.runs() | std::views::reverse) {
    if (run.trace && &run != experience.exemplar()) return run.trace.get();
  }
  return nullptr;
}

}  // namespace

TaskHabit Habits::of_stage(int stage, int tasks) const {
  if (stage < 0 || stage >= count_of(stages)) return {};
  return tasks == stages[stage].tasks ? stages[stage].as_divided : stages[stage].redivided;
}

Habits habits_of(const Experience& experience) {
  const Workload workload = workload_of(*experience.exemplar()->trace);
  Habits habits;
  habits.stages.reserve(workload.stages.size());
  for (const StageWork& stage : workload.stages) {
    const TaskHabit habit = habit_in_one_run(stage.tasks);
    habits.stages.push_back({stage.tasks.count(), habit, habit});
  }
  const Trace* other = latest_other_log(experience);
  if (other == nullptr) return habits;

  const std::vector<int> matches = match_stages(workload, *other);
  std::vector<Stray> strays;
  for (const StageWork& again : workload_of(*other).stages) {
    const int match = matches[again.source];
    if (match < 0) continue;
    const Durations& tasks = workload.stages[match].tasks;
    if (tasks.count() != again.tasks.count() || tasks.total_s() <= 0 || again.tasks.total_s() <= 0) continue;
    strays.push_back({std::log(again.tasks.total_s() / tasks.total_s()), tasks.total_s()});
    if (tasks.count() >= ForecastTuning::least_tasks_compared)
      habits.stages[match].as_divided = habit_in_two_runs(tasks, again.tasks);
  }
  habits.stage_doubt = std::min(ForecastTuning::most_stage_doubt, stage_doubt_of(strays));
  return habits;
}

ExpectedTasks::ExpectedTasks(const Durations& tasks, const TaskHabit& habit)
    : tasks_(tasks), habit_(habit), skewed_above_s_(skew_limit_s(tasks)) {
  std::ranges::copy_if(tasks.seconds(), std::back_inserter(skewed_s_),
                       [&](float time_s) { return time_s > skewed_above_s_; });
  std::ranges::sort(skewed_s_);
  const int usual = std::max(1, tasks.count() - count_of(skewed_s_));
  usual_s_ = std::max<double>(shortest_task_s, (tasks.total_s() - sum(skewed_s_)) / usual);
}

double ExpectedTasks::time_s(int order) const {
  if (order < 0 || order >= tasks_.count()) return usual_s_;
  const double own_s = tasks_.seconds()[order];
  return own_s > skewed_above_s_ ? usual_s_ * std::pow(own_s / usual_s_, habit_.skew_likeness)
                                 : std::lerp(usual_s_, own_s, habit_.likeness);
}

}  // namespace pacer
