#include "conduct/preparation.h"

#include <fmt/core.h>

#include "core/clock.h"
#include "core/text.h"
#include "io/secrets.h"
#include "io/subprocess.h"
#include "plan/pipeline/shares.h"
#include "run/runs.h"
#include "session/target_market.h"

namespace pacer::pipeline {
namespace {

/// Two readings of one time of day differ by no more.
constexpr double same_deadline_within_s = 2;
/// After a longer pause, the same command is no retry. A trial by day has the deadline of the night's run.
constexpr double retried_within_s = 4 * 3600;

void check_command_of(const WorkloadJob& job, bool is_rented, const Environment& environment) {
  if (job.command.empty()) {
    throw InputError({.cause = fmt::format("the workload has no command for '{}'", job.name),
                      .remedy = R"(add command = ["spark-submit", "job.py"])"});
  }
  if (!is_rented && !find_program(environment, job.command.front()))
    throw InputError({job.command.front(), fmt::format("'{}' has no such program", job.name),
                      "install it, make it executable, or put it on PATH"});
}

/// It would run on this computer, with no cluster and no word of that.
void refuse_a_job_in_a_shell(const WorkloadJob& job) {
  if (job.command.size() != 3 || job.command[1] != "-c") return;
  std::vector<std::string> words = split(job.command[2], ' ');
  std::erase_if(words, [](const std::string& word) { return word.empty() || contains(word, "="); });
  if (!needs_a_cluster(words)) return;
  throw InputError(
      {job.name, "its command needs a shell, so pacer cannot give it a cluster",
       R"(write it as a list, like ["spark-submit", "job.py", "an argument"], or add --attach)"});
}

Progress fresh_progress(const RunPipelineRequest& request, const Graph& graph,
                        const Environment& environment) {
  const RunRequest& run = request.run;
  Progress progress{request.file, run.started_at + deadline_of(run.goal, run.workload, graph).count(),
                    waiting_steps_of(graph), request.invoked};
  for (int step = 0; step < graph.size(); ++step) {
    const WorkloadJob& job = run.workload[step];
    if (job.deadline) progress.steps[step].deadline = run.started_at + job.deadline->count();
    progress.steps[step].command_mark =
        fingerprint_of(masked(join(job.command, "\n"), secrets_in(environment, job.command)));
  }
  return progress;
}

/// Tomorrow's run must not be taken for the rest of today's, or it would skip the jobs that were done today.
bool is_the_same_night(const Progress& earlier, const Progress& fresh, bool deadline_is_a_moment) {
  const auto has_changed = [&](const StepProgress& done) {
    const auto now = std::ranges::find(fresh.steps, done.name, &StepProgress::name);
    return done.state == StepState::Succeeded && now != fresh.steps.end() &&
           now->command_mark != done.command_mark;
  };
  const auto is_recent = [](const StepProgress& step) {
    return step.state == StepState::Running || unix_now() - step.ended_at < retried_within_s;
  };
  const bool is_current = (!deadline_is_a_moment && unix_now() < earlier.deadline) ||
                          std::abs(earlier.deadline - fresh.deadline) < same_deadline_within_s;
  return is_current && std::ranges::any_of(earlier.steps, is_recent) &&
         std::ranges::none_of(earlier.steps, has_changed);
}

/// A job that may still run can be taken over only under its own name, on its own target.
void check_that_it_can_go_on(const RunRecord& record, const Progress& earlier, const Progress& fresh,
                             const std::string& target) {
  for (const StepProgress& step : earlier.steps) {
    if (step.state != StepState::Running) continue;
    if (record.target != target)
      throw InputError({record.id, fmt::format("'{}' may still run, on {}", step.name, record.target),
                        "go on there, with: pacer resume " + record.id});
    if (std::ranges::count(fresh.steps, step.name, &StepProgress::name) == 0)
      throw InputError({record.id, fmt::format("'{}' may still run, but is not in the file", step.name),
                        "put it back; or end it with pacer cleanup, and add --fresh"});
  }
}

/// Its clusters' own runs stay crashed until they are cleaned up.
void give_up(RunRecord record, RunLog log) {
  if (record.state != RunState::Running) return;
  record.state = RunState::Interrupted;
  log.save(record);
}

/// The file may have been mended since, so the steps are its own.
Progress carried_over(const Progress& earlier, Progress fresh) {
  fresh.deadline = earlier.deadline;
  for (StepProgress& step : fresh.steps) {
    const auto was = std::ranges::find(earlier.steps, step.name, &StepProgress::name);
    if (was == earlier.steps.end()) continue;
    StepProgress kept = *was;
    kept.after = std::move(step.after);
    kept.command_mark = std::move(step.command_mark);
    step = std::move(kept);
  }
  return fresh;
}

/// Takes up the run that this command goes on with, if there is one.
void go_on_if_unfinished(const RunPipelineRequest& request, PreparedPipeline& prepared, Services& services) {
  const RunLog log = services.store().run_log();
  const std::optional<RunRecord> record =
      request.goes_on_with ? log.find(*request.goes_on_with) : log.latest_of_pipeline(request.file);
  if (!record || record->state == RunState::Succeeded) return;
  const Progress earlier = progress_of(record->id, log).value_or(Progress{});
  const bool is_live = as_it_stands(*record, services).state == RunState::Running;
  if (!request.goes_on_with && (request.starts_afresh || !is_the_same_night(earlier, prepared.progress,
                                                                            request.deadline_is_a_moment))) {
    if (!is_live && !request.run.dry_run) give_up(*record, log);
    services.reporter().note(fmt::format("run {} of this pipeline {}; this is a new one", record->id,
                                         is_live ? "still goes on" : "did not finish"));
    return;
  }
  if (is_live && !request.run.dry_run)
    throw InputError({record->id, "this run of the pipeline still goes on",
                      "wait for it, stop it with 'pacer cancel', or add --fresh"});
  check_that_it_can_go_on(*record, earlier, prepared.progress,
                          request.attach ? attached_target : request.run.target.name);
  prepared.record = *record;
  prepared.progress = carried_over(earlier, std::move(prepared.progress));
  prepared.goes_on = true;
  services.reporter().note(fmt::format("going on with run {}, whose deadline is {}; --fresh starts anew",
                                       record->id, format_time(earlier.deadline)));
}

/// What an earlier step is to write is not there yet.
JobInput input_before_the_start(const WorkloadJob& job, double input_factor) {
  if (!job.input.paths || job.after.value_or(std::vector<std::string>{}).empty())
    return input_of(job, input_factor);
  WorkloadJob unmeasured = job;
  unmeasured.input.paths.reset();
  return input_of(unmeasured, input_factor);
}

}  // namespace

bool rents_a_cluster(const RunPipelineRequest& request, int step) {
  return !request.attach && needs_a_cluster(request.run.workload[step].command);
}

JobInput input_of(const WorkloadJob& job, double input_factor) {
  JobInput input = job.input;
  if (!input.size_mb && !input.paths && !input.factor && input_factor != 1) input.factor = input_factor;
  return input;
}

RunRequest request_for(const RunPipelineRequest& request, int step, double input_factor) {
  const WorkloadJob& job = request.run.workload[step];
  RunRequest own = request.run;
  own.started_at = unix_now();
  own.workload.clear();
  own.command = job.command;
  own.job = job.name;
  own.input = input_of(job, input_factor);
  if (job.from) own.workload = {{job.name, job.from, own.input, std::nullopt, job.command}};
  own.goal = {.deadline = Seconds{1}};
  own.search = {};
  own.run_id.reset();
  own.best_effort = true;
  return own;
}

Step step_for(const RunPipelineRequest& request, int step, double input_factor, Services& services) {
  const WorkloadJob& job = request.run.workload[step];
  const JobInput input = input_before_the_start(job, input_factor);
  if (request.attach)
    return attached_step(*request.attach, job.name, question_of(input, services.environment()), services);
  if (!rents_a_cluster(request, step))
    return command_step(job.name, services.store(), request.run.modelling.confidence)
        .value_or(Step{.is_guess = true});
  RunRequest own = request_for(request, step, input_factor);
  own.input = input;
  for (WorkloadJob& listed : own.workload) listed.input = input;
  // An earlier step may write this one's files.
  own.dry_run = own.dry_run || !job.after.value_or(std::vector<std::string>{}).empty();
  return prepare_step(own, services);
}

PreparedPipeline prepare_pipeline(const RunPipelineRequest& request, Services& services) {
  const RunRequest& run = request.run;
  const Graph graph = graph_of(run.workload);
  for (int step = 0; step < graph.size(); ++step) {
    check_command_of(run.workload[step], run.dry_run || rents_a_cluster(request, step),
                     services.environment());
    if (!request.attach) refuse_a_job_in_a_shell(run.workload[step]);
  }
  PreparedPipeline prepared{.progress = fresh_progress(request, graph, services.environment())};
  go_on_if_unfinished(request, prepared, services);
  if (!prepared.goes_on) {
    if (request.missed_deadline) throw InputError(*request.missed_deadline);
    check_run_id(run.run_id, services);
    prepared.record =
        pipeline_record(run.run_id.value_or(new_run_id()), std::filesystem::path{request.file}.stem(),
                        run.started_at, prepared.progress.deadline);
  }

  const UnixTime origin = prepared.record.started_at;
  const int usual_most = request.attach ? unlimited_nodes : usual_max_nodes;
  Workflow& workflow =
      prepared.workflow = {graph,
                           {},
                           prepared.progress.deadline - origin,
                           run.modelling.confidence,
                           with_defaults_of(run.target, run.market).max_nodes.value_or(usual_most)};
  std::vector<Standing> standings(graph.size());
  for (int step = 0; step < graph.size(); ++step) {
    const StepProgress& progress = prepared.progress.steps[step];
    const bool is_done = progress.state == StepState::Succeeded;
    workflow.steps.push_back(is_done ? Step{} : step_for(request, step, 1, services));
    if (progress.deadline) workflow.steps.back().deadline_s = *progress.deadline - origin;
    if (is_done) standings[step].phase = Standing::Phase::Done;
  }
  prepared.planned =
      plan_of(what_is_left(workflow, standings,
                           std::max(0.0, (prepared.goes_on ? unix_now() : run.started_at) - origin)),
              run.goal.budget);
  prepared.record.target = request.attach ? attached_target : run.target.name;
  if (prepared.record.cost_unit.empty())
    prepared.record.cost_unit = request.attach ? request.attach->tariff.unit : prepared.planned.cost_unit;
  return prepared;
}

}  // namespace pacer::pipeline
