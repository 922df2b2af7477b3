#include "control/deadline/remainder.h"

#include <algorithm>
#include <numeric>

#include "control/deadline/live_work.h"
#include "control/deadline/matching.h"
#include "control/deadline/tuning.h"
#include "core/statistics.h"

namespace pacer {
namespace {

constexpr int waves_kept_exact = 6;

/// The last waves decide the tail, and stay as they are. Before them, tasks are merged into ever smaller
/// lumps.
Durations coarsened(std::vector<float> tasks_s, int most_slots) {
  const size_t exact = size_t{waves_kept_exact} * most_slots;
  if (tasks_s.size() <= 2 * exact) return Durations{std::move(tasks_s)};
  std::vector<float> lumps_s;
  for (size_t at = 0; at < tasks_s.size();) {
    const size_t size = std::max<size_t>(1, (tasks_s.size() - at) / exact);
    lumps_s.push_back(std::accumulate(&tasks_s[at], &tasks_s[at] + size, 0.0F));
    at += size;
  }
  return Durations{std::move(lumps_s)};
}

/// By stage. Output is made again from its own inputs, and those from theirs.
std::vector<double> work_at_stake_s(const Workload& workload) {
  const size_t count = workload.stages.size();
  std::vector<double> behind_s(count);
  std::vector<bool> is_read(count);
  double earlier_s = 0;
  for (size_t index = 0; index < count; ++index) {
    for (const int input : workload.stages[index].inputs) {
      behind_s[index] += workload.stages[input].work_s() + behind_s[input];
      is_read[input] = true;
    }
    behind_s[index] = std::min(behind_s[index], earlier_s);
    earlier_s += workload.stages[index].work_s();
  }
  for (size_t index = 0; index < count; ++index)
    behind_s[index] += is_read[index] ? workload.stages[index].work_s() / 2 : 0;
  return behind_s;
}

class RemainderBuilder {
 public:
  RemainderBuilder(const Expectation& expectation, const LiveJob& job, int most_slots)
      : expectation_(expectation),
        expected_(expectation.workload),
        live_(job.trace),
        now_s_(job.now_s),
        most_slots_(most_slots),
        matches_(match_stages(expected_, live_)),
        at_stake_s_(work_at_stake_s(expected_)),
        of_live_(live_.stages.size(), -1),
        of_expected_(expected_.stages.size(), -1) {
    const Trace& live = job.trace;
    result_.pace = measure_pace(expectation, job, matches_);
    result_.warm_stage.assign(live.executors.size(), -1);
    result_.shuffle_held_s.assign(live.executors.size(), 0);
    result_.workload.cold_start_s = expected_.cold_start_s;
    const bool any_shown = std::ranges::count(live.stages, false, &Stage::skipped) >= 2;
    result_.knows_the_stages =
        !expected_.stages.empty() &&
        (!any_shown || std::ranges::any_of(matches_, [](int match) { return match >= 0; }));
    for (const Stage& stage : live.stages) {
      last_end_s_ = std::max(last_end_s_, stage.completed_s.value_or(0));
      for (const Task& task : stage.tasks) done_s_ += task.duration_s;
      for (const RunningTask& task : stage.running) done_s_ += now_s_ - task.start_s;
    }
  }

  Remainder build() && {
    find_needed_output();
    for (int index = 0; index < count_of(live_.stages); ++index) add_live(index);
    if (result_.knows_the_stages)
      add_expected();
    else
      add_guess();
    add_crowding();
    result_.work_s = done_s_ + left_s();
    result_.progress = done_s_ > 0 ? done_s_ / result_.work_s : 0;
    return std::move(result_);
  }

 private:
  std::vector<StageWork>& stages() { return result_.workload.stages; }

  [[nodiscard]] double left_s() const {
    double total_s = 0;
    for (const StageWork& stage : result_.workload.stages) total_s += stage.work_s();
    for (const Underway& task : result_.underway) total_s += task.left_s;
    return total_s;
  }

