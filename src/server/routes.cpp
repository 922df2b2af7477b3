#include "server/routes.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/clock.h"
#include "core/text.h"
#include "server/launcher.h"
#include "view/run_documents.h"
#include "view/savings_documents.h"

namespace pacer {
namespace {

constexpr size_t runs_in_a_job_document = 500;
constexpr int most_trials_by_request = 1000;
constexpr size_t most_sizes_by_request = 1000;

/// The call as that command's request, with the server's own options for what it leaves out.
template <class Typed>
Typed request_of(const Call& call, const std::string& command, std::vector<std::string> arguments = {}) {
  RawRequest raw = call.api.serve().own;
  raw.options = call.options;
  raw.options.fall_back_on(call.api.serve().own.options);
  raw.arguments = std::move(arguments);
  raw.started_at = unix_now();
  return parse_as<Typed>(command, raw);
}

/// For a route that may compute for long.
template <Json (*answer)(const Call&)>
Json heavy(const Call& call) {
  Json document;
  call.api.run_heavy(call.request, call.caller, [&] { document = answer(call); });
  return document;
}

void require_job(const Call& call) {
  if (std::ranges::count(call.api.jobs(call.services.store()), call.name, &JobSummary::name) == 0)
    throw NotFound({.cause = fmt::format("'{}' has no history", call.name),
                    .remedy = "import its logs, or run it once"});
}

/// Its source is the job that the path names.
template <class Typed>
Typed job_request_of(const Call& call, const std::string& command) {
  auto request = request_of<Typed>(call, command);
  require_job(call);
  request.sources.jobs = {call.name};
  return request;
}

void require_run(const Call& call) {
  if (!call.services.store().run_log().find(call.name)) throw NotFound({.cause = "there is no such run"});
}

Json get_openapi(const Call& /*call*/) {
  return Json::parse(
#include "openapi.inc"
  );
}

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
  JobDetail job = describe_job(request_of<DescribeJobRequest>(call, "jobs", {call.name}), call.services);
  job.runs.erase(job.runs.begin(), job.runs.end() - std::min(job.runs.size(), runs_in_a_job_document));
  return document_of(job);
}

Json get_prediction(const Call& call) {
  if (call.options.counts("nodes").size() > most_sizes_by_request)
    call.options.reject("nodes", "there are over 1000 sizes", "ask for fewer");
  return document_of(predict(job_request_of<PredictRequest>(call, "predict"), call.services));
}

Json get_plan(const Call& call) {
  // A job that can be started is planned for where it would run.
  if (const std::optional<RunPlan> rehearsed = rehearse_registered(call.name, call.options, call.services))
    return document_of(*rehearsed);
  return document_of(plan(job_request_of<PlanRequest>(call, "plan"), call.services));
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
  Json document = document_of(run_backtest(job_request_of<BacktestRequest>(call, "backtest"), call.services));
  call.services.store().history().keep_document(call.name, backtest_document, text_of(document));
  return document;
}

Json get_backtests(const Call& call) {
  Json list = Json::array();
  for (const auto& [job, text] : call.services.store().history().documents(backtest_document))
    list.emplace_back(Json::parse(text))["job"] = job;
  return {{"backtests", list}};
}

Json list_of_runs(const Call& call, bool only_holds) {
  auto request = request_of<ListRunsRequest>(call, "runs");
  request.only_holds = only_holds;
  Json list = Json::array();
  for (const RunRecord& record : list_runs(request, call.services)) list.push_back(json_of_record(record));
  return list;
}

Json get_runs(const Call& call) { return {{"runs", list_of_runs(call, false)}}; }
Json get_holds(const Call& call) { return {{"holds", list_of_runs(call, true)}}; }

Json get_run(const Call& call) {
  require_run(call);
  return document_of(describe_run(call.name, call.services));
}

Json get_why(const Call& call) {
  const Store& store = call.services.store();
  // The command would take any other name for a path.
  if (!store.history().job_of_id(call.name)) require_run(call);
  return document_of(explain(WhyRequest{call.name}, call.services));
}

Json get_savings(const Call& call) {
  auto request = request_of<savings::SavingsRequest>(call, "savings");
  request.survey.sources = {};
  return document_of(savings::rank(request, call.services));
}

Json post_cancel(const Call& call) {
  require_run(call);
  cancel_run(call.name, call.services);
  return {{"run_id", call.name}};
}

Json get_me(const Call& call) {
  const Caller& caller = call.caller;
  return {{"name", caller.name},
          {"role", name_of(caller.access)},
          {"max_nodes", or_null(caller.ceiling.nodes)},
          {"max_cost", or_null(caller.ceiling.cost)}};
}

Json get_actions(const Call& call) {
  const int limit = call.options.count("limit").value_or(ListDeedsRequest{}.limit);
  return {{"actions",
           json_of(call.services.store().team().deeds(call.options.text("subject").value_or(""), limit))}};
}

Json post_step(const Call& call) {
  Form form{call.options};
  const auto text = [&](const std::string& name) { return printable(form.key(name).text().value_or("")); };
  const auto state = form.key("state").choice({"running", "succeeded", "failed"}, "state");
  if (!state || text("pipeline").empty())
    throw InputError({.cause = "the state or the pipeline is missing", .remedy = "see openapi.json"});
  const DriverSettings settings{.job = text("job"),
                                .deadline = text("deadline"),
                                .pipeline = text("pipeline"),
                                .pipeline_run = text("run"),
                                .graph = text("graph")};
  const StepNews ended = state == "failed" ? StepNews::Failed : StepNews::Succeeded;
  return {{"run_id",
           call.api.pipelines().take_news(job_of_driver(settings, "", unix_now()),
                                          state == "running" ? StepNews::Running : ended, call.is_gone)}};
}

Announcement read_announcement(Form& form) {
  const auto required = [&form](const std::string& name) {
    const Field field = form.key(name);
    if (!field.is_given() && !form.is_blank()) throw InputError({name, "it is missing", "see openapi.json"});
    return field;
  };
  Announcement job;
  required("application").text().into(job.application);
  required("name").text().into(job.name);
  required("deadline").deadline().into(job.deadline);
  job.input_mb = parse_number(form.key("input-bytes").text().value_or("")).value_or(0) / bytes_per_mb;
  form.key("reducers").count(0).into(job.reducers);
  job.may_change_reducers = form.key("may-change-reducers").is_set();
  form.key("patience").duration().into(job.patience);
  return job;
}

Json post_hook(const Call& call) {
  if (call.api.hook() == nullptr)
    throw NotFound(
        {.cause = "this pacer steers no cluster", .remedy = "start it as: pacer serve --on TARGET"});
  if (call.caller.ceiling.nodes || call.caller.ceiling.cost)
    throw Forbidden(
        {.cause = "a shared cluster cannot be held to a token's ceiling", .remedy = "use a token with none"});
  Settings said = call.options;
  // An error goes to the job's own user, who knows the deadline by the name of Hadoop's setting.
  if (said.has("deadline")) said.set("deadline", {said.words("deadline"), "pacer.deadline"});
  Form form{said, unix_now()};
  const HookAnswer answer = call.api.hook()->announce(read_announcement(form));
  const std::string note = answer.note + "; " + form.deadlines().read.front().in_words();
  return {{"nodes", answer.nodes}, {"reducers", answer.reducers}, {"note", note}};
}

}  // namespace

