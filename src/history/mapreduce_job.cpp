#include "history/mapreduce_job.h"

#include <algorithm>
#include <charconv>

#include "core/statistics.h"

namespace pacer {
namespace {

/// "/rack/host" and "tracker_host:port" both name `host`.
std::string plain_host(std::string_view name) {
  if (name.starts_with("tracker_")) name = name.substr(8, name.find(':') - 8);
  return std::string{name.substr(name.rfind('/') + 1)};
}

/// The task's number in attempt_1329348432655_0001_m_000007_0.
int partition_of(std::string_view attempt_id) {
  const std::string_view task = attempt_id.substr(0, attempt_id.rfind('_'));
  const std::string_view digits = task.substr(task.rfind('_') + 1);
  int partition = -1;
  std::from_chars(digits.data(), digits.data() + digits.size(), partition);
  return partition;
}

float seconds_between(double from_ms, double to_ms) {
  return static_cast<float>(std::max(0.0, to_ms - from_ms) / 1e3);
}

Task task_of(const std::string& id, const Attempt& attempt, double submit_ms, int executor) {
  Task task{.partition = partition_of(id),
            .executor = executor,
            .start_s = seconds_between(submit_ms, attempt.start_ms),
            .duration_s = seconds_between(attempt.start_ms, attempt.finish_ms),
            .read_mb = static_cast<float>(attempt.totals.input_mb + attempt.totals.shuffle_read_mb)};
  if (attempt.kind == StageKind::Reduce && attempt.shuffled_ms > 0) {
    task.shuffle_s = std::min(task.duration_s, seconds_between(attempt.start_ms, attempt.shuffled_ms));
    task.sort_s =
        std::min(task.duration_s - task.shuffle_s, seconds_between(attempt.shuffled_ms, attempt.sorted_ms));
  }
  return task;
}

/// By task, which is an attempt's id up to its number.
using FailedAttempts = std::multimap<std::string, const Attempt*>;

std::string task_of_attempt(const std::string& id) { return id.substr(0, id.rfind('_')); }

/// A speculative attempt that lost ran beside the winner, and delayed nothing.
float time_wasted_before(const std::string& id, const Attempt& winner, const FailedAttempts& failed) {
  float wasted_s = 0;
  for (auto [other, end] = failed.equal_range(task_of_attempt(id)); other != end; ++other) {
    const Attempt& attempt = *other->second;
    if (attempt.start_ms > 0 && attempt.finish_ms <= winner.start_ms)
      wasted_s += seconds_between(attempt.start_ms, attempt.finish_ms);
  }
  return wasted_s;
}

void close(Stage& stage) {
  std::ranges::sort(stage.tasks, {}, &Task::end_s);
  if (stage.tasks.empty()) return;
  stage.attempts = 1;
  stage.submitted_s = std::ranges::min(stage.tasks, {}, &Task::start_s).start_s;
  if (count_of(stage.tasks) < stage.task_count) return;
  stage.completed_s = stage.tasks.back().end_s();
  if (stage.task_count == 0) stage.task_count = count_of(stage.tasks);
}

void infer_slots(Trace& trace, bool separate) {
  const auto most = [&](std::optional<StageKind> kind) {
    const std::vector<int> peak = peak_concurrency(trace, kind);
    return peak.empty() ? 0 : std::ranges::max(peak);
  };
  const int slots = std::max(1, separate ? most(StageKind::Map) : most({}));
  const int reduce_slots = separate ? most(StageKind::Reduce) : 0;
  for (Executor& executor : trace.executors) {
    executor.slots = slots;
    executor.reduce_slots = reduce_slots;
  }
}

}  // namespace

void Attempt::count(std::string_view counter, double value) {
  if (value <= 0) return;
  const double mb = value / bytes_per_mb;
  // FILE_ counters are the task's own spills, not the job's input or output.
  const bool local = counter.starts_with("FILE_");
  if (counter.ends_with("BYTES_READ") && !local && kind == StageKind::Map)
    totals.input_mb = std::max(totals.input_mb, mb);
  if (counter.ends_with("BYTES_WRITTEN") && !local) totals.output_mb = std::max(totals.output_mb, mb);
  if (counter == "MAP_OUTPUT_MATERIALIZED_BYTES") totals.shuffle_write_mb = mb;
  if (counter == "MAP_OUTPUT_BYTES" && totals.shuffle_write_mb == 0) totals.shuffle_write_mb = mb;
  if (counter == "REDUCE_SHUFFLE_BYTES") totals.shuffle_read_mb = mb;
  if (counter == "CPU_MILLISECONDS") totals.cpu_s = value / 1e3;
  if (counter == "GC_TIME_MILLIS") totals.gc_s = value / 1e3;
}

Trace trace_of(MapReduceJob job) {
  Trace trace = std::move(job.trace);
  trace.engine = EngineKind::MapReduce;
  trace.started_at = job.submit_ms / 1e3;
  trace.complete = job.submit_ms > 0 && job.finish_ms > 0;
  if (!trace.complete) trace.outcome = Outcome::Unfinished;
  trace.stages = {{.id = 0, .name = "map", .kind = StageKind::Map, .task_count = std::max(0, job.maps)},
                  {.id = 1,
                   .name = "reduce",
                   .kind = StageKind::Reduce,
                   .parents = {0},
                   .task_count = std::max(0, job.reduces)}};
  std::map<std::string, int> hosts;
  FailedAttempts failed;
  for (const auto& [id, attempt] : job.attempts) {
    if (attempt.outcome == Outcome::Failed) failed.emplace(task_of_attempt(id), &attempt);
  }
  trace.tasks_failed += count_of(failed);
  double last_ms = job.submit_ms;
  for (const auto& [id, attempt] : job.attempts) {
    last_ms = std::max(last_ms, attempt.finish_ms);
    if (attempt.outcome != Outcome::Succeeded) continue;
    ++trace.tasks_succeeded;
    if (attempt.start_ms <= 0) continue;
    const auto [host, fresh] = hosts.try_emplace(plain_host(attempt.host), count_of(hosts));
    if (fresh) trace.executors.push_back({.id = host->first, .host = host->first});
    Stage& stage = trace.stages[attempt.kind == StageKind::Map ? 0 : 1];
    stage.tasks.push_back(task_of(id, attempt, job.submit_ms, host->second));
    stage.tasks.back().wasted_s = time_wasted_before(id, attempt, failed);
    stage.totals += attempt.totals;
  }
  trace.end_s = std::max(0.0, (trace.complete ? job.finish_ms : last_ms) - job.submit_ms) / 1e3;
  if (job.reduces <= 0 && trace.stages[1].tasks.empty()) trace.stages.pop_back();
  for (Stage& stage : trace.stages) {
    close(stage);
    if (trace.outcome == Outcome::Succeeded && count_of(stage.tasks) < stage.task_count) {
      trace.damage = "the history lacks some of its tasks";
    }
  }
  infer_slots(trace, job.separate_slots);
  return trace;
}

}  // namespace pacer
