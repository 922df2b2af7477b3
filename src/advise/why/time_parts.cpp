#include "advise/why/time_parts.h"

#include <fmt/core.h>

#include <array>
#include <map>

#include "advise/why/stage_change.h"
#include "control/deadline/matching.h"
#include "core/run_digest.h"
#include "core/statistics.h"
#include "core/text.h"
#include "sim/profile.h"
#include "sim/simulator.h"

namespace pacer {
namespace {

struct CauseWords {
  const char* name;
  const char* more;
  const char* less;
};

constexpr std::array<CauseWords, 11> cause_words = {
    {{"input", "more input", "less input"},
     {"slower_tasks", "slower tasks", "faster tasks"},
     {"skew", "skew", "less skew"},
     {"lost_executors", "lost executors", "fewer lost executors"},
     {"waiting", "waiting for machines", "less waiting for machines"},
     {"driver", "the driver", "less time in the driver"},
     {"new_stage", "new stages", "stages that it no longer has"},
     {"partitions", "other numbers of tasks", "other numbers of tasks"},
     {"failed_attempts", "failed attempts", "fewer failed attempts"},
     {"size", "fewer executors", "more executors"},
     {"other", "what the logs do not show", "what the logs do not show"}}};

double last_task_end_s(const Stage& stage, double until_s = INFINITY) {
  double last_s = 0;
  for (const Task& task : stage.tasks)
    last_s = task.end_s() <= until_s ? std::max(last_s, task.end_s()) : last_s;
  return last_s;
}

/// Its tasks take their recorded time on any cluster.
Workload bare_workload_of(const Trace& trace) {
  Workload workload = workload_of(trace);
  for (StageWork& stage : workload.stages) {
    stage.stretch = {};
    // While lost output was computed again, the driver was not at fault.
    const double submitted_s = trace.stages[stage.source].submitted_s.value_or(0);
    for (const int input : stage.inputs)
      stage.gap_s =
          std::min(stage.gap_s,
                   submitted_s - last_task_end_s(trace.stages[workload.stages[input].source], submitted_s));
    stage.gap_s = std::max(0.0, stage.gap_s);
  }
  return workload;
}

/// The executors that ran tasks, oldest first. Those that went after the last task count as having stayed.
std::vector<Executor> executors_of(const Trace& trace) {
  double last_s = 0;
  for (const Stage& stage : trace.stages) last_s = std::max(last_s, last_task_end_s(stage));
  std::vector<Executor> executors = trace.executors;
  std::erase_if(executors, [](const Executor& executor) { return executor.slots == 0; });
  for (Executor& executor : executors) {
    if (executor.removed_s >= last_s) executor.removed_s.reset();
    executor.lost = executor.lost && executor.removed_s;
  }
  std::ranges::stable_sort(executors, {}, &Executor::added_s);
  return executors;
}

/// Nor did those come that took their places.
std::vector<Executor> without_losses(const std::vector<Executor>& executors) {
  std::vector<double> losses_s;
  for (const Executor& executor : executors) {
    if (executor.lost) losses_s.push_back(executor.removed_s.value_or(0));
  }
  std::ranges::sort(losses_s);
  std::vector<Executor> kept;
  auto unreplaced = losses_s.begin();
  for (Executor executor : executors) {
    if (unreplaced != losses_s.end() && *unreplaced <= executor.added_s) {
      ++unreplaced;
      continue;
    }
    if (std::exchange(executor.lost, false)) executor.removed_s.reset();
    kept.push_back(std::move(executor));
  }
  return kept;
}

double replay_on(const Workload& workload, const std::vector<Executor>& executors) {
  Simulator simulator{workload};
  std::vector<std::pair<double, int>> departures;
  for (const Executor& executor : executors) {
    const int node = simulator.add_node({.slots = executor.slots,
                                         .reduce_slots = executor.reduce_slots,
                                         .ready_s = std::max(0.0, executor.added_s)});
    if (executor.removed_s) departures.emplace_back(*executor.removed_s, node);
  }
  std::ranges::sort(departures);
  // A replay may need a little longer than the run did, so one executor stays.
  if (!departures.empty() && departures.size() == executors.size()) departures.pop_back();
  for (const auto& [at_s, node] : departures) {
    simulator.run_until(at_s);
    executors[node].lost ? simulator.kill(node) : simulator.drain(node);
  }
  return simulator.finish();
}

/// Those that it had on average, if their number changed.
int slots_of_run(const Trace& trace, const Shape& shape) {
  double slot_s = 0;
  for (const Executor& executor : trace.executors) slot_s += executor.slots * held_s(executor, trace);
  return shape.resized ? std::max(1, static_cast<int>(std::lround(slot_s / std::max(1e-3, trace.end_s))))
                       : shape.slots;
}

struct Side {
  explicit Side(const TimedRun& timed)
      : run(timed),
        workload(bare_workload_of(timed.trace)),
        times(task_times_of(timed.trace, workload)),
        executors(executors_of(timed.trace)) {}

