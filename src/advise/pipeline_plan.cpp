#include "advise/pipeline_plan.h"

#include <fmt/core.h>
#include <tbb/parallel_for.h>

#include <boost/math/distributions/normal.hpp>
#include <ranges>
#include <set>

#include "control/pipeline_steps.h"
#include "core/statistics.h"
#include "core/text.h"
#include "plan/pipeline/schedule.h"
#include "plan/pipeline/solve.h"
#include "plan/search.h"

namespace pacer::pipeline {
namespace {

constexpr int types_weighed = 3;
constexpr int command_runs_weighed = 15;
/// What is believed of a command's spread, with the weight of one run.
constexpr double usual_command_spread = 0.25;

/// The cheapest types with time to spare, and those with little.
std::vector<InstanceType> favourite_types(const PlannedJob& job, const Market& market) {
  if (count_of(market.types) <= types_weighed) return market.types;
  std::map<std::string, InstanceType> types;
  Goal goal{.deadline = Seconds{1e9}};
  for (const int count : {types_weighed, types_weighed - 1}) {
    const std::vector<ClusterPlan> best =
        best_clusters({.jobs = {job}, .goal = goal, .market = market}, count);
    for (const ClusterPlan& plan : best) types.emplace(plan.cluster.type.name, plan.cluster.type);
    if (!best.empty()) goal.deadline = market.boot + (best.front().upper - market.boot) / 4;
  }
  std::vector<InstanceType> list;
  std::ranges::copy(std::views::values(types), std::back_inserter(list));
  return list;
}

std::string unit_of_steps(const Workflow& workflow) {
  std::optional<int> first;
  for (int index = 0; index < workflow.graph.size(); ++index) {
    const Step& step = workflow.steps[index];
    if (step.choices.front().nodes == 0) continue;
    if (!first) first = index;
    const std::string& unit = workflow.steps[*first].types.front().cost_unit;
    if (step.types.front().cost_unit == unit) continue;
    throw InputError({.cause = fmt::format("the cost of '{}' is in {}, and that of '{}' in {}",
                                           workflow.graph.name(*first), unit, workflow.graph.name(index),
                                           step.types.front().cost_unit),
                      .remedy = "name the types with --types, or give --catalog a price list that has all"});
  }
  return first ? workflow.steps[*first].types.front().cost_unit : core_hours;
}

std::string obstacle_of(const PlannedPipeline& planned, std::optional<double> budget) {
  const Schedule& schedule = planned.schedule;
  if (schedule.is_feasible()) {
    return schedule.cost <= budget.value_or(INFINITY)
               ? ""
               : fmt::format("the budget: it takes {}", format_cost(schedule.cost, planned.cost_unit));
  }
  std::vector<std::string> parts;
  for (const int step : planned.critical_path) {
    const Placed& placed = schedule.steps[step];
    parts.push_back(fmt::format("{} ({})", planned.workflow.graph.name(step),
                                format_duration(Seconds{placed.end_s - placed.start_s})));
  }
  const int last = planned.critical_path.back();
  const std::optional<double>& own_s = planned.workflow.steps[last].deadline_s;
  const bool misses_its_own = own_s && *own_s < planned.workflow.deadline_s;
  return fmt::format(
      "the critical path, {}, which may take {}{}", join(parts, " > "),
      format_duration(Seconds{misses_its_own ? schedule.steps[last].upper_s : schedule.upper_s}),
      misses_its_own ? ", past that job's own deadline" : "");
}

}  // namespace

bool is_pipeline(const std::vector<WorkloadJob>& workload) {
  return std::ranges::any_of(workload, [](const WorkloadJob& job) { return job.after.has_value(); });
}

Graph graph_of(const std::vector<WorkloadJob>& workload) {
  std::vector<NamedStep> steps;
  steps.reserve(workload.size());
  for (const WorkloadJob& job : workload)
    steps.push_back({job.name, job.after.value_or(std::vector<std::string>{}), job.after.where});
  return Graph{steps};
}

Seconds deadline_of(const GoalRequest& goal, const std::vector<WorkloadJob>& workload, const Graph& graph) {
  if (goal.lose.value_or(0) > 0)
    goal.lose.reject("it is not for a pipeline", "leave it out, and raise --confidence");
  if (goal.deadline) return *goal.deadline;
  Seconds latest = Seconds::min();
  for (int step = 0; step < graph.size(); ++step) {
    if (!workload[step].deadline && graph.followers(step).empty())
      throw InputError({.cause = "there is no deadline",
                        .remedy = fmt::format("give --deadline, or one for '{}'", graph.name(step))});
    latest = std::max(latest, workload[step].deadline.value_or(latest));
  }
  return latest;
}

std::optional<Step> command_step(const std::string& job, const Store& store, double confidence) {
  const std::vector<PastRun> runs = store.history().runs(job, 0);
  std::vector<double> log_times;
  for (const PastRun& run : std::views::reverse(runs)) {
    if (!run.flaw.empty()) continue;
    if (run.instance_type != command_type || count_of(log_times) == command_runs_weighed) break;
    log_times.push_back(std::log(std::max(1e-3, run.runtime.count())));
  }
  if (log_times.empty()) return std::nullopt;
  const double centre = median(log_times);
  double squares = squared(usual_command_spread);
  for (const double log_time : log_times) squares += squared(log_time - centre);
  const double margin =
      boost::math::quantile(boost::math::normal{}, confidence) * std::sqrt(squares / count_of(log_times));
  return Step{.choices = {{.time_s = std::exp(centre), .upper_s = std::exp(centre + margin)}}};
}

void learn_command(const std::string& job, const std::string& run_id, UnixTime started_at, Seconds time,
                   const Store& store) {
  store.history().add_own({.job = job,
                           .identity = identity_of(run_id, job, started_at),
                           .source = std::string{PastRun::source_of_own_runs} + run_id,
                           .started_at = started_at,
                           .instance_type = command_type,
                           .nodes = 1,
                           .runtime = time});
}

Step rented_step(const PlannedJob& job, const Market& market, RunSpec usual, const std::string& engine) {
  usual.bill = market.bill;
  usual.boot = market.boot;
  usual.min_nodes = market.min_nodes;
  std::vector<PolicyInputs> inputs;
  for (const InstanceType& type : favourite_types(job, market)) {
    usual.type = type;
    usual.max_nodes = market.most_nodes(type);
    usual.slots_per_node = job.slots_per_node(type);
    if (usual.max_nodes >= usual.min_nodes) inputs.push_back({usual, job.predictor, job.question});
  }
  if (inputs.empty())
    throw InputError({job.name, "no cluster fits between the smallest size and the limits",
                      "raise --max-nodes or --vcpu-quota, or lower --min-nodes"});
  Step step = step_of(inputs);
  step.engine = engine;
  return step;
}

PlannedPipeline plan_of(Workflow workflow, std::optional<double> budget) {
  PlannedPipeline planned{.cost_unit = unit_of_steps(workflow)};
  planned.schedule = solve(workflow);
  planned.critical_path = critical_path_of(workflow, planned.schedule);
  std::vector<int> guessed;
  for (int step = 0; step < workflow.graph.size(); ++step) {
    if (workflow.steps[step].is_guess) guessed.push_back(step);
  }
  if (!guessed.empty()) {
    planned.notes.push_back(
        fmt::format("there is no history of {}, so there is no promise yet: time is set aside, and pacer "
                    "learns from this run",
                    join(workflow.graph.names(guessed))));
  }
  planned.workflow = std::move(workflow);
  planned.obstacle = obstacle_of(planned, budget);
  return planned;
}

PlannedPipeline plan_pipeline(const PlanRequest& request, Services& services) {
  const std::vector<WorkloadJob>& workload = request.workload;
  if (!request.sources.jobs.empty() || !request.sources.locations.empty())
    throw InputError(
        {.cause = "a pipeline's jobs all stand in its file", .remedy = "leave out --job and --from"});
  Workflow workflow{graph_of(workload), std::vector<Step>(workload.size()), 0, request.modelling.confidence,
                    request.market.max_nodes.value_or(PlanRequest::usual.max_nodes)};
  workflow.deadline_s = deadline_of(request.goal, workload, workflow.graph).count();
  PriceList prices{request.market.prices, services.reporter()};
  add_only_type(request, prices);
  Fitter fitter{services, prices, request.modelling};

  std::map<size_t, std::pair<KnownJob, Market>> rented;
  std::set<std::string> notes;
  for (size_t index = 0; index < workload.size(); ++index) {
    const WorkloadJob& job = workload[index];
    if (std::optional<Step> step =
            job.from ? std::nullopt : command_step(job.name, services.store(), workflow.confidence)) {
      workflow.steps[index] = std::move(*step);
    } else if (!job.from && !job.command.empty() && services.store().history().runs(job.name, 0).empty()) {
      workflow.steps[index].is_guess = true;
    } else {
      std::vector<KnownJob> known = workload_jobs({job}, fitter, services, request.sources.columns);
      TypeChoice choice;
      const Market market = market_for(request, known, choice, prices, services);
      notes.insert(choice.notes.begin(), choice.notes.end());
      rented.emplace(index, std::pair{std::move(known.front()), market});
    }
  }
  tbb::parallel_for(size_t{0}, workload.size(), [&](size_t index) {
    if (const auto found = rented.find(index); found != rented.end()) {
      const auto& [job, market] = found->second;
      const PastRun* log = job.predictor->experience().exemplar();
      workflow.steps[index] = rented_step(
          job.planned, market, {}, log != nullptr ? name_of(log->trace->engine) : name_of(EngineKind::Spark));
    }
    if (workload[index].deadline) workflow.steps[index].deadline_s = workload[index].deadline->count();
  });
  PlannedPipeline planned = plan_of(std::move(workflow), request.goal.budget);
  std::ranges::remove_copy(notes, std::back_inserter(planned.notes), "");
  return planned;
}

}  // namespace pacer::pipeline
