#include "server/job_routes.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/clock.h"
#include "core/text.h"
#include "server/launcher.h"
#include "view/dashboard_documents.h"
#include "view/run_documents.h"
#include "view/savings_documents.h"

namespace pacer {
namespace {

constexpr int runs_in_a_job_document = 500;
constexpr int most_trials_by_request = 1000;
constexpr size_t most_sizes_by_request = 1000;
const std::string deadline_to_begin_with = "1h";

void require_job(const Call& call) {
  if (std::ranges::count(call.api.jobs(call.services.store()), call.name, &JobSummary::name) == 0)
    throw NotFound({.cause = fmt::format("'{}' has no history", call.name),
                    .remedy = "import its logs, or run it once"});
}

/// Its one source is the job that the path names, whatever pacer.toml has.
template <class Typed>
Typed job_request_of(const Call& call, const std::string& command) {
  auto request = request_of<Typed>(call, command);
  require_job(call);
  request.sources = {.jobs = {call.name}};
  return request;
}

Planned plan_as_the_command(const Call& call) {
  auto request = job_request_of<PlanRequest>(call, "plan");
  request.workload.clear();
  return plan(request, call.services);
}

Call with_options(const Call& call, const Settings& options) {
  return {call.api, call.services, options, call.name, call.request, call.caller};
}

/// The call's options for a plan, with a goal: its own, else that of pacer.toml, else the job's deadline.
/// A run needs a deadline, with a budget or without.
Settings options_with_a_goal(const Call& call, bool is_for_a_run) {
  Settings options;
  for (const auto& [name, setting] : call.options.all()) {
    if (name != "registered") options.set(name, setting);
  }
  const Settings none;
  const Settings configured = raw_request_of(with_options(call, none), "plan").options;
  for (const char* name : {"deadline", "budget"}) {
    if (configured.has(name) && !options.has(name)) options.set(name, configured.all().at(name));
  }
  if (options.has("deadline") || (options.has("budget") && !is_for_a_run)) return options;
  const std::optional<std::string> own =
      call.services.store().history().document(call.name, deadline_document);
  options.set("deadline", {{own.value_or(deadline_to_begin_with)}, "deadline"});
  return options;
}

/// `06:00` may mean another day by the time that the start is confirmed.
std::string with_its_date(const std::string& deadline) {
  if (parse_duration(deadline)) return deadline;
  const UnixTime now = unix_now();
  return format_time(now + parse_deadline(deadline, now, "deadline").left.count());
}

Json json_of_start(const RunPlan& run, const std::string& deadline) {
  const ClusterLaunch& launch = run.clusters.front();
  const double most_cost = cost_at_the_limit(run);
  return {{"target", launch.target.name},
          {"deadline", with_its_date(std::string{trim(deadline)})},
          {"max_nodes", launch.spec.max_nodes},
          {"cost_at_the_limit", most_cost > 0 ? Json(most_cost) : Json()},
          {"budget", or_null(launch.spec.budget)},
          {"cost_unit", launch.spec.type.cost_unit}};
}

}  // namespace

Json get_jobs(const Call& call) {
  std::vector<JobSummary> jobs = call.api.jobs(call.services.store());
  const std::map<std::string, std::string> targets = registered_targets(call.services.store());
  for (const auto& [name, target] : targets) {
    if (std::ranges::count(jobs, name, &JobSummary::name) == 0) jobs.push_back({name});
  }
  Json document = document_of(jobs);
  for (Json& job : document["jobs"])
    job["registered_on"] = targets.contains(job["name"]) ? Json(targets.at(job["name"])) : Json();
  return document;
}

Json get_job(const Call& call) {
  require_job(call);
  const size_t limit = call.options.count("limit").value_or(runs_in_a_job_document);
  RawRequest raw = raw_request_of(call, "jobs");
  raw.arguments = {call.name};
  JobDetail job = describe_job(parse_as<DescribeJobRequest>("jobs", raw), call.services);
  const size_t left_out = job.runs.size() - std::min(job.runs.size(), limit);
  job.runs.erase(job.runs.begin(), job.runs.begin() + static_cast<long>(left_out));
  Json document = document_of(job);
  document["runs_left_out"] = left_out;
  return document;
}

Json get_prediction(const Call& call) {
  if (call.options.counts("nodes").size() > most_sizes_by_request)
    call.options.reject("nodes", "there are over 1000 sizes", "ask for fewer");
  Settings options = call.options;
  if (options.has("param")) options.set("param", {options.list("param"), "param"});
  return document_of(
      predict(job_request_of<PredictRequest>(with_options(call, options), "predict"), call.services));
}

Json get_plan(const Call& call) {
  // A job that can be started is planned for where it would run.
  if (const std::optional<RunPlan> rehearsed =
          rehearse_registered(call.name, call.options, {}, call.services))
    return document_of(*rehearsed);
  return document_of(plan_as_the_command(call));
}

Json get_proposal(const Call& call) {
  const bool is_for_its_target = (!call.options.has("registered") || call.options.flag("registered")) &&
                                 registration_of(call.name, call.services.store());
  const Settings options = options_with_a_goal(call, is_for_its_target);
  const std::optional<RunPlan> run =
      is_for_its_target ? rehearse_registered(call.name, options, call.caller.ceiling, call.services)
                        : std::nullopt;
  const std::optional<Planned> planned =
      run ? run->planned : plan_as_the_command(with_options(call, options));
  const std::optional<std::string> deadline = options.text("deadline");
  return {{"deadline", or_null(deadline)},
          {"deadline_in_words",
           deadline ? Json(parse_deadline(std::string{trim(*deadline)}, unix_now(), "deadline").in_words())
                    : Json()},
          {"budget", or_null(options.text("budget"))},
          {"advice", planned ? document_of(*planned) : Json()},
          {"paste", planned ? lines_to_paste(*planned) : std::vector<std::string>{}},
          {"start", run && deadline ? json_of_start(*run, *deadline) : Json()}};
}

Json post_run(const Call& call) {
  Settings options;
  call.api.run_heavy(call.request, call.caller, [&] {
    options = vet_registered(call.name, call.options, call.caller.ceiling, call.services);
  });
  return {{"run_id", start_registered(call.name, options, call.api.serve(), call.services)}};
}

Json post_backtest(const Call& call) {
  (void)call.options.count("trials", 1, most_trials_by_request);
  auto request = job_request_of<BacktestRequest>(call, "backtest");
  request.replay.reset();
  const Backtested backtested = run_backtest(request, call.services);
  keep_backtest(backtested, call.services.store());
  return document_of(backtested);
}

Json get_backtests(const Call& call) { return {{"backtests", kept_backtests(call.services.store())}}; }

Json get_savings(const Call& call) {
  auto request = request_of<savings::SavingsRequest>(call, "savings");
  request.survey.sources = {};
  return document_of(savings::rank(request, call.services));
}

}  // namespace pacer
