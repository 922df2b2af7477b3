#include <fmt/core.h>

#include "advise/pipeline_plan.h"
#include "config/common_options.h"
#include "config/readers.h"
#include "config/targets.h"
#include "config/workload.h"
#include "control/registry.h"
#include "session/target_market.h"

namespace pacer {
namespace {

Output read_run_output(Form& form) {
  return {.verbose = form.flag("verbose", "Show the engine's INFO lines too").is_set(),
          .fail_if_late =
              form.flag("fail-if-late", "Exit with status 4 if the job ends after its deadline").is_set()};
}

MarketRequest read_run_market(Form& form) {
  MarketRequest market = read_market(form, "the target's");
  form.option("max-nodes", "N",
              fmt::format("The most workers, an existing cluster's own included ({})", usual_max_nodes))
      .count()
      .into(market.max_nodes);
  form.option("nodes", "N", "The workers to start with (the policy's choice)").count().into(market.nodes);
  form.option("boot", "DURATION", "From ordering a cluster to the job's start (as in past runs)")
      .duration()
      .into(market.boot);
  return market;
}

/// The addresses of a webhook and of a store are secrets, and the rest of what is left out was for that one
/// start.
pipeline::Invoked invoked_by(const RawRequest& raw) {
  pipeline::Invoked invoked{raw.environment.working_folder, raw.targets.file};
  for (const auto& [name, setting] : raw.options.all()) {
    if (setting.where.starts_with("--")) invoked.options[name] = setting.words;
  }
  for (const char* name : {"webhook", "store", "run", "fresh", "json"}) invoked.options.erase(name);
  return invoked;
}

/// A target of the same name in another folder's pacer.toml may be another place, so a run's own file wins.
Target target_of_run(const std::string& name, const std::string& config_file, RawRequest raw) {
  if (name != local_target && config_file != raw.targets.file && std::filesystem::exists(config_file))
    add_config_file(raw, "resume", config_file);
  return target_named(name, raw);
}

}  // namespace

ParsedCommand read_run(Form& form, const RawRequest& raw) {
  RunRequest request{.started_at = raw.started_at, .command = raw.arguments};
  request.goal = read_goal(form, "Add no node beyond this cost; the job is never stopped for it");
  std::string target = local_target;
  form.option("on", "TARGET", "Where to run: local, or a target in pacer.toml").text().into(target);
  const bool attaches =
      form.flag("attach",
                "Run any command as it is, on the cluster that it names; a node is then an executor")
          .is_set();
  form.option("job", "NAME", "The name to keep the job's history under (the application's own)")
      .text()
      .into(request.job);
  request.input = read_job_input(form);
  const auto workload =
      form.option("workload", "PATH", "A batch or a pipeline of jobs with their commands, in TOML").text();
  form.option("policy", "POLICY",
              described("How to steer (" + policy_kinds().front().name + "):", policy_kinds()))
      .text()
      .into(request.policy);
  read_modelling(form, request.modelling);
  request.market = read_run_market(form);
  request.search = read_search(form);
  const std::optional<int> node_cores = read_node_cores(form);
  request.node_cpu = read_node_cpu(form);
  request.best_effort =
      form.flag("best-effort", "Run even if no plan meets the goal, or the deadline has passed").is_set();
  request.dry_run = form.flag("dry-run", "Show the plan and what it may cost, and start nothing").is_set();
  form.option("run", "ID", "The run's id, of 12 hexadecimal digits (a new one)").text().into(request.run_id);
  request.webhook = read_webhook(form, raw);
  const bool is_fresh =
      form.flag("fresh", "Start a pipeline anew, although tonight's run of it is unfinished").is_set();
  // One in pacer.toml is for other commands, and must not stop a job that is only wrapped.
  const bool has_workload =
      workload && (!attaches || request.command.empty() || raw.options.where("workload").starts_with("--"));
  if (has_workload && !request.command.empty())
    workload.reject("there is a command too", "put each job's command in the workload file");
  if (has_workload) request.workload = read_workload(*workload, form.deadlines());
  const bool is_pipeline = pipeline::is_pipeline(request.workload);
  if (attaches && has_workload && !is_pipeline)
    workload.reject("with --attach it must be a pipeline",
                    "add after = [...] to the jobs that wait for others, or after = [] to one");

  std::optional<AttachRequest> attachment;
  if (attaches || form.is_blank()) {
    attachment = read_attachment(form, request, raw.options);
    if (!is_pipeline) return {std::move(*attachment), read_run_output(form)};
  } else {
    refuse_attach_options(raw.options);
    request.target = target_named(target, raw, {node_cores, request.node_cpu});
  }
  if (is_pipeline) {
    const std::optional<std::string> deadline = raw.options.text("deadline");
    ConductRequest conduct{{.run = std::move(request),
                            .file = std::filesystem::weakly_canonical(raw.environment.absolute(*workload)),
                            .invoked = invoked_by(raw),
                            .starts_afresh = is_fresh,
                            .deadline_is_a_moment = deadline && !parse_duration(*deadline)}};
    if (attachment)
      std::tie(conduct.pipeline.attach, conduct.listening) =
          std::tie(attachment->wrap.terms, attachment->listening);
    return {std::move(conduct), read_run_output(form)};
  }
  return {std::move(request), read_run_output(form)};
}

ParsedCommand read_resume(Form& form, const RawRequest& raw) {
  const auto find_target = [raw](const std::string& name, const std::string& config_file) {
    return target_of_run(name, config_file, raw);
  };
  return {ResumeRequest{first_argument(raw), find_target, read_webhook(form, raw)}, read_run_output(form)};
}

ParsedCommand read_cancel(Form& /*form*/, const RawRequest& raw) {
  return {CancelRequest{first_argument(raw)}};
}

ParsedCommand read_cleanup(Form& form, const RawRequest& raw) {
  std::string target = local_target;
  const Field on = form.option("on", "TARGET", "The target to clean");
  on.text().into(target);
  CleanupRequest request{.target = target_named(target, raw), .mentions_other_targets = !on.is_given()};
  form.option("run", "ID", "Release this run's machines, whichever store started it")
      .text()
      .into(request.only_run);
  if (request.only_run && request.only_run->empty())
    request.only_run.reject("it is empty", "give a run's id");
  request.dry_run = form.flag("dry-run", "List the machines, and release none").is_set();
  return {std::move(request)};
}

ParsedCommand read_runs_command(Form& form, const RawRequest& /*raw*/) {
  ListRunsRequest request;
  form.option("limit", "N", "How many runs to list").count().into(request.limit);
  return {request};
}

ParsedCommand read_report(Form& form, const RawRequest& raw) {
  return {ReportRequest{first_argument(raw),
                        form.option("output", "PATH", "The file to write (pacer-RUN.html)").text()}};
}

ParsedCommand read_doctor(Form& form, const RawRequest& raw) {
  DoctorRequest request{.read_target = [raw](const std::string& name) { return target_named(name, raw); }};
  if (const auto only = form.option("on", "TARGET", "The one target to check (all)").text()) {
    request.targets = {*only};
    return {std::move(request)};
  }
  request.targets = {local_target};
  for (const auto& [name, table] : raw.targets.by_name) {
    if (name != local_target) request.targets.push_back(name);
  }
  return {std::move(request)};
}

}  // namespace pacer
