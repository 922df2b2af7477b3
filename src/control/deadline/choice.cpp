#include "control/deadline/choice.h"

#include <utility>

#include "core/statistics.h"
#include "plan/search.h"

namespace pacer {
namespace {

bool is_affordable(const Schedule& schedule, const RunSpec& spec) {
  return !spec.budget || schedule.cost <= *spec.budget;
}

/// It does not depend on the present size, or each change would change the price of risk and undo itself.
double least_cost_of_one_size(const Timetable& timetable, const RunSpec& spec) {
  double least = INFINITY;
  for (const auto& [nodes, course] : timetable.courses)
    least = std::min(least, schedule_of(Sizes(timetable.phases.size(), nodes), timetable, spec).cost);
  // Where nodes are free, a miss must still have a price.
  return std::max(least, 1e-9);
}

}  // namespace

Choice::Choice(const RunSpec& spec, Timetable timetable, const Threats& threats, int present, Replay replay)
    : spec_(spec),
      timetable_(std::move(timetable)),
      threats_(threats),
      present_(present),
      replay_(std::move(replay)) {
  timetable_.courses.emplace(present, replay_(present));
  for (const int nodes : sample_sizes(spec.min_nodes, spec.max_nodes, ForecastTuning::sizes_sampled))
    look_at(nodes);
  reference_cost_ = least_cost_of_one_size(timetable_, spec);
}

bool Choice::look_at(int nodes) {
  if (nodes < spec_.min_nodes || nodes > spec_.max_nodes || timetable_.courses.contains(nodes)) return false;
  timetable_.courses.emplace(nodes, replay_(nodes));
  return true;
}

Option Choice::option_of(Schedule schedule) const {
  const Risk risk{schedule, timetable_, threats_, spec_};
  const double miss = risk.chance_of_missing(spec_.deadline);
  const double lateness = std::max(0.0, schedule.finish / spec_.deadline - 1);
  const double risk_in_allowances = (miss + lateness) / (1 - spec_.confidence);
  const double price_of_risk =
      reference_cost_ * (ForecastTuning::price_of_risk * risk_in_allowances +
                         ForecastTuning::price_of_excess_risk * std::max(0.0, risk_in_allowances - 1));
  // Over the budget, only spending less counts.
  const double regret = is_affordable(schedule, spec_)
                            ? schedule.cost + risk.cost_of_rescues() + price_of_risk
                            : 1e6 * schedule.cost;
  return {std::move(schedule), miss, regret};
}

void Choice::weigh(const Sizes& sizes) {
  if (weighed_.contains(sizes)) return;
  Schedule schedule = schedule_of(sizes, timetable_, spec_);
  if (!can_follow(schedule, timetable_, spec_)) return;
  weighed_.emplace(sizes, schedule);
  const auto rival = best_by_first_.find(sizes.front());
  if (rival != best_by_first_.end() && schedule.cost >= rival->second.regret) return;
  Option option = option_of(std::move(schedule));
  least_miss_ = std::min(least_miss_, option.miss);
  if (rival == best_by_first_.end() || option.regret < rival->second.regret)
    best_by_first_.insert_or_assign(sizes.front(), std::move(option));
}

void Choice::weigh_all() {
  for (const Sizes& sizes : promising_sizes(timetable_, spec_)) weigh(sizes);
}

/// A price of time moves all like phases at once, so what lies between two prices is found here: the next
/// size up or down for some of the first phases, or for some of the last.
void Choice::weigh_splices(const Sizes& sizes) {
  const int peak = std::ranges::max(sizes);
  const auto at_peak = timetable_.courses.find(peak);
  Sizes lower = sizes;
  Sizes higher = sizes;
  if (at_peak != timetable_.courses.begin()) std::ranges::replace(lower, peak, std::prev(at_peak)->first);
  if (std::next(at_peak) != timetable_.courses.end())
    std::ranges::replace(higher, peak, std::next(at_peak)->first);
  for (const Sizes& other : {lower, higher, Sizes(sizes.size(), present_)}) {
    Sizes first_of_other = sizes;
    Sizes last_of_other = other;
    for (size_t phase = 0; phase < sizes.size(); ++phase) {
      first_of_other[phase] = other[phase];
      last_of_other[phase] = sizes[phase];
      weigh(first_of_other);
      weigh(last_of_other);
    }
  }
}

const Option& Choice::best(int least) const {
  return std::min_element(best_by_first_.lower_bound(least), best_by_first_.end(),
                          [](const auto& a, const auto& b) { return a.second.regret < b.second.regret; })
      ->second;
}

Option Choice::search(int least) {
  // Halves the gaps on both sides of the best one's first and largest size, until their neighbours are known.
  for (bool is_news = true; is_news;) {
    weigh_all();
    weigh_splices(Sizes{best(least).schedule.sizes});
    const Sizes sizes = best(least).schedule.sizes;
    is_news = false;
    for (const int nodes : {sizes.front(), std::ranges::max(sizes)}) {
      if (count_of(timetable_.courses) >= ForecastTuning::most_sizes_replayed) break;
      const auto centre = timetable_.courses.find(nodes);
      if (centre != timetable_.courses.begin()) is_news |= look_at((std::prev(centre)->first + nodes) / 2);
      if (std::next(centre) != timetable_.courses.end())
        is_news |= look_at((nodes + std::next(centre)->first + 1) / 2);
    }
  }
  for (Sizes spliced; spliced != best(least).schedule.sizes;) {
    spliced = best(least).schedule.sizes;
    weigh_splices(spliced);
  }
  return seems_lost() ? least_late(least) : best(least);
}

/// The cheapest that is about as quick as any within the budget.
Option Choice::least_late(int least) const {
  std::vector<const Schedule*> allowed;
  for (const auto& [sizes, schedule] : weighed_) {
    if (sizes.front() >= least && is_affordable(schedule, spec_)) allowed.push_back(&schedule);
  }
  if (allowed.empty()) return best(least);
  const Seconds earliest = std::ranges::min(allowed, {}, &Schedule::finish)->finish;
  const Seconds tolerance = ForecastTuning::least_help * (earliest - timetable_.now);
  const Schedule* cheapest = nullptr;
  for (const Schedule* schedule : allowed) {
    // So that it does not go back and forth, a change must do better than the present size need do.
    const int change = schedule->nodes_now() - present_;
    const Seconds allowed_delay = change < 0 ? tolerance / 2 : change == 0 ? 2 * tolerance : tolerance;
    if (schedule->finish - earliest <= allowed_delay &&
        (cheapest == nullptr || schedule->cost < cheapest->cost))
      cheapest = schedule;
  }
  return option_of(*cheapest);
}

Option Choice::without_first_step(const Schedule& schedule) const {
  Sizes sizes = schedule.sizes;
  for (int& nodes : sizes) {
    if (nodes != schedule.nodes_now()) break;
    nodes = present_;
  }
  return option_of(schedule_of(std::move(sizes), timetable_, spec_));
}

Decision Choice::decision(const Option& option) const {
  const Schedule& schedule = option.schedule;
  return {.nodes = schedule.nodes_now(),
          .finish = Forecast{schedule.finish, Risk{schedule, timetable_, threats_, spec_}.bound()},
          .at_risk = option.miss > std::max(ForecastTuning::at_risk_above, 1 - spec_.confidence),
          .intent = intent_of(schedule, timetable_, spec_)};
}

}  // namespace pacer
