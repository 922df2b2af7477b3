#include <fmt/core.h>

#include <set>

#include "advise/pipeline_plan.h"
#include "config/common_options.h"
#include "config/readers.h"
#include "config/scenario.h"
#include "config/targets.h"
#include "config/workload.h"
#include "core/text.h"
#include "session/target_market.h"

namespace pacer {
namespace {

constexpr int largest_seed = 1'000'000;
constexpr double largest_trial_seed = 1e15;

void refuse_two_sizes(const Setups& setups, const std::string& remedy) {
  const std::vector<bool> ways = {!setups.nodes.empty(), !setups.executors.empty(),
                                  setups.queries_file.has_value()};
  if (std::ranges::count(ways, true) > 1)
    throw InputError({.cause = "the size is given in two ways", .remedy = remedy});
}

/// Those of the form's options that were given, and that change what a backtest asks.
std::map<std::string, std::string> what_if_in(const Form& form, const Settings& given) {
  static const std::set<std::string> harmless = {"json",     "job",    "from", "only",   "columns",
                                                 "workload", "trials", "seed", "replay", "plot"};
  std::map<std::string, std::string> what_if;
  for (const std::string& name : names_of(form.declared())) {
    if (given.has(name) && !harmless.contains(name)) what_if[name] = masked(join(given.words(name), ","));
  }
  return what_if;
}

std::optional<uint64_t> read_trial_seed(const Field& field) {
  const auto text = field.text();
  if (!text) return std::nullopt;
  const double seed = parse_number(*text).value_or(-1);
  if (seed < 0 || seed > largest_trial_seed)
    field.reject("it is not a trial's seed", "take one from a backtest's list of missed trials");
  return static_cast<uint64_t>(seed);
}

}  // namespace

ParsedCommand read_predict(Form& form, const RawRequest& /*raw*/) {
  PredictRequest request{.sources = read_sources(form)};
  Setups& setups = request.setups;
  form.option("nodes", "N", "Workers, such as 8, 2,4,8 or 1-64 (the last run's)").counts().into(setups.nodes);
  form.option("executors", "N", "Executors of the log's own shape, in place of --nodes")
      .counts()
      .into(setups.executors);
  form.option("queries", "PATH", "A table of setups to predict: a run table without runtime_s")
      .text()
      .into(setups.queries_file);
  refuse_two_sizes(setups, "give one of --nodes, --executors and --queries");
  form.option("type", "TYPE", "The instance type (the last run's)").text().into(setups.type);
  setups.input = read_job_input(form);
  read_modelling(form, request.modelling);
  request.prices = read_regional_catalog(form);
  request.bill = read_whole_bill(form, format_duration(Bill{}.minimum));
  return {std::move(request)};
}

ParsedCommand read_plan(Form& form, const RawRequest& raw) {
  const UsualMarket& usual = PlanRequest::usual;
  PlanRequest request{.sources = read_sources(form)};
  if (const auto file = form.option("workload", "PATH", "A batch or a pipeline of jobs, in TOML").text())
    request.workload = read_workload(*file, form.deadlines());
  request.goal = read_goal(form, "The most to spend; with no deadline, the fastest plan within it");
  request.input = read_job_input(form);
  read_modelling(form, request.modelling);

  MarketRequest& market = request.market;
  market = read_market(form, format_duration(usual.minimum_charge));
  form.option("max-nodes", "N", fmt::format("The most workers ({})", usual.max_nodes))
      .count()
      .into(market.max_nodes);
  form.option("nodes", "N", "Exactly this many workers").count().into(market.nodes);
  form.option("boot", "DURATION",
              fmt::format("From ordering a cluster to the job's start (the platform's, else {})",
                          format_duration(usual.boot)))
      .duration()
      .into(market.boot);
  request.search = read_search(form);
  // A pacer.toml's `on` is for the commands that start something.
  const Field on = form.option("on", "TARGET",
                               "Plan with this target's types, boot and fee (those of the log's platform)");
  if (on.is_on_command_line()) {
    const Target target = target_named(*on.text(), raw);
    market = with_defaults_of(target, market);
    request.venue = venue_of(target);
  }
  return {std::move(request),
          {.plot = form.option("plot", "PATH", "Write cost against time, or a pipeline's Gantt chart, as SVG")
                       .text()}};
}

ParsedCommand read_simulate(Form& form, const RawRequest& raw) {
  ReplayRequest replay{.sources = read_sources(form)};
  Setups& setups = replay.setups;
  form.option("nodes", "N", "Workers to replay it on (the last run's)").counts().into(setups.nodes);
  form.option("executors", "N", "Executors of the log's own shape, in place of --nodes")
      .counts()
      .into(setups.executors);
  form.option("type", "TYPE", "The instance type to replay it on (the last run's)").text().into(setups.type);
  setups.input = read_job_input(form);
  replay.prices = read_catalog(form);

  const bool is_fluid =
      form.flag("fluid", "Simulate fluids, as a SCENARIO does").is_set() || !raw.arguments.empty();
  const Field deadline = form.option("deadline", "TIME", "Fluids: pace each executor's cores to end by then");
  const Field efficiency =
      form.option("min-efficiency", "SHARE", "Fluids: executors wander between this and full efficiency (1)");
  const Field csv =
      form.option("csv", "PATH", "Fluids: write every executor's queues, cores and state at each event");
  const Field plot = form.option("plot", "PATH", "Fluids: draw the same as SVG");
  if (!is_fluid) {
    for (const Field& field : {deadline, efficiency, csv, plot}) {
      if (field.is_on_command_line()) field.reject("it is the fluid simulator's", "add --fluid");
    }
    refuse_two_sizes(setups, "give either --nodes or --executors");
    return {std::move(replay)};
  }

  FluidRequest fluid{
      .scenario_name = first_argument(raw), .sources = replay.sources, .prices = replay.prices};
  if (!raw.arguments.empty()) fluid.scenario = read_scenario(fluid.scenario_name);
  deadline.deadline().into(fluid.deadline);
  efficiency.share().into(fluid.min_efficiency);
  fluid.keeps_points = csv.is_given() || plot.is_given();
  return {std::move(fluid), {.plot = plot.text(), .csv = csv.text()}};
}

ParsedCommand read_backtest(Form& form, const RawRequest& raw) {
  BacktestRequest request{.sources = read_sources(form)};
  const Field workload = form.option("workload", "PATH", "A pipeline, in place of one job");
  if (workload.is_on_command_line()) request.workload = read_workload(*workload.text(), form.deadlines());
  if (workload.is_on_command_line() && !pipeline::is_pipeline(request.workload))
    workload.reject("it is a batch, and no pipeline", "add after = [...] to the jobs that wait for others");
  form.option("policies", "A,B", "The policies to score (hindsight, and all that need no training)")
      .list()
      .into(request.policies);
  form.option("trials", "N", "How many trials").count().into(request.trials);
  form.option("seed", "S", "Another seed draws other trials").count(0, largest_seed).into(request.seed);
  request.is_rough = form.option("weather", "NAME", "What befalls the job: standard or rough (standard)")
                         .choice({"standard", "rough"}, "weather")
                         .value_or("") == "rough";
  request.replay = read_trial_seed(form.option("replay", "SEED", "Show one trial's decisions"));
  form.option("max-nodes", "N", "The most workers in a trial (as many as the job can use)")
      .count()
      .into(request.max_nodes);
  form.option("boot", "DURATION", "A simulated machine's boot (a share of each trial's deadline)")
      .duration()
      .into(request.boot);
  request.confidence = read_confidence(form);
  request.prices = read_regional_catalog(form);
  request.bill = read_whole_bill(form, "none");
  request.what_if = what_if_in(form, raw.options);
  return {std::move(request),
          {.plot = form.option("plot", "PATH", "Write deadlines met against cost as SVG").text()}};
}

ParsedCommand read_train(Form& form, const RawRequest& /*raw*/) {
  TrainRequest request{.sources = read_sources(form)};
  form.option("max-nodes", "N", "The most workers in a simulated run (as many as the job can use)")
      .count()
      .into(request.max_nodes);
  form.option("boot", "DURATION", "A simulated machine's boot (a share of each run's deadline)")
      .duration()
      .into(request.boot);
  form.option("seed", "S", "Another seed draws other simulated runs")
      .count(0, largest_seed)
      .into(request.seed);
  return {std::move(request)};
}

}  // namespace pacer
