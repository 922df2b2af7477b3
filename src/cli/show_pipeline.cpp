#include <fmt/core.h>

#include "cli/commands.h"
#include "cli/output.h"
#include "cli/process.h"
#include "core/text.h"
#include "io/files.h"
#include "server/run_door.h"
#include "view/pipeline_views.h"

namespace pacer {
namespace {

constexpr int gantt_width = 36;
constexpr size_t longest_step_name = 28;

void print_gantt(const pipeline::PlannedPipeline& planned) {
  const auto time_at = [](double time_s) { return format_duration(Seconds{time_s}); };
  Rows rows = {{"", "job", "on", "start", "end", "end by", "cost", ""}};
  for (const int step : planned.schedule.order) {
    const pipeline::Placed& placed = planned.schedule.steps[step];
    rows.push_back({std::ranges::count(planned.critical_path, step) > 0 ? "*" : "",
                    shortened(planned.workflow.graph.name(step), longest_step_name),
                    cluster_in_words(planned, step), time_at(placed.start_s), time_at(placed.end_s),
                    time_at(placed.share_s), format_money(placed.cost),
                    gantt_row(planned, step, gantt_width)});
  }
  print_table(rows, "lllrrrrl");
  print_line("  * on the critical path; - boot, # work, . the rest of its share, | the deadline");
}

void print_steps(const pipeline::PipelineResult& result) {
  const RunRecord& record = result.record;
  const std::string times =
      fmt::format("{} of {}", format_duration(record.elapsed), format_duration(record.deadline));
  if (record.state == RunState::Succeeded)
    print_line(
        fmt::format("The {} finished {}: {}.", record.job, result.is_on_time() ? "on time" : "late", times));
  else
    print_line(fmt::format("The {} stopped after {}. 'pacer resume {}' goes on from there.", record.job,
                           times, record.id));
  if (!result.why.empty()) print_paragraph("  ", result.why);
  const auto time_at = [&](UnixTime time) {
    return time > 0 ? format_duration(Seconds{time - record.started_at}) : "";
  };
  Rows rows = {{"job", "state", "start", "end", "end by", "cost", "run"}};
  for (const pipeline::StepProgress& step : result.progress.steps) {
    const bool has_started = step.state != pipeline::StepState::Waiting;
    rows.push_back(
        {shortened(step.name, longest_step_name), has_started ? name_of(step.state) : "not started"});
    if (has_started)
      rows.back().insert(rows.back().end(), {time_at(step.started_at), time_at(step.ended_at),
                                             time_at(step.due), format_money(step.cost), step.run_id});
  }
  print_table(rows, "llrrrrl");
  print_line(fmt::format("  Run {}: cost {}.", record.id, format_cost(record.cost, record.cost_unit)));
}

ExitStatus show_result_of(const pipeline::PipelineResult& result, const Console& console) {
  if (console.terminal.finish_run(console.interruption))
    console.output.json ? print_json(document_of(result)) : print_steps(result);
  if (result.record.state != RunState::Succeeded)
    return result.record.state == RunState::Failed ? Failed : Interrupted;
  return console.output.fail_if_late && !result.is_on_time() ? Late : Done;
}

}  // namespace

ExitStatus show_plan(const pipeline::PlannedPipeline& planned, const Console& console) {
  const bool is_feasible = planned.obstacle.empty();
  if (const auto& file = console.output.plot) replace_file(*file, gantt_svg(planned));
  for (const std::string& note : planned.notes) console.terminal.note(note);
  if (console.output.json) {
    print_json(document_of(planned));
    if (!is_feasible) console.terminal.warn("no plan meets the goal, because of " + planned.obstacle);
    return is_feasible ? Done : NoPlan;
  }
  const pipeline::Schedule& schedule = planned.schedule;
  const std::string deadline = format_duration(Seconds{planned.workflow.deadline_s});
  print_paragraph(
      "", is_feasible ? fmt::format("The cheapest way to finish the pipeline by {}:", deadline)
                      : fmt::format("The pipeline cannot finish by {}, because of {}. The nearest:", deadline,
                                    planned.obstacle));
  print_line(fmt::format("  {}, at most {} ({}), cost {}", format_duration(Seconds{schedule.time_s}),
                         format_duration(Seconds{schedule.upper_s}), percent(planned.workflow.confidence),
                         format_cost(schedule.cost, planned.cost_unit)));
  print_line();
  print_gantt(planned);
  return is_feasible ? Done : NoPlan;
}

ExitStatus answer(const ConductRequest& request, Console& console) {
  pipeline::RunPipelineRequest own = request.pipeline;
  own.make_door = [&] { return std::make_unique<RunDoor>(request.listening); };
  const pipeline::PreparedPipeline prepared = prepare_pipeline(own, console.services);
  const pipeline::PlannedPipeline& planned = prepared.planned;
  if (own.run.dry_run) return show_plan(planned, console);
  if (!planned.obstacle.empty() && !own.run.best_effort && !prepared.goes_on) {
    record_refusal(own, prepared, console.services);
    const ExitStatus status = show_plan(planned, console);
    console.terminal.note("nothing was started; --best-effort runs it all the same");
    return status;
  }
  for (const std::string& note : planned.notes) console.terminal.note(note);
  if (std::ranges::none_of(planned.workflow.steps, &pipeline::Step::is_guess)) {
    console.terminal.note(fmt::format(
        "the plan: {}, at most {} ({}), cost {}; its critical path is {}",
        format_duration(Seconds{planned.schedule.time_s}), format_duration(Seconds{planned.schedule.upper_s}),
        percent(planned.workflow.confidence), format_cost(planned.schedule.cost, planned.cost_unit),
        join(planned.workflow.graph.names(planned.critical_path), " > ")));
  }
  allow_all_open_files();
  return show_result_of(conduct(own, prepared, console.services, console.user()), console);
}

std::optional<ExitStatus> resume_if_a_pipeline(const ResumeRequest& request, Console& console) {
  const RunLog log = console.services.store().run_log();
  const std::optional<RunRecord> record = log.find(request.run_id);
  const std::optional<pipeline::Progress> progress = pipeline::progress_of(request.run_id, log);
  if (!record || !progress) return std::nullopt;
  if (!progress->invoked)
    throw InputError({record->id, "another scheduler starts its jobs", "have that one run them again"});
  if (record->state == RunState::Succeeded)
    throw InputError({record->id, "it is over: succeeded", "start the pipeline again with pacer run"});

  // Its file and its commands are read as they were, from the same folder.
  const pipeline::Invoked& invoked = *progress->invoked;
  std::filesystem::current_path(invoked.folder);
  RawRequest raw{.environment = {console.services.environment().variables, invoked.folder},
                 .started_at = record->started_at};
  for (const auto& [name, words] : invoked.options) raw.options.set(name, {words, "--" + name});
  raw.options.set("best-effort", {{"true"}, "--best-effort"});
  add_config_file(raw, "run", invoked.config.empty() ? "/dev/null" : invoked.config);
  AnyRequest again = command_named("run")->parse(raw).request;
  auto* conduct = std::get_if<ConductRequest>(&again);
  if (conduct == nullptr)
    throw InputError({progress->key, "it is no pipeline any more", "put its after = [...] back"});
  conduct->pipeline.goes_on_with = record->id;
  if (!request.webhook.url.empty()) conduct->pipeline.run.webhook.url = request.webhook.url;
  Services there = console.services.with_environment(raw.environment);
  Console moved{console.output, console.terminal, console.interruption, there};
  return answer(*conduct, moved);
}

}  // namespace pacer
