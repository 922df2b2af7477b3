#include "advise/why/why.h"

#include <fmt/core.h>

#include <ranges>

#include "advise/sources.h"
#include "core/errors.h"
#include "core/input_size.h"
#include "core/statistics.h"
#include "core/text.h"

namespace pacer {
namespace {

constexpr int earlier_runs_weighed = 7;
/// Runs differ by this much for no reason that is worth a name.
constexpr double usual_scatter = 0.05;
constexpr double least_part_s = 0.05;
constexpr double costly_above = 1.2;

/// A job's runs, oldest first, and the store that has their traces and records, if one does.
struct Lineage {
  std::vector<PastRun> runs;
  const Store* store = nullptr;

  [[nodiscard]] std::shared_ptr<const Trace> trace_of(const PastRun& run) const {
    return run.trace || store == nullptr ? run.trace : store->history().trace(run.identity);
  }
};

Lineage stored_lineage(const Store& store, const std::string& job) {
  Lineage lineage{store.history().runs(job, 1), &store};
  put_on_one_measure(lineage.runs);
  return lineage;
}

/// The time around a job of a batch was the other jobs'.
TimedRun timed(const PastRun& run, const Trace& trace, const std::optional<RunRecord>& record) {
  if (!record || record->job != run.job) return {trace, run.input_mb};
  const double outside_s = record->elapsed.count() - trace.end_s;
  const double before_s = std::clamp(trace.started_at - record->started_at, 0.0, std::max(0.0, outside_s));
  return {trace, run.input_mb, before_s, outside_s - before_s};
}

/// Of those that were started in the same way, where there are any.
std::vector<const PastRun*> runs_before(const Lineage& lineage, const PastRun& run) {
  std::vector<const PastRun*> earlier;
  for (const bool only_alike : {true, false}) {
    for (const PastRun& other : std::views::reverse(lineage.runs)) {
      const bool is_alike = other.was_run_by_pacer() == run.was_run_by_pacer();
      const bool is_a_log = other.trace || !other.id().empty();
      if (&other < &run && other.flaw.empty() && is_a_log && (is_alike || !only_alike) &&
          count_of(earlier) < earlier_runs_weighed)
        earlier.push_back(&other);
    }
    if (!earlier.empty()) break;
  }
  return earlier;
}

void compare_with_earlier(const Lineage& lineage, const PastRun& run, const TimedRun& now,
                          Explanation& explanation) {
  std::vector<const PastRun*> earlier = runs_before(lineage, run);
  if (earlier.empty()) return;
  std::ranges::stable_sort(earlier, {}, &PastRun::runtime);
  const PastRun& middle = *earlier[(earlier.size() - 1) / 2];
  const std::shared_ptr<const Trace> trace = lineage.trace_of(middle);
  if (!trace) return;
  const bool has_a_record = middle.was_run_by_pacer() && run.was_run_by_pacer() && lineage.store != nullptr;
  const TimedRun usual =
      timed(middle, *trace, has_a_record ? lineage.store->run_log().find(middle.id()) : std::nullopt);
  explanation.usual = {middle.id(), count_of(earlier), usual.time_s(), digest_of(*trace).holding};
  explanation.parts = time_parts(usual, now);

  double slight_s = 0;
  std::erase_if(explanation.parts, [&](const TimePart& part) {
    const bool is_slight = part.cause == Cause::Other ||
                           std::abs(part.time_s) < std::max(least_part_s, usual_scatter / 10 * now.time_s());
    slight_s += is_slight ? part.time_s : 0;
    return is_slight;
  });
  if (std::abs(slight_s) > 1e-6) explanation.parts.push_back({Cause::Other, slight_s});
  std::ranges::stable_sort(explanation.parts, std::greater{}, &TimePart::time_s);
}

std::string comparison_in_words(const Explanation& explanation, const UsualRun& usual, bool is_late) {
  const double longer_s = explanation.time_s - usual.time_s;
  const std::string times = fmt::format("{} against {}", format_duration(Seconds{explanation.time_s}),
                                        format_duration(Seconds{usual.time_s}));
  const bool was_always_late = is_late && usual.time_s > explanation.deadline_s;
  if (explanation.parts.empty() ||
      (std::abs(longer_s) < usual_scatter * usual.time_s && (!is_late || was_always_late)))
    return fmt::format("It took about as long as usual, {}{}.", times,
                       is_late ? ": the deadline is too tight for it" : "");
  const TimePart& main = longer_s > 0 ? explanation.parts.front() : explanation.parts.back();
  return fmt::format("It took {} {} than usual, {}; {} {} from {}{}.",
                     format_duration(Seconds{std::abs(longer_s)}), longer_s > 0 ? "longer" : "less", times,
                     format_duration(Seconds{std::abs(main.time_s)}), longer_s > 0 ? "came" : "was gained",
                     main.in_words(), main.evidence.empty() ? "" : ", " + main.evidence);
}

std::string summary_of(const Explanation& explanation) {
  const bool is_late = explanation.deadline_s && explanation.time_s > *explanation.deadline_s;
  if (is_late && explanation.deadline_s < 0) return "It started after its deadline.";
  if (!explanation.usual)
    return fmt::format("It took {}, and the job has no earlier log to set it against.",
                       format_duration(Seconds{explanation.time_s}));
  std::string summary = comparison_in_words(explanation, *explanation.usual, is_late);
  const double cost_ratio =
      explanation.holding.value_or(Holding{}).core_s / std::max(1e-9, explanation.usual->holding.core_s);
  if (cost_ratio > costly_above * std::max(1.0, explanation.time_s / explanation.usual->time_s))
    summary += fmt::format(" It held {:.1f} times the usual core-hours, on more executors.", cost_ratio);
  return summary;
}

Explanation explain_logged(const Lineage& lineage, const PastRun& run, const std::optional<RunRecord>& record,
                           const RunEnding& ending) {
  Explanation explanation{.run_id = run.id(), .job = run.job, .time_s = run.runtime.count()};
  const std::shared_ptr<const Trace> trace = lineage.trace_of(run);
  if (!trace)
    throw InputError(
        {run.job, "its latest run is a row of a table, which shows no tasks", "import the run's log"});
  const TimedRun now = timed(run, *trace, record);
  explanation.time_s = now.time_s();
  explanation.holding = digest_of(*trace).holding;
  if (record && record->job == run.job) explanation.deadline_s = record->deadline.count();

  if (trace->outcome == Outcome::Failed || (!trace->error.empty() && !record)) {
    explanation.failure = diagnose(trace.get(), ending);
    explanation.summary = explanation.failure->summary;
  } else if (trace->outcome == Outcome::Unfinished || !trace->damage.empty() || trace->is_stream ||
             run.slots == 0 || trace->tasks_succeeded == 0) {
    explanation.summary = fmt::format("It cannot be set against other runs: {}.", run.flaw);
  } else {
    compare_with_earlier(lineage, run, now, explanation);
    explanation.summary = summary_of(explanation);
  }
  return explanation;
}

/// Of a batch, the job that failed, else the one that lost the most time.
std::optional<Explanation> explain_jobs_of(const RunRecord& record, const RunEnding& ending,
                                           const Store& store) {
  std::vector<std::string> names = {record.job, store.history().job_of_id(record.id).value_or("")};
  for (const std::string& part : split(record.job, ',')) names.emplace_back(trim(part));
  std::ranges::sort(names);
  names.erase(std::unique(names.begin(), names.end()), names.end());
  const auto gravity = [](const Explanation& one) {
    return std::pair{one.failure.has_value(), one.usual ? one.time_s - one.usual->time_s : 0};
  };
  std::optional<Explanation> gravest;
  for (const std::string& name : names) {
    const Lineage lineage = stored_lineage(store, name);
    const auto run = std::ranges::find(lineage.runs, record.id, &PastRun::id);
    if (run == lineage.runs.end() || !lineage.trace_of(*run)) continue;
    Explanation explanation = explain_logged(lineage, *run, record, ending);
    if (name != record.job) explanation.summary = fmt::format("'{}': {}", name, explanation.summary);
    if (!gravest || gravity(explanation) > gravity(*gravest)) gravest = std::move(explanation);
  }
  return gravest;
}

Explanation explain_file(const std::string& location, Services& services) {
  std::vector<JobHistory> jobs = jobs_in(services, location, {});
  if (jobs.size() > 1)
    throw InputError({location, fmt::format("it holds {} jobs", jobs.size()), "give the log of one run"});
  Lineage lineage{std::move(jobs.front().runs)};
  if (lineage.runs.size() == 1 && services.has_a_store()) {
    PastRun run = std::move(lineage.runs.front());
    lineage = {services.store().history().runs(
                   services.store().history().job_of_run(run.identity).value_or(run.job), 0),
               &services.store()};
    std::erase_if(lineage.runs, [&](const PastRun& other) { return other.started_at >= run.started_at; });
    lineage.runs.push_back(std::move(run));
  }
  put_on_one_measure(lineage.runs);
  return explain_logged(lineage, lineage.runs.back(), std::nullopt, {});
}

}  // namespace

Explanation explain(const RunRecord& record, const RunEnding& ending, const Store& store) {
  Explanation plain{.run_id = record.id, .job = record.job, .time_s = record.elapsed.count()};
  if (record.deadline != Seconds{}) plain.deadline_s = record.deadline.count();
  if (record.state == RunState::Succeeded || record.state == RunState::Failed) {
    std::optional<Explanation> logged = explain_jobs_of(record, ending, store);
    if (logged && logged->failure.has_value() == (record.state == RunState::Failed))
      return std::move(*logged);
  }
  if (store.run_log().progress(record.id)) {
    plain.summary =
        ending.why.empty() ? "It is a pipeline; 'pacer why' takes the runs of its jobs." : ending.why;
    return plain;
  }
  const std::string reason = ending.error.empty() ? "" : ": " + ending.error;
  switch (record.state) {
    case RunState::Failed:
      plain.failure = diagnose(nullptr, ending);
      plain.summary = plain.failure->summary;
      break;
    case RunState::Succeeded:
      plain.summary = "It left no log to look into.";
      break;
    case RunState::Refused:
      plain.summary = fmt::format("It was not started{}.", reason);
      break;
    case RunState::Running:
      plain.summary = "It has no recorded end yet; 'pacer runs' shows whether it still runs.";
      break;
    default:
      plain.summary = fmt::format("It was stopped after {}{}.", format_duration(record.elapsed), reason);
  }
  return plain;
}

Explanation explain(const WhyRequest& request, Services& services) {
  const std::string& name = request.run;
  if (services.has_a_store()) {
    const Store& store = services.store();
    const RunLog log = store.run_log();
    const Lineage lineage = stored_lineage(store, store.history().job_of_id(name).value_or(name));
    const auto runs = std::views::reverse(lineage.runs);
    const auto named = std::ranges::find(runs, name, &PastRun::id);
    const PastRun* run = named != runs.end() ? &*named : (runs.empty() ? nullptr : &runs.front());
    std::optional<RunRecord> record = log.find(name);
    if (!record && named == runs.end()) {
      // The job's latest run may have left no log.
      for (RunRecord& latest : log.latest_of_each_job(/*with_refused=*/true)) {
        if (latest.job == name && (run == nullptr || latest.started_at > run->started_at))
          record = std::move(latest);
      }
    }
    if (!record && run != nullptr && run->was_run_by_pacer()) record = log.find(run->id());
    if (record) return explain(*record, log.ending(record->id), store);
    if (run != nullptr) return explain_logged(lineage, *run, std::nullopt, {});
  }
  if (is_a_location(name, services.environment())) return explain_file(name, services);
  throw InputError(
      {name, "there is no such run, job or log", "'pacer runs' and 'pacer jobs NAME' list the ids of runs"});
}

}  // namespace pacer
