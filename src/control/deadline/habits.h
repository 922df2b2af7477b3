#pragma once

#include <vector>

#include "control/deadline/tuning.h"
#include "predict/experience.h"
#include "sim/workload.h"

namespace pacer {

/// How closely a stage's tasks repeat their times from night to night.
struct TaskHabit {
  /// The standard deviation of a task's log time around what is expected of it.
  double dispersion = ForecastTuning::unknown_dispersion;
  /// The share of a task's difference from the others that comes again.
  double likeness = ForecastTuning::usual_likeness;
  /// Likewise, for a task that was many times longer than the others.
  double skew_likeness = 1;
};

struct StageHabits {
  int tasks = 0;
  TaskHabit as_divided;  ///< While it has that many tasks.
  TaskHabit redivided;   ///< With another count, a task's place says less about it.
};

struct Habits {
  std::vector<StageHabits> stages;  ///< Of the replayed log.
  /// How far one stage strays from its history for reasons of its own, as a deviation of log time.
  double stage_doubt = ForecastTuning::stage_doubt;

  /// Those of a stage with no history, for -1.
  [[nodiscard]] TaskHabit of_stage(int stage, int tasks) const;
};

/// From the log that is replayed and the latest other one, if there is one. Requires a log.
[[nodiscard]] Habits habits_of(const Experience& experience);

/// What to expect of each task of a stage, before its scale.
class ExpectedTasks {
 public:
  ExpectedTasks(const Durations& tasks, const TaskHabit& habit);

  /// `order` is the task's place in its stage; any number will do.
  [[nodiscard]] double time_s(int order) const;

  /// Those that are many times longer than the others, shortest first.
  [[nodiscard]] const std::vector<float>& skewed_s() const { return skewed_s_; }

  /// A task that lasts longer is one of those.
  [[nodiscard]] double skewed_above_s() const { return skewed_above_s_; }

 private:
  Durations tasks_;
  TaskHabit habit_;
  double skewed_above_s_;
  std::vector<float> skewed_s_;
  double usual_s_ = 0;  ///< The mean of the tasks that are not skewed.
};

}  // namespace pacer
