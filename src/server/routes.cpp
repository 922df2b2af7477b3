#include "server/routes.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "core/clock.h"
#include "core/text.h"
#include "server/job_routes.h"
#include "server/launcher.h"
#include "view/dashboard_documents.h"
#include "view/savings_documents.h"

namespace pacer {
namespace {

constexpr int most_runs_skipped = 10'000'000;
constexpr int usual_days_of_spending = 30;
constexpr int most_days_of_spending = 3660;

/// For a route that may compute for long.
template <Json (*answer)(const Call&)>
Json heavy(const Call& call) {
  Json document;
  call.api.run_heavy(call.request, call.caller, [&] { document = answer(call); });
  return document;
}

void require_run(const Call& call) {
  if (!call.services.store().run_log().find(call.name)) throw NotFound({.cause = "there is no such run"});
}

Json get_openapi(const Call& /*call*/) { return openapi_document(); }

Json page_of_runs(const Call& call, const std::string& kind) {
  static const std::vector<std::string> orders = {"started", "job", "state", "time", "cost"};
  Form form{call.options};
  RunQuery query = request_of<ListRunsRequest>(call, "runs");
  query.only_holds = kind == "holds";
  form.key("offset").count(0, most_runs_skipped).into(query.offset);
  form.key("search").trimmed().into(query.search);
  const std::string order = form.key("sort").choice(orders, "order").value_or(orders.front());
  query.order = static_cast<RunQuery::Order>(std::ranges::find(orders, order) - orders.begin());
  query.is_ascending = form.key("ascending").is_set();

  const size_t wanted = query.limit++;
  const std::vector<RunSummary> runs = list_runs(query, call.services);
  Json list = Json::array();
  for (const RunSummary& run : runs | std::views::take(wanted)) list.push_back(json_of_summary(run));
  return {{kind, list}, {"has_more", runs.size() > wanted}};
}

Json get_runs(const Call& call) { return page_of_runs(call, "runs"); }
Json get_holds(const Call& call) { return page_of_runs(call, "holds"); }
Json get_overview(const Call& call) { return overview_document(call.services); }

Json get_spending(const Call& call) {
  return spending_document(
      call.options.count("days", 1, most_days_of_spending).value_or(usual_days_of_spending),
      call.services.store());
}

Json get_timeline(const Call& call) {
  return {{"timeline", timeline_document(call.name, call.services.store())}};
}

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

/// What pacer.toml has for the command, less what would ask another question than the call does.
Settings configured_for(const Call& call, const std::string& command) {
  static const std::set<std::string> only_for_a_terminal = {"workload", "queries", "executors"};
  static const std::map<std::string, std::string> displaced_by = {
      {"input-path", "input"}, {"nodes", "max-nodes"}, {"deadline", "budget"}, {"budget", "deadline"}};
  RawRequest file;
  add_config_file(file, command, call.api.serve().own.targets.file);
  Settings kept;
  for (const auto& [name, setting] : file.options.all()) {
    const bool is_displaced = displaced_by.contains(name) && call.options.has(displaced_by.at(name));
    if (!is_displaced && !only_for_a_terminal.contains(name)) kept.set(name, setting);
  }
  return kept;
}

}  // namespace

RawRequest raw_request_of(const Call& call, const std::string& command) {
  const RawRequest& own = call.api.serve().own;
  RawRequest raw{.options = call.options,
                 .targets = own.targets,
                 .environment = own.environment,
                 .started_at = unix_now()};
  for (const auto& [name, setting] : own.options.all()) {
    if (setting.where.starts_with("--") && !raw.options.has(name)) raw.options.set(name, setting);
  }
  // The tables of `jobs` and `runs` say what to change or print, and not how to reckon.
  if (!own.targets.file.empty() && command != "jobs" && command != "runs")
    raw.options.fall_back_on(configured_for(call, command));
  raw.options.fall_back_on(own.options);
  return raw;
}

Json openapi_document() {
  return Json::parse(
#include "openapi.inc"
  );
}

const std::vector<Route>& routes() {
  static const std::vector<std::string> paging = {"limit", "offset", "search", "sort", "ascending"};
  static const std::vector<Route> all = {
      {"GET", "/openapi.json", {}, get_openapi},
      {"GET", "/jobs", {}, get_jobs},
      {"GET", "/jobs/{name}", {"limit"}, heavy<get_job>},
      {"GET",
       "/jobs/{name}/prediction",
       {"nodes", "type", "input", "param", "confidence"},
       heavy<get_prediction>},
      {"GET",
       "/jobs/{name}/plan",
       {"deadline", "budget", "input", "max-nodes", "types", "confidence"},
       heavy<get_plan>},
      {"GET",
       "/jobs/{name}/proposal",
       {"deadline", "budget", "input", "max-nodes", "types", "confidence", "registered"},
       heavy<get_proposal>},
      {"POST",
       "/jobs/{name}/runs",
       {"deadline", "budget", "input", "max-nodes", "types", "confidence", "best-effort"},
       post_run,
       202},
      {"POST", "/jobs/{name}/backtest", {"trials", "seed"}, heavy<post_backtest>},
      {"GET", "/backtests", {}, get_backtests},
      {"GET", "/overview", {}, get_overview},
      {"GET", "/spending", {"days"}, get_spending},
      {"GET", "/runs", paging, get_runs},
      {"GET", "/runs/{name}/timeline", {}, heavy<get_timeline>},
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
      {"GET", "/holds", paging, get_holds},
      {"POST", "/hook", names_of(declared_by(read_announcement)), post_hook}};
  return all;
}

}  // namespace pacer
