#include "control/deadline/schedules.h"

#include <cmath>

#include "core/statistics.h"

namespace pacer {
namespace {

/// A shortest path through phases and sizes. Its length is in seconds of one worker.
class PathSearch {
 public:
  PathSearch(const Timetable& timetable, const RunSpec& spec) : phases_(count_of(timetable.phases)) {
    for (const auto& [nodes, course] : timetable.courses) {
      sizes_.push_back(nodes);
      courses_.push_back(&course);
      bought_back_s_.push_back(std::max(0, spec.nodes_handed_on - nodes) * timetable.join.count());
    }
    changes_.resize(static_cast<size_t>(phases_) * sizes_.size() * sizes_.size());
    for (int from = 0; from < count_of(sizes_); ++from) price_changes_from(from, timetable, spec);
  }

  /// One for each first size. Each second of the run costs `time_price` workers beyond those that it has.
  void add_cheapest(double time_price, std::set<Sizes>& found) const {
    const int count = count_of(sizes_);
    std::vector<std::vector<int>> next(phases_, std::vector<int>(count));
    std::vector<double> rest = bought_back_s_;
    for (int phase = phases_ - 1; phase >= 0; --phase) {
      std::vector<double> here(count);
      for (int from = 0; from < count; ++from) {
        int best = from;
        for (int to = 0; to < count && phase + 1 < phases_; ++to) {
          if (change(phase, from, to) + rest[to] < change(phase, from, best) + rest[best]) best = to;
        }
        next[phase][from] = best;
        here[from] = (sizes_[from] + time_price) * courses_[from]->phase_s[phase] +
                     change(phase, from, best) + rest[best];
      }
      rest = std::move(here);
    }
    for (int first = 0; first < count; ++first) {
      Sizes sizes(phases_);
      for (int phase = 0, at = first; phase < phases_; at = next[phase++][at]) sizes[phase] = sizes_[at];
      found.insert(std::move(sizes));
    }
  }

 private:
  [[nodiscard]] size_t place_of(int phase, int from, int to) const {
    return (static_cast<size_t>(phase) * sizes_.size() + from) * sizes_.size() + to;
  }

  /// The price of a change at the end of `phase`.
  [[nodiscard]] double change(int phase, int from, int to) const {
    return changes_[place_of(phase, from, to)];
  }

  void price_changes_from(int from, const Timetable& timetable, const RunSpec& spec) {
    const double boot_s = lead_s(timetable, spec) + timetable.warmup.count();
    double end_s = 0;
    for (int phase = 0; phase < phases_; ++phase) {
      end_s += courses_[from]->phase_s[phase];
      for (int to = from + 1; to < count_of(sizes_); ++to) {
        changes_[place_of(phase, from, to)] =
            end_s >= lead_s(timetable, spec) ? (sizes_[to] - sizes_[from]) * boot_s : INFINITY;
      }
      double lags_s = 0;
      for (int to = from - 1, rank = 0; to >= 0; --to) {
        for (; rank < sizes_[from] - sizes_[to]; ++rank)
          lags_s += release_lag_s(timetable, spec, phase, sizes_[from], rank);
        changes_[place_of(phase, from, to)] = timetable.can_drain ? lags_s : INFINITY;
      }
    }
  }

  int phases_;
  std::vector<int> sizes_;
  std::vector<const Course*> courses_;
  std::vector<double> changes_;
  std::vector<double> bought_back_s_;  ///< By last size: the boots that the next job would pay.
};

}  // namespace

std::set<Sizes> promising_sizes(const Timetable& timetable, const RunSpec& spec) {
  std::set<Sizes> found;
  for (const auto& [nodes, course] : timetable.courses) found.emplace(timetable.phases.size(), nodes);
  const Seconds hour{3600};
  const double worker = spec.bill.worker_cost(spec.type, hour);
  const double master = worker > 0 ? spec.bill.master_cost(spec.type, hour) / worker : 1;
  const PathSearch search{timetable, spec};
  search.add_cheapest(master, found);
  const double dearest = ForecastTuning::dearest_time * timetable.courses.rbegin()->first;
  for (double price = ForecastTuning::cheapest_time; price <= dearest;
       price *= ForecastTuning::time_price_step)
    search.add_cheapest(master + price, found);
  return found;
}

bool can_follow(const Schedule& schedule, const Timetable& timetable, const RunSpec& spec) {
  // A short gap between letting nodes go and ordering them again saves little, and the next decision may see
  // none.
  const bool lets_go_now = schedule.nodes_now() < count_of(timetable.held);
  const double earliest_s = lead_s(timetable, spec) + (lets_go_now ? timetable.join.count() : 0);
  double start_s = 0;
  for (size_t phase = 1; phase < schedule.sizes.size(); ++phase) {
    start_s += schedule.phase_s[phase - 1];
    const int change = schedule.sizes[phase] - schedule.sizes[phase - 1];
    if ((change > 0 && start_s < earliest_s) || (change < 0 && !timetable.can_drain)) return false;
  }
  return true;
}

}  // namespace pacer
