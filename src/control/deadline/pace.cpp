#include "control/deadline/pace.h"

#include "control/deadline/live_work.h"
#include "control/deadline/node_speeds.h"
#include "control/deadline/tuning.h"
#include "core/statistics.h"

namespace pacer {
namespace {

constexpr int most_pace_rounds = 30;
constexpr int rounds_that_judge_nodes = 3;
constexpr double settled_within = 0.003;

/// The mean of a log-normal task time, given that it has already lasted `taken_s`. The further a task is
/// overdue, the likelier it is skewed, and the longer it is expected to go on.
double expected_final_s(double typical_s, double dispersion, double taken_s) {
  const double z = std::log(std::max(taken_s, 1e-6) / typical_s) / dispersion + dispersion / 2;
  if (z > ForecastTuning::overdue_deviations) {
    const double overrun = dispersion / 3 + ForecastTuning::overrun_per_lateness * (taken_s / typical_s - 1);
    return taken_s * (1 + std::min(ForecastTuning::most_overrun, overrun));
  }
  return typical_s * upper_tail(z - dispersion) / upper_tail(z);
}

/// A weighted sum of the logarithms of a stage's tasks' slowdowns.
struct StageEvidence {
  double weighted = 0;
  double weight = 0;
};

/// The pace as the readings of one stretch of time show it.
struct Estimation {
  Pace pace;
  double noise = INFINITY;  ///< The standard error that the tasks' own scatter leaves in its logarithm.
};

class Estimator {
 public:
  Estimator(const Expectation& expectation, const LiveJob& job, const std::vector<int>& matches,
            const std::vector<StageWork>& stages, const std::vector<Reading>& readings)
      : job_(job),
        matches_(matches),
        readings_(readings),
        prior_doubt_(std::hypot(std::min(expectation.doubt, ForecastTuning::most_shared_doubt),
                                ForecastTuning::drift)) {
    const int slots = slots_at(job.trace, job.now_s);
    for (const StageWork& work : stages) {
      // Contention is the least certain part of a stage's time, and says nothing of other stages.
      const double crowding =
          std::log(std::max(1, std::min(slots, work.stretch.width)) / work.stretch.recorded_running);
      own_variance_.push_back(squared(expectation.habits.stage_doubt) +
                              squared(work.stretch.contention * crowding / 2));
      task_s_.push_back(work.scale * work.tasks.mean_s());
    }
  }

  /// From the tasks of the last `share` of the memory, starting at `pace`.
  [[nodiscard]] Estimation over(double share, Pace pace, bool judges_nodes) const {
    std::vector<double> weights;
    weights.reserve(readings_.size());
    for (const Reading& reading : readings_) weights.push_back(weight_of(reading, share));
    discount_warmups(weights);
    Estimation estimation{std::move(pace)};
    // Each round moves the pace by a bounded step, so a large change takes several.
    for (int round = 0; round < most_pace_rounds; ++round) {
      const double before = estimation.pace.slowdown;
      refine(estimation, weights);
      if (judges_nodes && round < rounds_that_judge_nodes) {
        estimation.pace.executor_slowdown =
            executor_slowdowns(readings_, estimation.pace.stage_slowdown, count_of(job_.trace.executors));
      } else if (std::abs(estimation.pace.slowdown / before - 1) < settled_within) {
        break;
      }
    }
    return estimation;
  }

  [[nodiscard]] std::vector<std::vector<double>> left_s(const Pace& pace) const {
    std::vector<std::vector<double>> left(own_variance_.size());
    for (const Reading& reading : readings_) {
      if (!reading.running) continue;
      const double final_s = expected_final_s(typical_s(reading, pace), reading.dispersion, reading.taken_s);
      left[reading.stage].push_back(std::max(0.0, final_s - reading.taken_s));
    }
    return left;
  }

 private:
  [[nodiscard]] static double typical_s(const Reading& reading, const Pace& pace) {
    return reading.typical_s(pace.stage_slowdown[reading.stage] * pace.executor_slowdown[reading.executor]);
  }

  /// Its precision, falling to nothing with its age.
  [[nodiscard]] double weight_of(const Reading& reading, double share) const {
    if (matches_[reading.stage] < 0) return 0;
    const double memory_s = std::max(share * job_.memory_s, std::sqrt(share) * task_s_[reading.stage] *
                                                                ForecastTuning::least_memory_in_tasks);
    double recency = std::exp(-squared((job_.now_s - reading.end_s()) / memory_s) / 2);
    if (reading.is_among_last) recency = std::max(recency, share * ForecastTuning::least_recency);
    return recency < 1e-4 ? 0 : recency / squared(reading.dispersion);
  }

  /// A stage's first tasks all err with its warm-up, so however many they are, they tell no more than that
  /// error allows.
  void discount_warmups(std::vector<double>& weights) const {
    std::vector<double> shared(own_variance_.size());
    for (size_t i = 0; i < readings_.size(); ++i)
      shared[readings_[i].stage] += weights[i] * squared(readings_[i].warmup_doubt);
    for (size_t i = 0; i < readings_.size(); ++i) {
      if (readings_[i].warmup_doubt > 0) weights[i] /= 1 + shared[readings_[i].stage];
    }
  }

