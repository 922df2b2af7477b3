#include <fmt/core.h>

#include "cli/commands.h"
#include "cli/output.h"
#include "core/statistics.h"
#include "core/text.h"
#include "core/variant.h"
#include "view/savings_words.h"

namespace pacer {
namespace {

constexpr size_t stages_listed = 25;
constexpr size_t runs_listed = 20;

Json json_of_log(const Inspection& inspection) {
  const Trace& trace = *inspection.run.trace;
  Json stages = Json::array();
  for (const StageInsight& stage : inspection.stages) {
    stages.push_back({{"id", stage.id},
                      {"name", stage.name},
                      {"tasks", stage.tasks},
                      {"start_s", stage.start.count()},
                      {"duration_s", stage.duration.count()},
                      {"median_task_s", stage.median_task.count()},
                      {"skew", stage.skew},
                      {"input_mb", stage.totals.input_mb},
                      {"shuffle_read_mb", stage.totals.shuffle_read_mb},
                      {"shuffle_write_mb", stage.totals.shuffle_write_mb},
                      {"spill_mb", stage.totals.spill_mb},
                      {"critical", stage.critical}});
  }
  Json log = {{"path", inspection.run.source},
              {"engine", name_of(trace.engine)},
              {"engine_version", trace.engine_version},
              {"app_id", trace.app_id},
              {"attempt", trace.attempt},
              {"name", trace.name},
              {"complete", trace.complete},
              {"duration_s", trace.complete ? Json(trace.end_s) : Json()},
              {"tasks_succeeded", trace.tasks_succeeded},
              {"tasks_failed", trace.tasks_failed}};
  log.update(json_of_run(inspection.run));
  log.update({{"executors", inspection.shape.executors},
              {"slots", inspection.shape.slots},
              {"driver_share", inspection.driver_share},
              {"idle_slot_s", inspection.idle_slot_time.count()},
              {"idle_share", inspection.idle_share},
              {"useful_nodes", inspection.useful_nodes},
              {"warnings", trace.warnings},
              {"settings", trace.settings},
              {"stages", stages}});
  return log;
}

void print_runs(const std::vector<PastRun>& runs) {
  Rows rows = {{"job", "run", "started", "type", "nodes", "input", "time", "parameters", ""}};
  const size_t first = runs.size() - std::min(runs.size(), runs_listed);
  for (size_t i = first; i < runs.size(); ++i) {
    const PastRun& run = runs[i];
    std::vector<std::string> parameters;
    for (const auto& [name, value] : run.parameters) parameters.push_back(fmt::format("{}={}", name, value));
    rows.push_back({shortened(run.job, 30), run.id(), run.started_at > 0 ? format_time(run.started_at) : "",
                    run.instance_type, std::to_string(run.nodes),
                    run.input_mb ? format_size(*run.input_mb) : "", format_duration(run.runtime),
                    join(parameters, " "),
                    !run.flaw.empty() ? "not learned from: " + run.flaw
                    : run.resized     ? "resized"
                                      : ""});
  }
  print_table(rows, "llllrrrll");
  if (first > 0)
    print_line(
        fmt::format("  and {} before these; --json lists all", counted(static_cast<long>(first), "run")));
}

void print_stages(std::vector<StageInsight> stages) {
  const size_t count = stages.size();
  std::ranges::stable_sort(stages, std::greater{}, &StageInsight::duration);
  stages.resize(std::min(count, stages_listed));
  std::ranges::stable_sort(stages, {}, &StageInsight::start);
  Rows rows = {
      {"", "stage", "name", "start", "time", "tasks", "median", "skew", "read", "shuffled", "spill"}};
  for (const StageInsight& stage : stages) {
    rows.push_back({stage.critical ? "*" : "", std::to_string(stage.id), shortened(stage.name, 28),
                    format_duration(stage.start), format_duration(stage.duration),
                    std::to_string(stage.tasks), format_duration(stage.median_task),
                    fmt::format("{:.1f}x", stage.skew),
                    format_size(stage.totals.input_mb + stage.totals.shuffle_read_mb),
                    format_size(stage.totals.shuffle_write_mb), format_size(stage.totals.spill_mb)});
  }
  print_table(rows, "lrlrrrrrrrr");
  print_line(count > stages.size()
                 ? fmt::format("  * on the critical path; these are the longest of {} stages", count)
                 : "  * on the critical path");
}

void print_log(const Inspection& inspection) {
  const PastRun& run = inspection.run;
  const Trace& trace = *run.trace;
  print_line(fmt::format("{} ({}{})", trace.name.empty() ? run.job : trace.name, trace.app_id,
                         trace.attempt.empty() ? "" : ", attempt " + trace.attempt));
  print_line("  " + run.source);
  print_line(fmt::format("  {} {} in {}{}: {} done, {} failed", name_of(trace.engine),
                         trace.engine_version.empty() ? "job" : trace.engine_version,
                         trace.complete ? "" : "at least ", format_duration(run.runtime),
                         counted(trace.tasks_succeeded, "task"), trace.tasks_failed));
  if (!run.flaw.empty()) print_line("  Not to be learned from: " + run.flaw);
  for (const std::string& warning : trace.warnings) print_line("  Warning: " + warning);
  if (inspection.useful_nodes > 0) {
    print_line(fmt::format("  {} with {} on {}{}{}", counted(inspection.shape.executors, "executor"),
                           counted(inspection.shape.slots, "slot"), counted(run.nodes, "node"),
                           run.instance_type.empty() ? "" : " of " + run.instance_type,
                           run.resized ? ", at its largest" : ""));
    print_stages(inspection.stages);
    print_line(
        fmt::format("  No task ran for {} of the time (the driver's share). Slots were idle for {} ({}).",
                    percent(inspection.driver_share), percent(inspection.idle_share),
                    format_duration(inspection.idle_slot_time)));
    print_line(fmt::format("  Past about {}, doubling the cluster saves less than a fifth of the time.",
                           counted(inspection.useful_nodes, "node")));
  }
  print_line();
}

void print_skipped(const std::vector<Skipped>& skipped) {
  for (const Skipped& one : skipped) print_line(fmt::format("Skipped {}: {}", one.path, one.in_words()));
}

void list_jobs(Console& console) {
  const std::vector<JobSummary> list = console.services.store().history().jobs();
  Rows rows = {{"job", "runs", "learned from", "nodes", "core-hours", "last run"}};
  for (const JobSummary& job : list) {
    const std::string last = job.last_run > 0 ? format_time(job.last_run) : "";
    rows.push_back({job.name, std::to_string(job.runs), std::to_string(job.learned_from),
                    job.min_nodes == job.max_nodes ? std::to_string(job.max_nodes)
                                                   : fmt::format("{}-{}", job.min_nodes, job.max_nodes),
                    job.core_s > 0 ? format_amount(job.core_s / 3600) : "", last});
  }
  if (console.output.json)
    print_json(document_of(list));
  else if (list.empty())
    print_line("No jobs yet. 'pacer import' stores logs, and 'pacer run' learns from each run.");
  else
    print_table(rows, "lrrrrl");
}

void show_job(const Console& console, const JobDetail& job, double confidence) {
  Rows rows = {{"model", "tested on", "error", "bound held", "bound width"}};
  for (const ModelRecord& record : job.models) {
    if (record.runs == 0) continue;
    rows.push_back({record.model, counted(record.runs, "run"), fmt::format("{:.1f}%", 100 * record.error),
                    percent(record.bound_held), "+" + percent(record.width)});
  }
  if (console.output.json) return print_json(document_of(job));
  print_runs(job.runs);
  print_line();
  if (rows.size() == 1)
    return print_line(
        "Models are tested on setups that they were not fitted on; that takes runs on two or more.");
  print_line(
      fmt::format("On setups that each model was not fitted on, with a {} bound:", percent(confidence)));
  print_table(rows, "lrrrr");
}

}  // namespace

ExitStatus answer(const InspectRequest& request, Console& console) {
  const Inspected inspected = inspect(request, console.services);
  Json logs = Json::array();
  Json rows = Json::array();
  std::vector<PastRun> table;
  for (const Inspection& inspection : inspected.runs) {
    if (console.output.json)
      inspection.run.trace ? logs.push_back(json_of_log(inspection))
                           : rows.push_back(json_of_run(inspection.run));
    else if (inspection.run.trace)
      print_log(inspection);
    else
      table.push_back(inspection.run);
  }
  if (console.output.json) {
    print_json({{"runs", logs}, {"rows", rows}, {"skipped", json_of(inspected.skipped)}});
    return Done;
  }
  if (!table.empty()) print_runs(table);
  print_skipped(inspected.skipped);
  return Done;
}

ExitStatus answer(const ImportRequest& request, Console& console) {
  const Imported result = import_runs(request, console.services);
  if (console.output.json) {
    print_json({{"imported", result.imported},
                {"already_known", result.already_known},
                {"corrected", result.corrected},
                {"not_learned_from", result.not_learned_from},
                {"jobs", result.jobs},
                {"skipped", json_of(result.skipped)}});
    return Done;
  }
  print_skipped(result.skipped);
  print_line(fmt::format(
      "Imported {} of {}; {} known already.", counted(result.imported, "run"),
      result.jobs.size() == 1 ? "'" + result.jobs.front() + "'" : counted(count_of(result.jobs), "job"),
      result.already_known));
  if (result.corrected > 0)
    print_line(fmt::format("Of those known, {} corrected.", counted(result.corrected, "row")));
  if (result.not_learned_from > 0)
    print_line(fmt::format("{} failed, cut or empty: kept, but not learned from. 'pacer jobs NAME' says why.",
                           result.not_learned_from));
  return Done;
}

ExitStatus answer(const ListJobsRequest& /*request*/, Console& console) {
  list_jobs(console);
  return Done;
}

ExitStatus answer(const DescribeJobRequest& request, Console& console) {
  show_job(console, describe_job(request, console.services), request.confidence);
  return Done;
}

ExitStatus answer(const EditJobRequest& request, Console& console) {
  const int runs = edit_job(request, console.services);
  const char* verb = is<EditJobRequest::Forget>(request.edit) ? "Forgot" : "Moved";
  if (console.output.json)
    print_json({{"runs", runs}});
  else
    print_line(fmt::format("{} {} of '{}'.", verb, counted(runs, "run"), request.name));
  return Done;
}

ExitStatus answer(const SetDeadlineRequest& request, Console& console) {
  set_deadline(request, console.services);
  if (console.output.json)
    print_json({{"job", request.job}, {"deadline", or_null(request.deadline)}});
  else if (request.deadline.empty())
    print_line(fmt::format("'{}' has no stated deadline now.", request.job));
  else
    print_line(fmt::format("savings and advise will hold '{}' to {}.", request.job, request.deadline));
  return Done;
}

ExitStatus answer(const ExportRequest& request, Console& console) {
  const std::string table = export_runs(request, console.services);
  if (console.output.json)
    print_json({{"csv", table}});
  else
    std::fputs(table.c_str(), stdout);
  return Done;
}

ExitStatus answer(const RegisterRequest& request, Console& console) {
  register_job(request, console.services);
  const bool is_registered = request.registration.has_value();
  if (console.output.json)
    print_json({{"registered", is_registered}});
  else
    print_line(
        fmt::format("The dashboard can {}start '{}'.", is_registered ? "" : "no longer ", request.job));
  return Done;
}

}  // namespace pacer