  /// `match` is the expected stage that it is, or -1, and `tasks` all that it has tonight.
  void add(StageWork work, int match, int tasks, double doubt) {
    result_.frailties.push_back({.doubt = doubt,
                                 .dispersion = expectation_.habits.of_stage(match, tasks).dispersion,
                                 .at_stake_s = match < 0 ? 0 : at_stake_s_[match] * result_.pace.input,
                                 .reads_shuffle = match < 0 || !expected_.stages[match].inputs.empty()});
    stages().push_back(std::move(work));
  }

  /// What the last growth showed holds for every size, measured from the present one.
  void add_crowding() {
    if (result_.pace.crowding <= 0) return;
    const int slots = slots_at(live_, now_s_);
    for (StageWork& stage : stages()) {
      Stretch& stretch = stage.stretch;
      stage.scale *= stretch.factor(slots, 0) / stretch.cache_factor(0);
      stretch.recorded_running = std::max(1, std::min(slots, stretch.width));
      stretch.contention = std::min(1.0, stretch.contention + result_.pace.crowding);
    }
  }

  void find_needed_output() {
    output_needed_.assign(live_.stages.size(), false);
    live_of_expected_.assign(expected_.stages.size(), -1);
    for (int index = 0; index < count_of(live_.stages); ++index) {
      const Stage& stage = live_.stages[index];
      if (matches_[index] >= 0) live_of_expected_[matches_[index]] = index;
      if (stage.skipped || stage.completed_s) continue;
      for (const int parent : stage.parents) output_needed_[parent] = true;
    }
    for (size_t index = 0; index < expected_.stages.size(); ++index) {
      if (live_of_expected_[index] >= 0 && live_.stages[live_of_expected_[index]].completed_s) continue;
      for (const int input : expected_.stages[index].inputs) {
        if (live_of_expected_[input] >= 0) output_needed_[live_of_expected_[input]] = true;
      }
    }
  }

  /// Tasks that need not run again: those whose executor was lost took their output with them.
  int tasks_done(int index) {
    const Stage& stage = live_.stages[index];
    if (!output_needed_[index])
      return stage.completed_s ? stage.task_count : count_of(stage.tasks) + stage.unlogged_tasks;
    int done = stage.unlogged_tasks;
    for (const Task& task : stage.tasks) {
      if (live_.executors[task.executor].lost) continue;
      ++done;
      result_.shuffle_held_s[task.executor] += task.duration_s;
    }
    const bool any_lost = done < count_of(stage.tasks) + stage.unlogged_tasks;
    return stage.completed_s && !any_lost ? stage.task_count : done;
  }

  void add_live(int index) {
    const Stage& stage = live_.stages[index];
    if (stage.skipped) return;
    const int launched = tasks_done(index) + count_of(stage.running);
    if (launched >= stage.task_count && stage.running.empty()) return;
    StageWork work = result_.pace.stages[index];
    const std::vector<float>& all_s = work.tasks.seconds();
    work.tasks = coarsened({all_s.begin() + std::min(launched, count_of(all_s)), all_s.end()}, most_slots_);
    const double slowdown =
        stage.submitted_s || matches_[index] < 0 ? result_.pace.stage_slowdown[index] : later_slowdown();
    work.scale *= slowdown;
    work.warmup_s *= std::min(slowdown, ForecastTuning::plausible_slowdown);
    work.slow_start = 1;
    work.inputs.clear();
    work.after.clear();
    for (const int parent : stage.parents) {
      if (of_live_[parent] >= 0) work.after.push_back(of_live_[parent]);
    }
    if (stage.submitted_s) work.gap_s = 0;
    const int position = count_of(stages());
    of_live_[index] = position;
    if (matches_[index] >= 0)
      of_expected_[matches_[index]] = position;
    else
      unknown_.push_back(position);
    for (const Task& task : stage.tasks) result_.warm_stage[task.executor] = position;
    for (size_t i = 0; i < stage.running.size(); ++i)
      result_.underway.push_back({position, stage.running[i].executor, result_.pace.left_s[index][i]});
    add(std::move(work), matches_[index], stage.task_count,
        std::min(result_.pace.stage_doubt[index], expectation_.habits.stage_doubt));
  }