  /// Running tasks are completed at the pace so far.
  [[nodiscard]] std::vector<StageEvidence> evidence_at(const Pace& pace,
                                                       const std::vector<double>& weights) const {
    std::vector<StageEvidence> by_stage(own_variance_.size());
    for (size_t i = 0; i < readings_.size(); ++i) {
      double weight = weights[i];
      if (weight == 0) continue;
      const Reading& reading = readings_[i];
      const double usual_s = typical_s(reading, pace);
      double final_s = reading.taken_s;
      if (reading.running) {
        final_s = expected_final_s(usual_s, reading.dispersion, reading.taken_s);
        weight *= 1 - upper_tail(std::log(std::max(1e-6, reading.taken_s) / usual_s) / reading.dispersion);
      }
      const double limit = ForecastTuning::most_pull * reading.dispersion;
      by_stage[reading.stage].weighted +=
          weight * std::clamp(final_s / usual_s - 1, -std::min(0.5, limit), limit);
      by_stage[reading.stage].weight += weight;
    }
    for (size_t stage = 0; stage < by_stage.size(); ++stage)
      by_stage[stage].weighted += by_stage[stage].weight * std::log(pace.stage_slowdown[stage]);
    return by_stage;
  }

  /// One round of expectation and maximisation.
  void refine(Estimation& estimation, const std::vector<double>& weights) const {
    Pace& pace = estimation.pace;
    const std::vector<StageEvidence> by_stage = evidence_at(pace, weights);
    double total = 0;
    double all_weight = 0;
    double precision =
        1 / squared(std::max(prior_doubt_, std::log(pace.slowdown) / ForecastTuning::surprise));
    for (size_t stage = 0; stage < by_stage.size(); ++stage) {
      const auto [weighted, weight] = by_stage[stage];
      if (weight <= 0) continue;
      const double credit = 1 / (1 / weight + own_variance_[stage]);
      total += credit * weighted / weight;
      precision += credit;
      all_weight += weight;
    }
    const double cluster = std::max(total / precision, std::log(ForecastTuning::plausible_speedup));
    pace.slowdown = std::exp(cluster);
    pace.doubt = 1 / std::sqrt(precision);
    estimation.noise = 1 / std::sqrt(all_weight);
    for (size_t stage = 0; stage < by_stage.size(); ++stage) {
      const auto [weighted, weight] = by_stage[stage];
      const double own_precision = weight + 1 / own_variance_[stage];
      pace.stage_slowdown[stage] =
          matches_[stage] < 0 ? 1 : std::exp((weighted + cluster / own_variance_[stage]) / own_precision);
      pace.stage_doubt[stage] = 1 / std::sqrt(own_precision);
    }
  }

  const LiveJob& job_;
  const std::vector<int>& matches_;
  const std::vector<Reading>& readings_;
  double prior_doubt_;
  std::vector<double> own_variance_;  ///< By stage.
  std::vector<double> task_s_;        ///< Likewise.
};

/// A long memory rides out noise, but the many tasks before a sharp change would outvote the few after it.
/// So a shorter one overrules it when the two are further apart than noise or a starting node explains.
Pace latest_pace(const Estimator& estimator, Pace prior, bool is_beside_a_start) {
  const Estimation steady = estimator.over(1, std::move(prior), true);
  Estimation believed = steady;
  for (const double share : ForecastTuning::shorter_memories) {
    Estimation latest = estimator.over(share, believed.pace, false);
    const double change = std::log(latest.pace.slowdown / steady.pace.slowdown);
    const double least = is_beside_a_start && change > 0 ? ForecastTuning::least_change_beside_a_start
                                                         : ForecastTuning::least_change;
    const double further = std::abs(std::log(latest.pace.slowdown / believed.pace.slowdown));
    if (std::abs(change) > std::max(least, ForecastTuning::change_significance * latest.noise) &&
        further > latest.noise)
      believed = std::move(latest);
  }
  return std::move(believed.pace);
}

}  // namespace

Pace measure_pace(const Expectation& expectation, const LiveJob& job, const std::vector<int>& matches) {
  const Trace& live = job.trace;
  const double input = input_ratio(expectation, live, matches);
  std::vector<StageWork> stages = expected_stages(expectation.workload, live, matches, input, job.now_s);
  const std::vector<Reading> readings = readings_of(expectation, job, stages, matches);
  const Estimator estimator{expectation, job, matches, stages, readings};
  const bool is_beside_a_start = std::ranges::any_of(
      readings, [](const Reading& reading) { return reading.running && reading.is_beside_a_start; });
  Pace pace = latest_pace(estimator,
                          {.input = input,
                           .stage_slowdown = std::vector<double>(live.stages.size(), 1),
                           .stage_doubt = std::vector<double>(live.stages.size()),
                           .executor_slowdown = std::vector<double>(live.executors.size(), 1)},
                          is_beside_a_start);
  pace.left_s = estimator.left_s(pace);
  pace.crowding = crowding_since_growth(readings, job);
  pace.stages = std::move(stages);
  return pace;
}

}  // namespace pacer
