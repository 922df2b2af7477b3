#include "savings/track_record.h"

#include <ranges>

#include "core/statistics.h"
#include "core/text.h"

namespace pacer::savings {
namespace {

constexpr double seconds_per_day = 86400;
constexpr double days_per_month = 30.44;
constexpr int changes_kept = 5;
constexpr int runs_compared = 10;
constexpr int runs_in_a_trend = 60;
constexpr int least_runs_in_a_trend = 6;
constexpr double least_days_in_a_trend = 4;
constexpr double furthest_days = 365;
/// In standard deviations of Kendall's statistic. Among hundreds of jobs, few pass it by chance.
constexpr double beyond_doubt = 2.5;
constexpr int least_dated_runs = 3;
constexpr double least_dated_days = 1.5;
/// Bursts of experiments have no rhythm: their mean interval is many times their median one.
constexpr double most_unevenness = 5;

Runs last_of(const Runs& runs, int count) {
  return {runs.end() - std::min(count, count_of(runs)), runs.end()};
}

std::optional<double> usual_input_mb(const Runs& runs) {
  std::vector<double> sizes_mb;
  for (const KnownRun* known : runs) {
    if (known->run.input_mb) sizes_mb.push_back(*known->run.input_mb);
  }
  return sizes_mb.empty() ? std::nullopt : std::optional{median(sizes_mb)};
}

/// Takes runs to one input.
struct Leveller {
  std::optional<double> input_mb;
  double elasticity = 1;

  [[nodiscard]] double factor_for(const KnownRun& known) const {
    return input_mb && known.run.input_mb ? std::pow(*input_mb / *known.run.input_mb, elasticity) : 1;
  }
};

std::pair<double, Amount> mean_run(const Runs& runs, const Leveller& leveller, const CostOfRun& cost_of) {
  double time_s = 0;
  Amount cost;
  for (const KnownRun* known : runs) {
    const double weight = leveller.factor_for(*known) / count_of(runs);
    time_s += weight * known->run.runtime.count();
    cost += cost_of(*known).times(weight);
  }
  return {time_s, cost};
}

}  // namespace

std::vector<SettingsChange> changes_between(const std::vector<Runs>& periods, double elasticity,
                                            const CostOfRun& cost_of) {
  std::vector<SettingsChange> changes;
  for (int index = std::max(1, count_of(periods) - changes_kept); index < count_of(periods); ++index) {
    const Runs before = last_of(periods[index - 1], runs_compared);
    const Runs& after = periods[index];
    const Leveller leveller{usual_input_mb(after), elasticity};
    SettingsChange change{after.front()->run.started_at, join(differences(*before.back(), *after.front())),
                          count_of(before), count_of(after)};
    std::tie(change.time_before_s, change.before) = mean_run(before, leveller, cost_of);
    std::tie(change.time_after_s, change.after) = mean_run(after, leveller, cost_of);
    // A later change builds on this one, so its runs gain from both.
    for (const KnownRun* known : periods | std::views::drop(index) | std::views::join) {
      const Amount saved = (change.before - change.after).times(1 / leveller.factor_for(*known));
      change.saved += saved;
      change.saved_by_day[static_cast<long>(known->run.started_at / seconds_per_day)] += saved;
    }
    changes.push_back(std::move(change));
  }
  return changes;
}

std::optional<Drift> drift_of(const Runs& runs, Seconds deadline) {
  Runs dated = last_of(runs, runs_in_a_trend);
  std::erase_if(dated, [](const KnownRun* known) { return known->run.started_at <= 0; });
  const double count = count_of(dated);
  if (count < least_runs_in_a_trend) return std::nullopt;
  const auto day_of = [&](const KnownRun* known) {
    return (known->run.started_at - dated.back()->run.started_at) / seconds_per_day;
  };
  if (-day_of(dated.front()) < least_days_in_a_trend) return std::nullopt;

  // Theil and Sen's line, which a few wild runs do not move.
  std::vector<double> slopes;
  double rises = 0;
  for (size_t later = 1; later < dated.size(); ++later) {
    for (size_t earlier = 0; earlier < later; ++earlier) {
      const double days = day_of(dated[later]) - day_of(dated[earlier]);
      const double growth_s = (dated[later]->run.runtime - dated[earlier]->run.runtime).count();
      if (days <= 0) continue;
      slopes.push_back(growth_s / days);
      if (growth_s != 0) rises += std::copysign(1, growth_s);
    }
  }
  const double slope = median(slopes);
  if (slope <= 0 || rises < beyond_doubt * std::sqrt(count * (count - 1) * (2 * count + 5) / 18))
    return std::nullopt;
  std::vector<double> todays_s;
  for (const KnownRun* known : dated) todays_s.push_back(known->run.runtime.count() - slope * day_of(known));
  const double days_left = (deadline.count() - median(todays_s)) / slope;
  if (days_left < 0 || days_left > furthest_days) return std::nullopt;
  return Drift{slope, dated.back()->run.started_at + days_left * seconds_per_day};
}

std::optional<double> runs_per_month(const Evidence& evidence) {
  std::vector<double> intervals;
  UnixTime later = 0;
  for (const KnownRun& known : std::views::reverse(evidence.runs)) {
    if (!known.run.flaw.empty() || known.run.started_at <= 0) continue;
    if (later > 0) intervals.push_back((later - known.run.started_at) / seconds_per_day);
    later = known.run.started_at;
    if (count_of(intervals) >= runs_in_a_trend && sum(intervals) >= days_per_month) break;
  }
  const bool has_a_rhythm =
      mean(intervals) <= most_unevenness * median(intervals) || sum(intervals) >= days_per_month;
  if (count_of(intervals) + 1 < least_dated_runs || sum(intervals) < least_dated_days || !has_a_rhythm)
    return std::nullopt;
  return days_per_month / mean(intervals);
}

}  // namespace pacer::savings