  const TimedRun& run;
  Workload workload;
  std::vector<TaskTimes> times;
  std::vector<Executor> executors;
};

class Comparison {
 public:
  Comparison(const TimedRun& usual, const TimedRun& run)
      : usual_(usual),
        now_(run),
        matches_(match_stages(usual_.workload, run.trace)),
        capacity_{slots_of_run(usual.trace, usual_.workload.shape)},
        last_s_(usual.trace.end_s) {}

  std::vector<TimePart> parts() && {
    leave_the_usual_cluster();
    take_the_new_stages();
    take_the_new_tasks();
    take_the_new_driver();
    enter_the_new_cluster();
    parts_[Cause::Waiting].time_s += now_.run.before_s - usual_.run.before_s;
    parts_[Cause::Driver].time_s += now_.run.after_s - usual_.run.after_s;
    add_evidence();

    std::vector<TimePart> all;
    all.reserve(parts_.size());
    for (auto& [cause, part] : parts_) all.push_back({cause, part.time_s, std::move(part.evidence)});
    std::ranges::stable_sort(all, std::greater{}, &TimePart::time_s);
    return all;
  }

 private:
  void step(Cause cause, double time_s) { parts_[cause].time_s += time_s - std::exchange(last_s_, time_s); }
  void step(Cause cause) { step(cause, replay_s(blend_, capacity_)); }

  /// Calls `change` with each stage that both runs have, and its indexes in the usual run and in this one.
  template <class Change>
  void change_common_stages(Cause cause, const Change& change) {
    double most_s = 0;
    for (int index = 0; index < count_of(blend_.stages); ++index) {
      StageWork& stage = blend_.stages[index];
      if (matches_[stage.source] < 0) continue;
      const double before_s = stage.work_s() + stage.gap_s;
      change(stage, matches_[stage.source], index);
      const double added_s = stage.work_s() + stage.gap_s - before_s;
      if (added_s > most_s) std::tie(most_s, worst_[cause]) = std::pair{added_s, index};
    }
    step(cause);
  }

  void leave_the_usual_cluster() {
    step(Cause::Other, replay_on(usual_.workload, usual_.executors));
    step(Cause::LostExecutors, replay_on(usual_.workload, without_losses(usual_.executors)));
    blend_ = usual_.workload;
    step(Cause::Size);
    for (int index = 0; index < count_of(blend_.stages); ++index)
      blend_.stages[index].tasks = with_own_skew(usual_.times[index]);
    step(Cause::FailedAttempts);
  }

  void take_the_new_stages() {
    const Workload usual = std::exchange(blend_, now_.workload);
    blend_.tail_s = usual.tail_s;
    blend_.joins_s = usual.joins_s;
    blend_.shape = usual.shape;
    size_t common = 0;
    double most_s = 0;
    for (int index = 0; index < count_of(blend_.stages); ++index) {
      StageWork& stage = blend_.stages[index];
      if (const int match = matches_[stage.source]; match >= 0) {
        const StageWork& was = usual.stages[match];
        std::tie(stage.tasks, stage.gap_s, stage.warmup_s) = std::tie(was.tasks, was.gap_s, was.warmup_s);
        std::tie(stage.shuffle_s, stage.first_shuffle_s) = std::tie(was.shuffle_s, was.first_shuffle_s);
        ++common;
      } else if (stage.work_s() >= most_s) {
        std::tie(most_s, worst_[Cause::NewStage]) = std::pair{stage.work_s(), index};
      }
    }
    step(common == usual.stages.size() && common == blend_.stages.size() ? Cause::Other : Cause::NewStage);
  }

  void take_the_new_tasks() {
    const std::optional<double> job_ratio = now_.run.input_mb && usual_.run.input_mb
                                                ? std::optional{*now_.run.input_mb / *usual_.run.input_mb}
                                                : std::nullopt;
    change_common_stages(Cause::Input, [&](StageWork& stage, int was, int is) {
      const double ratio = input_ratio(usual_.times[was], now_.times[is], job_ratio);
      const int before = stage.tasks.count();
      const int after = now_.workload.stages[is].tasks.count();
      stage.scale = ratio;
      repartition(stage, std::clamp(static_cast<int>(std::lround(std::min(1e9, before * ratio))),
                                    std::min(before, after), std::max(before, after)));
    });
    change_common_stages(Cause::Partitions, [&](StageWork& stage, int /*was*/, int is) {
      repartition(stage, now_.workload.stages[is].tasks.count());
    });
    change_common_stages(Cause::SlowerTasks, [&](StageWork& stage, int was, int is) {
      const double gap_s = stage.gap_s;
      stage = now_.workload.stages[is];
      stage.gap_s = gap_s;
      stage.tasks = with_usual_skew(usual_.times[was], now_.times[is]);
    });
    change_common_stages(Cause::Skew, [&](StageWork& stage, int /*was*/, int is) {
      stage.tasks = with_own_skew(now_.times[is]);
    });
    change_common_stages(Cause::FailedAttempts, [&](StageWork& stage, int /*was*/, int is) {
      stage.tasks = now_.workload.stages[is].tasks;
    });
  }

