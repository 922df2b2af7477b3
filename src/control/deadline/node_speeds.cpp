#include "control/deadline/node_speeds.h"

#include <algorithm>
#include <cmath>

#include "core/statistics.h"

namespace pacer {
namespace {

double ratio_of(const Reading& reading, const std::vector<double>& stage_slowdown) {
  return reading.taken_s / reading.typical_s(stage_slowdown[reading.stage]);
}

/// A task that still runs is not yet known to be slow or quick, unless it is late already.
bool tells_a_speed(const Reading& reading, double ratio) {
  return !reading.running || ratio >= ForecastTuning::clearly_slow;
}

struct Record {
  std::vector<double> ratios;
  std::vector<double> starts_s;
  double precision = 0;
};

/// How the other executors have done since a time; nothing if too few of their tasks tell. When all turn
/// slow, an executor that is new has only slow tasks to show, and the others' earlier ones must not count.
std::optional<double> peers_since(double since_s, int executor, const std::vector<Reading>& readings,
                                  const std::vector<double>& stage_slowdown) {
  // Each slow executor asks, so on a large cluster a sample must do.
  constexpr size_t most_sampled = 2000;
  std::vector<double> ratios;
  for (size_t index = 0; index < readings.size(); index += 1 + readings.size() / most_sampled) {
    const Reading& reading = readings[index];
    if (reading.executor == executor || reading.start_s + reading.taken_s / 2 < since_s) continue;
    const double ratio = ratio_of(reading, stage_slowdown);
    if (tells_a_speed(reading, ratio)) ratios.push_back(ratio);
  }
  if (ratios.size() < 2) return std::nullopt;
  return std::max(1e-3, quantile(std::move(ratios), ForecastTuning::peer_quantile));
}

/// The median log of time taken over time expected, and its variance.
struct Level {
  double log_ratio = 0;
  double variance = INFINITY;
};

Level level_of(const std::vector<const Reading*>& readings) {
  if (count_of(readings) < ForecastTuning::least_tasks_compared) return {};
  std::vector<double> logs;
  logs.reserve(readings.size());
  for (const Reading* reading : readings)
    logs.push_back(std::log(std::max(1e-3, reading->taken_s) / reading->expected_s));
  constexpr double median_inefficiency = 1.57;
  const double scatter = std::max(ForecastTuning::least_dispersion, robust_deviation(logs));
  return {median(logs), median_inefficiency * squared(scatter) / count_of(logs)};
}

}  // namespace

std::vector<double> executor_slowdowns(const std::vector<Reading>& readings,
                                       const std::vector<double>& stage_slowdown, int executors) {
  std::vector<Record> records(executors);
  for (const Reading& reading : readings) {
    const double ratio = ratio_of(reading, stage_slowdown);
    if (!tells_a_speed(reading, ratio)) continue;
    Record& record = records[reading.executor];
    record.ratios.push_back(ratio);
    record.starts_s.push_back(reading.start_s);
    record.precision += 1 / squared(std::hypot(reading.dispersion, ForecastTuning::node_scatter));
  }
  double quickest = INFINITY;
  for (const Record& record : records) {
    if (!record.ratios.empty()) quickest = std::min(quickest, median(record.ratios));
  }
  std::vector<double> slowdowns(executors, 1);
  for (int executor = 0; executor < executors; ++executor) {
    const Record& record = records[executor];
    if (record.ratios.size() < 2) continue;
    const double at_least = quantile(record.ratios, 0.25);
    if (at_least < ForecastTuning::clearly_slow * quickest) continue;
    const auto peers = peers_since(quantile(record.starts_s, 0.25), executor, readings, stage_slowdown);
    if (peers && at_least / *peers > ForecastTuning::clearly_slow &&
        std::log(at_least / *peers) * std::sqrt(record.precision) > ForecastTuning::slow_significance)
      slowdowns[executor] = median(record.ratios) / *peers;
  }
  return slowdowns;
}

double crowding_since_growth(const std::vector<Reading>& readings, const LiveJob& job) {
  const LiveJob::Span* last = nullptr;
  for (const LiveJob::Span& start : job.starts) {
    if (start.to_s < job.now_s && (last == nullptr || start.from_s > last->from_s)) last = &start;
  }
  if (last == nullptr) return 0;
  const double growth = std::log(std::max(1.0, 1.0 * slots_at(job.trace, job.now_s)) /
                                 std::max(1, slots_at(job.trace, last->from_s)));
  if (growth < std::log(ForecastTuning::least_growth_checked)) return 0;

  // What the nodes were bought for was in full effect while they started.
  std::vector<const Reading*> before;
  std::vector<const Reading*> after;
  for (const Reading& reading : readings) {
    if (reading.running || reading.is_cold) continue;
    if (reading.start_s >= last->from_s && reading.end_s() <= last->to_s) before.push_back(&reading);
    if (reading.start_s >= last->to_s) after.push_back(&reading);
  }
  const Level was = level_of(before);
  const Level is = level_of(after);
  if (!std::isfinite(was.variance + is.variance)) return 0;
  const bool is_one_stage = before.front()->stage == after.back()->stage;
  const double error =
      std::sqrt(was.variance + is.variance + (is_one_stage ? 0 : 2 * squared(ForecastTuning::stage_doubt)));
  const double rise = is.log_ratio - was.log_ratio;
  // A rise that more nodes cannot have caused is a slowdown that came by chance at the same time.
  const bool is_from_growth = rise > ForecastTuning::change_significance * error &&
                              rise > ForecastTuning::least_crowding * growth &&
                              rise < ForecastTuning::most_crowding * growth + error;
  return is_from_growth ? std::min(1.0, rise / growth) : 0;
}

}  // namespace pacer