const std::vector<Route>& routes() {
  static const std::vector<Route> all = {
      {"GET", "/openapi.json", {}, get_openapi},
      {"GET", "/jobs", {}, get_jobs},
      {"GET", "/jobs/{name}", {}, heavy<get_job>},
      {"GET", "/jobs/{name}/prediction", {"nodes", "type", "input", "confidence"}, heavy<get_prediction>},
      {"GET",
       "/jobs/{name}/plan",
       {"deadline", "budget", "input", "max-nodes", "types", "confidence"},
       heavy<get_plan>},
      {"POST",
       "/jobs/{name}/runs",
       {"deadline", "budget", "input", "max-nodes", "types", "confidence", "best-effort"},
       post_run,
       202},
      {"POST", "/jobs/{name}/backtest", {"trials", "seed"}, heavy<post_backtest>},
      {"GET", "/backtests", {}, get_backtests},
      {"GET", "/runs", {"limit"}, get_runs},
      {"GET", "/runs/{name}", {}, get_run},
      {"GET", "/runs/{name}/why", {}, heavy<get_why>},
      {"GET",
       "/savings",
       {"slower", "confidence", "core-price", "gib-price", "currency"},
       heavy<get_savings>},
      {"POST", "/runs/{name}/cancel", {}, post_cancel, 202},
      {"POST", "/steps", {"pipeline", "run", "graph", "job", "deadline", "state"}, post_step},
      {"GET", "/me", {}, get_me},
      {"GET", "/actions", {"subject", "limit"}, get_actions},
      {"GET", "/holds", {"limit"}, get_holds},
      {"POST", "/hook", names_of(declared_by(read_announcement)), post_hook}};
  return all;
}

}  // namespace pacer
