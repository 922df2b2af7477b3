#include "control/deadline/risk.h"

#include <algorithm>
#include <cmath>

#include "core/statistics.h"

namespace pacer {
namespace {

/// Each moment has this share of the time left that the one before had: the last ones matter most.
constexpr double moment_step = 0.75;
constexpr int most_moments = 20;
constexpr double tiny_s = 1e-3;

double normal_above(double room_s, double deviation_s) {
  return upper_tail(room_s / std::max(deviation_s, tiny_s));
}

/// That a surprise of this mean size stretches `exposed_s` by more than `room_s`.
double surprise_above(double room_s, double exposed_s, double size) {
  return room_s <= 0 ? 1 : std::pow(1 + room_s / std::max(exposed_s, tiny_s), -1 / size);
}

double exponential_above(double room_s, double mean_s) {
  return std::exp(-std::max(0.0, room_s) / std::max(mean_s, tiny_s));
}

/// The phase that is under way with so much left.
int phase_at(const auto& later, double left_s) {
  const auto found =
      std::ranges::partition_point(later, [&](const auto& after) { return after.time_s >= left_s; });
  return std::min(count_of(later) - 1, static_cast<int>(found - later.begin()));
}

}  // namespace

Risk::Risk(const Schedule& schedule, const Timetable& timetable, const Threats& threats, const RunSpec& spec)
    : schedule_(schedule),
      timetable_(timetable),
      threats_(threats),
      spec_(spec),
      later_(schedule.sizes.size()) {
  for (int index = count_of(later_) - 1; index > 0; --index) {
    const Phase& phase = timetable.phases[index];
    const Later& after = later_[index];
    const double time_s = schedule.phase_s[index];
    later_[index - 1] = {.time_s = after.time_s + time_s,
                         .quickest_s = after.quickest_s + std::min(time_s, timetable.quickest_s[index]),
                         .driver_s = after.driver_s + std::min(time_s, phase.driver_s),
                         .own_variance = after.own_variance + squared(phase.doubt * time_s),
                         .tail_variance = after.tail_variance + squared(phase.tail_doubt_s)};
  }
  const double all_s = (schedule.finish - timetable.now).count();
  double left_s = std::max(0.0, all_s - timetable.first_task_s);
  start_ = moment_at(left_s, 0);
  if (threats.input_show) input_shows_ = moment_at(std::max(0.0, all_s - threats.input_show->at_s), 0);
  for (int i = 1; i <= most_moments && left_s > 0; ++i) {
    const bool is_last = i == most_moments || left_s < timetable.join.count() / 4;
    const double span_s = is_last ? left_s : (1 - moment_step) * left_s;
    moments_.push_back(moment_at(left_s - span_s / 2, span_s));
    left_s -= span_s;
  }
}

double Risk::quickest_rest_s(double left_s) const {
  const int index = phase_at(later_, left_s);
  const double own_s = left_s - later_[index].time_s;
  const double share = own_s / std::max(schedule_.phase_s[index], tiny_s);
  const double at_least_s =
      std::max(share * timetable_.quickest_s[index], timetable_.phases[index].last_task_s);
  return std::min(own_s, at_least_s) + later_[index].quickest_s;
}

Risk::Moment Risk::moment_at(double left_s, double span_s) const {
  const int index = phase_at(later_, left_s);
  const Phase& phase = timetable_.phases[index];
  const Later& after = later_[index];
  const double own_s = left_s - after.time_s;
  const double share = std::min(1.0, own_s / std::max(schedule_.phase_s[index], tiny_s));
  const int nodes = schedule_.sizes[index];
  const double join_s = timetable_.join.count();
  // A slowdown shows when tasks fail to end on time, and is believed when it outweighs the tasks before it.
  const double notice_s =
      std::min(own_s, ForecastTuning::tasks_to_notice * phase.mean_task_s) +
      ForecastTuning::memories_to_notice * ForecastTuning::memory_share * spec_.deadline.count();
  const double delay_s = join_s + spec_.period.count() + notice_s;
  const double rescued_s = left_s <= delay_s ? left_s : delay_s + quickest_rest_s(left_s - delay_s);
  const int needed = (phase.tasks + spec_.slots_per_node - 1) / spec_.slots_per_node;
  const int busy = std::clamp(needed, 1, nodes);
  const double lost_s =
      phase.at_stake_s / (busy * spec_.slots_per_node) + (nodes > needed ? 0 : std::min(left_s, join_s));
  // In a single wave, a lost node's tasks wait for its successor or for the wave's end.
  const double wait_s = nodes == needed ? std::min(join_s, phase.last_task_s / 2) : 0;
  return {.span_s = span_s,
          .left_s = left_s,
          .rescued_s = rescued_s,
          .delay_s = delay_s,
          .task_share =
              std::clamp(1 - (after.driver_s + share * phase.driver_s) / std::max(left_s, tiny_s), 0.0, 1.0),
          .own_variance = after.own_variance + squared(phase.doubt * own_s),
          .tail_variance = after.tail_variance + squared(phase.tail_doubt_s),
          .redone_s = lost_s / nodes,
          .restart_s = phase.last_task_s / 2 + wait_s,
          .nodes = nodes,
          .busy_nodes = phase.is_pause ? 0 : busy};
}

double Risk::boot_doubt_s() const {
  const int peak = std::ranges::max(schedule_.sizes);
  const double awaited_share = std::max(0, peak - timetable_.working) / static_cast<double>(peak);
  return ForecastTuning::boot_doubt *
         std::max(timetable_.first_task_s, awaited_share * timetable_.join.count());
}

double Risk::chance_of_delay(double slack_s, Answer answer) const {
  const Hazards& hazards = threats_.hazards;
  const bool is_answered = answer == Answer::Rescue;
  const auto exposed_s = [&](const Moment& at) { return is_answered ? at.rescued_s : at.left_s; };
  const auto room_s = [&](const Moment& at) { return slack_s + at.left_s - exposed_s(at); };
  const auto by_error_from = [&](const Moment& at, double other_s) {
    const double doubt = is_answered ? threats_.lasting_doubt : threats_.pace_doubt;
    const double variance = squared(doubt * exposed_s(at) * at.task_share) + squared(other_s) +
                            at.tail_variance +
                            at.own_variance * squared(exposed_s(at) / std::max(at.left_s, tiny_s));
    return normal_above(room_s(at), std::sqrt(variance));
  };
  double by_error =
      by_error_from(start_, std::hypot(boot_doubt_s(), ForecastTuning::exit_doubt * spec_.period.count()));
  double surprises = 0;
  for (const Moment& at : moments_) {
    if (is_answered) by_error = std::max(by_error, by_error_from(at, 0));
    surprises += hazards.slowdowns_per_s * at.span_s *
                 surprise_above(room_s(at), exposed_s(at) * at.task_share, hazards.slowdown_size);
    const double loss_s = at.restart_s + at.redone_s * exposed_s(at) / std::max(at.left_s, tiny_s);
    surprises +=
        hazards.losses_per_node_s * at.busy_nodes * at.span_s * exponential_above(room_s(at), loss_s);
  }
  if (input_shows_) {
    const Moment& at = *input_shows_;
    const double by_work =
        surprise_above(room_s(at), exposed_s(at) * at.task_share, hazards.larger_input_size);
    surprises += hazards.larger_input_chance * std::max(by_work, chance_of_another_wave(slack_s));
  }
  return 1 - (1 - by_error) * std::exp(-surprises);
}

double Risk::chance_of_another_wave(double slack_s) const {
  const InputShow& show = *threats_.input_show;
  const auto phase = std::ranges::upper_bound(timetable_.phases, show.stage, {}, &Phase::end_stage);
  const int slots = schedule_.sizes[phase - timetable_.phases.begin()] * spec_.slots_per_node;
  if (show.tasks == 0 || show.tasks > slots) return 0;
  // The tasks that are left over start on a new node, or on the first slot that is free.
  const double delay_s = std::min((timetable_.join + spec_.period).count(), phase->mean_task_s);
  const double too_many =
      surprise_above(slots + 0.5 - show.tasks, show.tasks, threats_.hazards.larger_input_size);
  return too_many * normal_above(slack_s - delay_s, ForecastTuning::boot_spread * delay_s);
}

double Risk::chance_of_missing(Seconds deadline) const {
  return chance_of_delay((deadline - schedule_.finish).count(), Answer::Rescue);
}

/// A surprise at that moment leaves the run `excess_s` late on average, with that chance.
double Risk::rescue_cost(const Moment& at, double chance, double excess_s) const {
  const double usable_s = at.left_s + (spec_.deadline - schedule_.finish).count() - at.delay_s;
  if (at.rescued_s >= at.left_s || usable_s <= 0) return 0;
  const double nodes = std::min<double>(spec_.max_nodes - at.nodes, 0.5 + at.nodes * excess_s / usable_s);
  const Seconds hour{3600};
  return chance * nodes * spec_.bill.worker_cost(spec_.type, hour) *
         ((timetable_.join + timetable_.warmup) / hour);
}

double Risk::cost_of_rescues() const {
  const Hazards& hazards = threats_.hazards;
  const double slack_s = (spec_.deadline - schedule_.finish).count();
  const auto of_surprise = [&](const Moment& at, double chance, double size) {
    const double exposed_s = at.left_s * at.task_share;
    return rescue_cost(at, chance * surprise_above(slack_s, exposed_s, size), size * (exposed_s + slack_s));
  };
  const double error_s = std::sqrt(squared(threats_.pace_doubt * start_.left_s * start_.task_share) +
                                   start_.own_variance + squared(boot_doubt_s()));
  double cost = rescue_cost(start_, normal_above(slack_s, error_s), error_s / 2);
  if (input_shows_)
    cost += of_surprise(*input_shows_, hazards.larger_input_chance, hazards.larger_input_size);
  for (const Moment& at : moments_) {
    cost += of_surprise(at, hazards.slowdowns_per_s * at.span_s, hazards.slowdown_size);
    const double loss_s = at.restart_s + at.redone_s;
    cost += rescue_cost(
        at, hazards.losses_per_node_s * at.busy_nodes * at.span_s * exponential_above(slack_s, loss_s),
        loss_s);
  }
  return cost;
}

Seconds Risk::bound_with(Answer answer) const {
  if (spec_.confidence <= 0.5) return schedule_.finish;
  double too_little_s = 0;
  double enough_s = 8 * (start_.left_s + timetable_.first_task_s);
  for (int i = 0; i < 16; ++i) {
    const double tried_s = (too_little_s + enough_s) / 2;
    if (chance_of_delay(tried_s, answer) > 1 - spec_.confidence)
      too_little_s = tried_s;
    else
      enough_s = tried_s;
  }
  return schedule_.finish + Seconds{enough_s};
}

/// Nothing is bought against a delay that the deadline has room for.
Seconds Risk::bound() const {
  return std::min(unanswered_bound(), std::max(bound_with(Answer::Rescue), spec_.deadline));
}

}  // namespace pacer