  void take_the_new_driver() {
    // A driver may hold its first stage back until it has executors.
    const double later_s = now_.workload.join_s(0, 1) - usual_.workload.join_s(0, 1);
    blend_.tail_s = now_.workload.tail_s;
    change_common_stages(Cause::Driver, [&](StageWork& stage, int /*was*/, int is) {
      const double added_s = now_.workload.stages[is].gap_s - stage.gap_s;
      stage.gap_s +=
          added_s -
          (stage.after.empty() ? std::clamp(added_s, std::min(0.0, later_s), std::max(0.0, later_s)) : 0);
    });
    blend_ = now_.workload;
    blend_.shape = usual_.workload.shape;
    step(Cause::Waiting);
  }

  void enter_the_new_cluster() {
    step(Cause::Size, replay_on(now_.workload, without_losses(now_.executors)));
    step(Cause::LostExecutors, replay_on(now_.workload, now_.executors));
    // Spark takes time to notice a loss, and the simulator does not.
    const bool has_losses = std::ranges::any_of(now_.executors, &Executor::lost);
    step(has_losses ? Cause::LostExecutors : Cause::Other, now_.run.trace.end_s);
  }

  [[nodiscard]] std::string worst_stage(Cause cause, const std::string& opening) const {
    if (!worst_.contains(cause) || parts_.at(cause).time_s <= 0) return "";
    const Stage& stage = now_.run.trace.stages[now_.workload.stages[worst_.at(cause)].source];
    return fmt::format("{} stage {}{}", opening, stage.id, place_of(stage));
  }

  void add_evidence() {
    for (const Cause cause :
         {Cause::Input, Cause::SlowerTasks, Cause::Skew, Cause::FailedAttempts, Cause::NewStage})
      parts_[cause].evidence = worst_stage(cause, "most in");
    if (now_.workload.tail_s - usual_.workload.tail_s + now_.run.after_s - usual_.run.after_s >
        parts_[Cause::Driver].time_s / 2)
      parts_[Cause::Driver].evidence = parts_[Cause::Driver].time_s > 0 ? "most after the last stage" : "";
    else
      parts_[Cause::Driver].evidence = worst_stage(Cause::Driver, "most before");
    if (now_.run.input_mb && usual_.run.input_mb && now_.run.input_mb != usual_.run.input_mb)
      parts_[Cause::Input].evidence =
          fmt::format("{} against {}", format_size(*now_.run.input_mb), format_size(*usual_.run.input_mb));
    if (const auto lost = std::ranges::count_if(now_.executors, &Executor::lost); lost > 0) {
      const bool lacked_memory = memory_fault_of(now_.run.trace) != MemoryFault::None;
      parts_[Cause::LostExecutors].evidence =
          fmt::format("{} lost{}", lost, lacked_memory ? ", for lack of memory" : "");
    }
    const auto first_s = [](const Side& side) {
      return format_duration(Seconds{side.run.before_s + side.workload.join_s(0, 1)});
    };
    parts_[Cause::Waiting].evidence =
        fmt::format("half of its executors were there after {}, against {}", first_s(now_), first_s(usual_));
    if (const int slots = slots_of_run(now_.run.trace, now_.workload.shape); slots != capacity_.slots)
      parts_[Cause::Size].evidence = fmt::format("{} against {}", counted(slots, "slot"), capacity_.slots);
  }

  const Side usual_;
  const Side now_;
  const std::vector<int> matches_;  ///< By the stages of this run's trace.
  const Capacity capacity_;
  Workload blend_;
  double last_s_;
  std::map<Cause, TimePart> parts_;
  std::map<Cause, int> worst_;  ///< Indexes into this run's workload.
};

}  // namespace

std::string name_of(Cause cause) { return cause_words.at(static_cast<size_t>(cause)).name; }

std::string TimePart::in_words() const {
  const CauseWords& words = cause_words.at(static_cast<size_t>(cause));
  return time_s >= 0 ? words.more : words.less;
}

std::vector<TimePart> time_parts(const TimedRun& usual, const TimedRun& run) {
  return Comparison{usual, run}.parts();
}

}  // namespace pacer