  [[nodiscard]] double later_slowdown() const {
    const double slowdown = result_.pace.slowdown;
    return slowdown <= ForecastTuning::plausible_slowdown
               ? slowdown
               : std::sqrt(slowdown * ForecastTuning::plausible_slowdown);
  }

  /// Expected stages that the job has gone past without running them.
  [[nodiscard]] std::vector<bool> passed_over() const {
    std::vector<bool> passed(expected_.stages.size());
    for (int index = count_of(passed) - 1; index >= 0; --index) {
      const int live = live_of_expected_[index];
      if (!passed[index] && (live < 0 || !live_.stages[live].submitted_s)) continue;
      for (const int earlier : expected_.stages[index].after) passed[earlier] = true;
    }
    return passed;
  }

  void add_expected() {
    const std::vector<bool> passed = passed_over();
    const Workload scaled = workload_tonight(expected_, live_, matches_, result_.pace.input);
    const double idle_s = stages().empty() ? now_s_ - last_end_s_ : 0;
    for (int index = 0; index < count_of(passed); ++index) {
      if (passed[index] || live_of_expected_[index] >= 0) continue;
      StageWork work = scaled.stages[index];
      work.tasks = coarsened(work.tasks.seconds(), most_slots_);
      work.scale *= later_slowdown();
      work.warmup_s *= std::min(later_slowdown(), ForecastTuning::plausible_slowdown);
      work.inputs.clear();
      work.after = unknown_;
      for (const int earlier : expected_.stages[index].after) {
        if (of_expected_[earlier] >= 0) work.after.push_back(of_expected_[earlier]);
      }
      if (work.after.empty())
        work.gap_s =
            std::max(ForecastTuning::least_wait_left * work.gap_s, work.gap_s - (now_s_ - last_end_s_));
      if (work.after.size() != 1) work.slow_start = 1;
      of_expected_[index] = count_of(stages());
      add(std::move(work), index, scaled.stages[index].tasks.count(), expectation_.habits.stage_doubt);
    }
    result_.outruns_its_history = !unknown_.empty() && count_of(unknown_) == count_of(stages());
    result_.workload.tail_s = stages().empty() ? std::max(ForecastTuning::least_wait_left * expected_.tail_s,
                                                          expected_.tail_s - idle_s)
                                               : expected_.tail_s;
  }

  /// What the history's total leaves over, or a reserve, as one more stage that divides freely.
  void add_guess() {
    const double in_sight_s = done_s_ + left_s();
    const double discount = expectation_.work_s > 0 ? ForecastTuning::unseen_discount_with_history : 1;
    const double hidden_s =
        std::max(expectation_.work_s - in_sight_s, discount * ForecastTuning::unseen_share * in_sight_s);
    StageWork rest{.name = "the stages to come", .after = unknown_};
    const int count = waves_kept_exact * most_slots_;
    rest.tasks = Durations{std::vector<float>(count, static_cast<float>(hidden_s / count))};
    add(std::move(rest), -1, count, 0);
    result_.workload.tail_s =
        expectation_.serial_s * (done_s_ > 0 ? 1 - done_s_ / (in_sight_s + hidden_s) : 1);
  }

  const Expectation& expectation_;
  const Workload& expected_;
  const Trace& live_;
  double now_s_;
  int most_slots_;
  std::vector<int> matches_;
  std::vector<double> at_stake_s_;  ///< By expected stage.
  std::vector<int> of_live_;        ///< Positions in the remainder, or -1.
  std::vector<int> of_expected_;    ///< Likewise.
  std::vector<int> live_of_expected_;
  std::vector<int> unknown_;  ///< The positions of live stages that match none.
  std::vector<bool> output_needed_;
  double last_end_s_ = 0;
  double done_s_ = 0;
  Remainder result_;
};

}  // namespace

Remainder remainder_of(const Expectation& expectation, const LiveJob& job, int most_slots) {
  return RemainderBuilder{expectation, job, most_slots}.build();
}

}  // namespace pacer
