#include "advise/inspect.h"

#include <set>

#include "core/doubtful_runs.h"
#include "core/statistics.h"
#include "sim/makespan.h"
#include "sim/profile.h"

namespace pacer {
namespace {

StageInsight insight_into(const Stage& stage, double end_s) {
  std::vector<float> durations_s;
  durations_s.reserve(stage.tasks.size());
  for (const Task& task : stage.tasks) durations_s.push_back(task.duration_s);
  const double start_s = stage.submitted_s.value_or(0);
  const double median_s = median(durations_s);
  return {stage.id,
          stage.name,
          count_of(stage.tasks),
          Seconds{start_s},
          Seconds{std::max(0.0, stage.completed_s.value_or(end_s) - start_s)},
          Seconds{median_s},
          median_s > 0 ? std::ranges::max(durations_s) / median_s : 1,
          stage.totals};
}

void add_time_shares(Inspection& inspection, const Trace& trace) {
  std::vector<std::pair<float, float>> spans;
  double busy_s = 0;
  for (const Stage& stage : trace.stages) {
    for (const Task& task : stage.tasks) {
      spans.emplace_back(task.start_s, task.end_s());
      busy_s += task.duration_s;
    }
  }
  std::ranges::sort(spans);
  double covered_s = 0;
  float reached_s = 0;
  for (const auto& [from_s, to_s] : spans) {
    covered_s += std::max(0.0F, to_s - std::max(from_s, reached_s));
    reached_s = std::max(reached_s, to_s);
  }
  double offered_s = 0;
  for (const Executor& executor : trace.executors) {
    offered_s += (executor.slots + executor.reduce_slots) *
                 std::max(0.0, executor.removed_s.value_or(trace.end_s) - executor.added_s);
  }
  if (trace.end_s > 0) inspection.driver_share = std::max(0.0, 1 - covered_s / trace.end_s);
  inspection.idle_slot_time = Seconds{std::max(0.0, offered_s - busy_s)};
  if (offered_s > 0) inspection.idle_share = inspection.idle_slot_time.count() / offered_s;
}

Inspection inspection_of(PastRun run) {
  const std::shared_ptr<const Trace> trace = run.trace;
  Inspection inspection{std::move(run)};
  if (!trace) return inspection;
  const Workload workload = workload_of(*trace);
  inspection.shape = shape_of(*trace);
  std::set<int> critical;
  for (const int stage : critical_path(workload, recorded_capacity(workload)))
    critical.insert(workload.stages[stage].source);
  for (int index = 0; index < count_of(trace->stages); ++index) {
    if (!trace->stages[index].submitted_s) continue;
    inspection.stages.push_back(insight_into(trace->stages[index], trace->end_s));
    inspection.stages.back().critical = critical.contains(index);
  }
  add_time_shares(inspection, *trace);
  if (!workload.stages.empty()) inspection.useful_nodes = useful_nodes(workload);
  // A folder of logs must not keep all their tasks in memory.
  Trace heading = *trace;
  heading.stages = std::vector<Stage>{};
  inspection.run.trace = std::make_shared<const Trace>(std::move(heading));
  return inspection;
}

void mark_doubtful_among(std::vector<Inspection>& inspections, std::vector<std::vector<Step>> steps) {
  std::vector<PastRun*> all;
  std::vector<RunInSteps> logs;
  for (size_t index = 0; index < inspections.size(); ++index) {
    PastRun& run = inspections[index].run;
    if (!run.trace) continue;
    all.push_back(&run);
    logs.push_back({&run, std::move(steps[index])});
  }
  mark_superseded(all);
  mark_cut_short(logs);
}

/// All attempts of the run with that id, else the latest log of the job with that name.
std::vector<PastRun> stored_logs_named(const std::string& name, Services& services) {
  if (is_a_location(name, services.environment()) || !services.has_a_store()) return {};
  const History history = services.store().history();
  const std::optional<std::string> job = history.job_of_id(name);
  std::vector<PastRun> runs = history.runs(job.value_or(name), 0);
  const bool has_logs = std::ranges::any_of(runs, [](const PastRun& run) { return !run.id().empty(); });
  if (!has_logs) return runs;
  std::erase_if(runs, [&](const PastRun& run) { return job ? run.id() != name : run.id().empty(); });
  if (!job) runs.erase(runs.begin(), runs.end() - 1);
  for (PastRun& run : runs) run.trace = history.trace(run.identity);
  return runs;
}

}  // namespace

Inspected inspect(const InspectRequest& request, Services& services) {
  Inspected inspected;
  std::vector<std::vector<Step>> steps;
  const auto add = [&](std::vector<PastRun> runs) {
    for (PastRun& run : runs) {
      steps.push_back(run.trace ? steps_of(*run.trace) : std::vector<Step>{});
      inspected.runs.push_back(inspection_of(std::move(run)));
    }
  };
  std::vector<std::string> locations;
  for (const std::string& name : request.locations) {
    std::vector<PastRun> stored = stored_logs_named(name, services);
    if (stored.empty()) locations.push_back(name);
    add(std::move(stored));
  }
  if (!locations.empty())
    inspected.skipped = read_runs(locations, read_options(services, request.columns), add);
  if (inspected.runs.empty()) nothing_could_be_read(inspected.skipped);
  mark_doubtful_among(inspected.runs, std::move(steps));
  return inspected;
}

}  // namespace pacer
