#include "session/climate.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "core/statistics.h"
#include "core/variant.h"
#include "runtime/ledger.h"

namespace pacer {
namespace {

constexpr int latest_runs_searched = 2'000;
constexpr int own_runs_recalled = 40;
constexpr int other_runs_recalled = 20;
constexpr int least_drains_seen = 3;

/// Another job shares the target's slow nights, but has troubles of its own too.
constexpr double weight_of_another_job = 0.25;

/// A smaller factor is the usual difference between two nights.
constexpr double least_surprise = 1.1;

/// What one run's journal tells.
struct Night {
  std::optional<event::Compared> worst;  ///< Nothing if the job had no history to be compared with.
  bool is_spot = false;
  int losses = 0;
  Seconds node_time{};
  std::vector<double> drains_s;
};

Seconds node_time_of(const std::vector<SizeChange>& decisions, Seconds end) {
  Seconds total{};
  for (size_t i = 0; i < decisions.size(); ++i) {
    const Seconds until = i + 1 < decisions.size() ? decisions[i + 1].at : end;
    total += decisions[i].nodes * std::max(Seconds{}, until - decisions[i].at);
  }
  return total;
}

Night night_in(const std::vector<Entry>& entries, Seconds elapsed) {
  Night night{.node_time = node_time_of(Ledger{entries}.decisions(), elapsed)};
  std::set<std::string> joined;
  std::map<std::string, Seconds> draining_since;
  std::vector<double> machine_drains_s;
  for (const Entry& entry : entries) {
    std::visit(Cases{[&](const event::Compared& compared) {
                       night.worst = compared.or_worse(night.worst.value_or(compared));
                     },
                     [&](const event::Ordered& order) { night.is_spot = night.is_spot || order.spot; },
                     [&](const event::Joined& worker) { joined.insert(worker.machine); },
                     [&](const event::Warned& warned) {
                       // A machine that never joined took no work with it.
                       const bool had_work = warned.about.empty() || joined.contains(warned.about);
                       night.losses += warned.topic == Topic::LostWorker && had_work ? 1 : 0;
                     },
                     [&](const event::Draining& worker) { draining_since[worker.machine] = entry.at; },
                     [&](const event::Releasing& worker) {
                       const auto since = draining_since.find(worker.machine);
                       if (since != draining_since.end() && entry.at < elapsed)
                         machine_drains_s.push_back((entry.at - since->second).count());
                     },
                     [&](const event::Left& left) { night.drains_s.push_back(left.lingered.count()); },
                     [](const auto& /*other*/) {}},
               entry.event);
  }
  // A machine's drain includes its last tasks, which the quickest one had the least of.
  if (!machine_drains_s.empty()) night.drains_s.push_back(std::ranges::min(machine_drains_s));
  return night;
}

void count_surprise(Climate::Tally& tally, double factor, double weight) {
  if (factor < least_surprise) return;
  tally.count += weight;
  tally.log_sizes += weight * std::log(factor);
}

}  // namespace

RunSpec with_climate(RunSpec spec, const RunLog& log, const std::string& target, const std::string& job) {
  Climate climate;
  std::vector<double> drains_s;
  int own_runs = 0;
  int other_runs = 0;
  for (const RunRecord& record : log.records(latest_runs_searched)) {
    const bool is_over = record.state == RunState::Succeeded || record.state == RunState::Failed;
    // Holds and the hook hand nothing over. Their nodes serve many jobs.
    if (record.target != target || !is_over || record.handover.empty()) continue;
    const bool is_own = record.job == job;
    if (is_own ? ++own_runs > own_runs_recalled : ++other_runs > other_runs_recalled) continue;

    const Night night = night_in(log.journal(record.id)->entries(), record.elapsed);
    drains_s.insert(drains_s.end(), night.drains_s.begin(), night.drains_s.end());
    if (night.is_spot == spec.bill.spot) {
      climate.node_time += night.node_time;
      climate.losses += night.losses;
    }
    if (!night.worst) continue;
    const double weight = is_own ? 1 : weight_of_another_job;
    climate.run_time += weight * record.elapsed;
    count_surprise(climate.slowdowns, night.worst->slowdown, weight);
    if (!is_own) continue;
    climate.runs += 1;
    count_surprise(climate.larger_inputs, night.worst->input, 1);
  }
  spec.climate = climate;
  // The longer ones waited for tasks, which the forecast counts apart. A time that is too long would stop all
  // drains, and so never be corrected.
  if (count_of(drains_s) >= least_drains_seen)
    spec.drain = std::min(spec.join, Seconds{quantile(std::move(drains_s), 0.25)});
  return spec;
}

}  // namespace pacer
