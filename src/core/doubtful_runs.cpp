#include "core/doubtful_runs.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/statistics.h"
#include "core/text.h"

namespace pacer {
namespace {

/// Of the longer run's time. Less does the history no harm.
constexpr double least_share_missing = 0.1;

/// A scheduler's retries of one failure come within hours, so they make no habit.
constexpr int runs_of_a_habit = 3;
constexpr double days_of_a_habit = 1;
constexpr double seconds_per_day = 86400;

/// Runs that went through the same steps.
using Kind = std::vector<const RunInSteps*>;

bool is_a_habit(const Kind& kind) {
  const auto [first, last] =
      std::ranges::minmax(kind, {}, [](const RunInSteps* r) { return r->run->started_at; });
  return count_of(kind) >= runs_of_a_habit &&
         last->run->started_at - first->run->started_at >= days_of_a_habit * seconds_per_day;
}

/// More rounds of the same steps are only a loop that took longer.
bool goes_on_to_other_work(const RunInSteps& longer, size_t from) {
  const auto work_of = [](const Step& step) {
    return std::tuple{step.name, step.operators, step.query_mark};
  };
  std::set<decltype(work_of(Step{}))> done;
  for (size_t index = 0; index < from; ++index) done.insert(work_of(longer.steps[index]));
  const bool has_news = std::any_of(longer.steps.begin() + static_cast<long>(from), longer.steps.end(),
                                    [&](const Step& step) { return !done.contains(work_of(step)); });
  return has_news && longer.steps[from].start_s < (1 - least_share_missing) * longer.run->runtime.count();
}

void mark_within_a_job(const std::map<std::vector<uint32_t>, Kind>& kinds) {
  for (auto shorter = kinds.begin(); shorter != kinds.end(); ++shorter) {
    const auto& [names, kind] = *shorter;
    if (is_a_habit(kind)) continue;
    // In this order, what begins with a list of names follows it.
    for (auto longer = std::next(shorter); longer != kinds.end(); ++longer) {
      if (std::ranges::mismatch(names, longer->first).in1 != names.end()) break;
      if (!goes_on_to_other_work(*longer->second.back(), names.size())) continue;
      for (const RunInSteps* cut : kind) {
        if (cut->run->was_run_by_pacer()) continue;  // Its exit status was seen.
        cut->run->flaw = fmt::format("it stops after {} of the job's {} steps, as when a driver dies",
                                     names.size(), longer->first.size());
      }
      break;
    }
  }
}

}  // namespace

void mark_superseded(const std::vector<PastRun*>& runs) {
  std::map<std::string, std::vector<std::pair<std::string, PastRun*>>> attempts;
  for (PastRun* run : runs) {
    const std::vector<std::string> parts = split(run->identity, '/');
    const bool is_an_attempt = parts.size() == 3 && !parts[0].empty() && !parts[1].empty();
    if (is_an_attempt && run->started_at > 0) attempts[parts[0]].emplace_back(parts[1], run);
  }
  for (const auto& [application, all] : attempts) {
    const auto last =
        std::ranges::max(all, {}, [](const auto& attempt) { return attempt.second->started_at; });
    for (const auto& [attempt, run] : all) {
      if (attempt != last.first && run->flaw.empty())
        run->flaw =
            fmt::format("attempt {} of the application followed it, so it failed", printable(last.first));
    }
  }
}

std::vector<Step> steps_of(const Trace& trace) {
  std::vector<Step> steps;
  std::map<int, size_t> of_query;
  for (const Stage& stage : trace.stages) {
    if (stage.tasks.empty()) continue;
    size_t index = steps.size();
    if (stage.sql.query >= 0) index = of_query.try_emplace(stage.sql.query, index).first->second;
    if (index == steps.size()) steps.push_back({.start_s = stage.submitted_s.value_or(0)});
    // Adaptive execution's own stages come first, and differ from night to night.
    steps[index].name = stable_hash(stage.name);
    steps[index].query_mark = stage.query_mark;
    steps[index].operators |= stage.sql.operators;
  }
  return steps;
}

void mark_cut_short(const std::vector<RunInSteps>& runs) {
  std::map<std::pair<std::string, Parameters>, std::map<std::vector<uint32_t>, Kind>> jobs;
  for (const RunInSteps& each : runs) {
    if (!each.run->flaw.empty() || each.steps.empty()) continue;
    std::vector<uint32_t> names;
    names.reserve(each.steps.size());
    for (const Step& step : each.steps) names.push_back(step.name);
    jobs[{each.run->job, each.run->parameters}][std::move(names)].push_back(&each);
  }
  for (const auto& [job, kinds] : jobs) mark_within_a_job(kinds);
}

void mark_doubtful(std::vector<PastRun>& runs) {
  std::vector<PastRun*> all;
  std::vector<RunInSteps> logs;
  for (PastRun& run : runs) {
    all.push_back(&run);
    if (run.trace && run.trace->engine == EngineKind::Spark) logs.push_back({&run, steps_of(*run.trace)});
  }
  mark_superseded(all);
  mark_cut_short(logs);
}

}  // namespace pacer
