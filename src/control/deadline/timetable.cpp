#include "control/deadline/timetable.h"

#include <algorithm>

#include "core/statistics.h"

namespace pacer {
namespace {

/// The nodes of a schedule as a stack, since the last to come is the first to go. Times count from now.
class Tenancies {
 public:
  Tenancies(const Timetable& timetable, const RunSpec& spec) : spec_(spec) {
    for (const HeldNode& node : timetable.held) {
      ordered_s_.push_back(-node.age.count());
      cost_ -= spec.bill.worker_cost(spec.type, node.age);
    }
  }

  [[nodiscard]] int count() const { return count_of(ordered_s_); }
  [[nodiscard]] double cost() const { return cost_; }

  void grow_to(int nodes, double at_s) {
    if (nodes > count()) ordered_s_.resize(nodes, at_s);
  }

  void release_one(double at_s) {
    cost_ += spec_.bill.worker_cost(spec_.type, Seconds{std::max(0.0, at_s - ordered_s_.back())});
    ordered_s_.pop_back();
  }

 private:
  const RunSpec& spec_;
  std::vector<double> ordered_s_;
  double cost_ = 0;
};

/// In its own size's course, nodes that a phase adds have warmed up before it.
double time_of(size_t phase, const std::vector<int>& sizes, const Timetable& timetable) {
  const double time_s = timetable.courses.at(sizes[phase]).phase_s[phase];
  const bool is_first_work = phase == 0 || (phase == 1 && timetable.phases.front().is_pause);
  if (is_first_work || sizes[phase] <= sizes[phase - 1]) return time_s;
  const double new_share = 1 - 1.0 * sizes[phase - 1] / sizes[phase];
  const bool is_one_wave =
      timetable.phases[phase].last_task_s > time_s / 2 || timetable.warmup.count() > time_s / 2;
  return time_s + (is_one_wave ? 1 : new_share) * timetable.warmup.count();
}

}  // namespace

double lead_s(const Timetable& timetable, const RunSpec& spec) {
  // A node that comes late is made up for later, if there is room for that.
  const double room_s = (spec.deadline - timetable.now).count() - sum(timetable.quickest_s);
  const double spare_s = ForecastTuning::boot_spread * timetable.join.count();
  return (timetable.join + spec.period).count() +
         std::clamp(spare_s - ForecastTuning::room_for_late_boots * room_s, 0.0, spare_s);
}

double release_lag_s(const Timetable& timetable, const RunSpec& spec, int phase, int nodes, int rank) {
  const std::vector<double>& idle_s = timetable.courses.at(nodes).idle_s[phase];
  return (timetable.drain + spec.period / 2).count() - (rank < count_of(idle_s) ? idle_s[rank] : 0);
}

Schedule schedule_of(std::vector<int> sizes, const Timetable& timetable, const RunSpec& spec) {
  Schedule schedule{.sizes = std::move(sizes)};
  schedule.phase_s.reserve(schedule.sizes.size());
  for (size_t phase = 0; phase < schedule.sizes.size(); ++phase)
    schedule.phase_s.push_back(time_of(phase, schedule.sizes, timetable));
  const double left_s = sum(schedule.phase_s);
  schedule.finish = timetable.now + Seconds{left_s};

  Tenancies nodes{timetable, spec};
  nodes.grow_to(schedule.nodes_now(), 0);
  while (nodes.count() > schedule.nodes_now())
    nodes.release_one(std::min(left_s, timetable.held[nodes.count() - 1].leaves_after.count()));
  double start_s = 0;
  for (int phase = 1; phase < count_of(schedule.sizes); ++phase) {
    start_s += schedule.phase_s[phase - 1];
    const int before = schedule.sizes[phase - 1];
    nodes.grow_to(schedule.sizes[phase],
                  std::max(0.0, start_s - lead_s(timetable, spec) - timetable.warmup.count()));
    for (int rank = 0; nodes.count() > schedule.sizes[phase]; ++rank)
      nodes.release_one(std::min(left_s, start_s + release_lag_s(timetable, spec, phase - 1, before, rank)));
  }
  while (nodes.count() > 0) nodes.release_one(left_s);
  schedule.cost = timetable.committed + nodes.cost() + spec.bill.master_cost(spec.type, schedule.finish) -
                  spec.bill.master_cost(spec.type, timetable.now);
  const int bought_back = std::max(0, spec.nodes_handed_on - schedule.sizes.back());
  schedule.cost += bought_back * spec.bill.worker_cost(spec.type, timetable.join);
  return schedule;
}

Intent intent_of(const Schedule& schedule, const Timetable& timetable, const RunSpec& spec) {
  Intent intent{{{timetable.now, schedule.nodes_now()}}, schedule.cost};
  Seconds start = timetable.now;
  for (size_t phase = 1; phase < schedule.sizes.size(); ++phase) {
    start += Seconds{schedule.phase_s[phase - 1]};
    const int nodes = schedule.sizes[phase];
    const int before = schedule.sizes[phase - 1];
    const Seconds at = nodes > before ? start - Seconds{lead_s(timetable, spec)} : start;
    const bool is_the_final_release = schedule.finish - at < timetable.drain + 2 * spec.period;
    if (nodes != before && !is_the_final_release)
      intent.sizes.push_back({std::max(at, intent.sizes.back().at), nodes});
  }
  return intent;
}

}  // namespace pacer
