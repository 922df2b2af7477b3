#include "advise/plan.h"

#include <fmt/core.h>

#include <set>

#include "advise/missed_deadline.h"
#include "core/clock.h"
#include "core/errors.h"
#include "core/text.h"

namespace pacer {
namespace {

constexpr double seconds_per_month = 30.44 * 86400;

KnownJob known_by(std::shared_ptr<const Predictor> predictor, Question question) {
  KnownJob job{.planned = {.name = predictor->experience().job(), .question = std::move(question)}};
  job.predict_by(std::move(predictor));
  return job;
}

std::vector<PlannedJob> planned_of(const std::vector<KnownJob>& jobs) {
  std::vector<PlannedJob> planned;
  planned.reserve(jobs.size());
  for (const KnownJob& job : jobs) planned.push_back(job.planned);
  return planned;
}

std::vector<std::string> spark_flags_for(const Experience& experience, const Setup& setup) {
  const PastRun* log = experience.exemplar();
  if (log == nullptr || log->trace->engine != EngineKind::Spark) return {};
  const Trace& trace = *log->trace;
  const int slots = shape_of(trace).slots_per_executor;
  std::vector<std::string> flags = {
      "--num-executors", std::to_string(std::max(1, setup.slots / slots)), "--executor-cores",
      fmt::format("{}", slots * trace.number_setting("spark.task.cpus").value_or(1))};
  const auto memory = trace.settings.find("spark.executor.memory");
  // The text comes from a log and goes into the user's shell.
  if (memory != trace.settings.end() && parse_size_mb(memory->second) && !contains(memory->second, " "))
    flags.insert(flags.end(), {"--executor-memory", memory->second});
  return flags;
}

void annotate(const Catalog& catalog, const std::vector<KnownJob>& jobs, Planned& planned) {
  std::set<std::string> notes;
  for (const ClusterPlan& part : planned.advice.plan.clusters) {
    std::vector<std::string>& flags = planned.spark_flags.emplace_back();
    for (const KnownJob& job : jobs) {
      if (std::ranges::count(part.jobs, job.planned.name) == 0) continue;
      Question question = job.planned.question;
      question.type = part.cluster.type;
      question.nodes = part.cluster.nodes;
      const Setup setup = job.predictor->experience().setup_for(question);
      std::ranges::copy(caveats(*job.predictor, setup), std::inserter(notes, notes.end()));
      if (part.jobs.size() == 1) flags = spark_flags_for(job.predictor->experience(), setup);
    }
    const std::string& dated = catalog.dated;
    if (!part.cluster.type.priced) {
      notes.insert(fmt::format("{} has no price, so cost is in node-hours", part.cluster.type.name.empty()
                                                                                ? "the recorded type"
                                                                                : part.cluster.type.name));
    } else if (const auto then = parse_time(dated + "T00:00Z")) {
      notes.insert(
          fmt::format("prices are US dollars on demand in us-east-1 as of {}, {:.0f} months ago; give "
                      "--catalog for today's",
                      dated, (unix_now() - *then) / seconds_per_month));
    }
  }
  planned.notes.assign(notes.begin(), notes.end());
}

JobHistory history_of(const WorkloadJob& job, Services& services, const ColumnNames& columns) {
  if (!job.from) return known_job(services.store(), job.name);
  JobHistory history{job.name};
  for (const std::string& location : *job.from) {
    const std::vector<JobHistory> found = jobs_in(services, location, columns);
    const auto own =
        found.size() == 1 ? found.begin() : std::ranges::find(found, job.name, &JobHistory::name);
    if (own == found.end())
      job.from.reject(fmt::format("it holds several jobs, and none is named '{}'", job.name),
                      "use the name that 'pacer inspect' shows");
    history.runs.insert(history.runs.end(), own->runs.begin(), own->runs.end());
  }
  return history;
}

std::vector<KnownJob> jobs_to_plan(const PlanRequest& request, Fitter& fitter, Services& services) {
  const Sources& sources = request.sources;
  std::vector<KnownJob> jobs = workload_jobs(request.workload, fitter, services, sources.columns);
  if (!jobs.empty() && sources.jobs.empty() && sources.locations.empty()) return jobs;

  const Question question = question_of(request.input, services.environment());
  if (Fitter::Fitted stored = fitter.stored_if_lone(sources)) {
    jobs.push_back(known_by(std::move(stored), question));
  } else {
    for (JobHistory& history : source_jobs(services, sources))
      jobs.push_back(known_by(fitter.fit(std::move(history)), question));
  }
  if (jobs.size() > 1 && (question.input_mb || !question.parameters.empty())) {
    throw InputError({.cause = "one input or parameter cannot stand for several jobs",
                      .remedy = "give each job its own in a --workload file"});
  }
  return jobs;
}

}  // namespace

std::vector<KnownJob> workload_jobs(const std::vector<WorkloadJob>& workload, Fitter& fitter,
                                    Services& services, const ColumnNames& columns) {
  std::vector<KnownJob> jobs;
  for (const WorkloadJob& listed : workload) {
    KnownJob job = known_by(fitter.fit(history_of(listed, services, columns)),
                            question_of(listed.input, services.environment()));
    job.planned.deadline = listed.deadline;
    job.command = listed.command;
    jobs.push_back(std::move(job));
  }
  return jobs;
}

Goal goal_of(const GoalRequest& request, const std::vector<KnownJob>& jobs) {
  Goal goal{request.deadline, request.budget, request.lose.value_or(0), request.degraded_deadline};
  const auto has_deadline = [](const KnownJob& job) { return job.planned.deadline.has_value(); };
  if (!goal.deadline && std::ranges::all_of(jobs, has_deadline)) {
    for (const KnownJob& job : jobs) goal.deadline = std::max(goal.deadline, job.planned.deadline);
  }
  if (!goal.deadline && !goal.budget)
    throw InputError({.cause = "there is no goal", .remedy = "give --deadline, such as 45m, or --budget"});
  if (goal.degraded_deadline && goal.lose == 0)
    request.degraded_deadline.reject("no nodes are lost", "add --lose N");
  if (goal.lose > 0 && !goal.degraded_deadline) goal.degraded_deadline = goal.deadline;
  if (goal.lose > 0 && !goal.degraded_deadline)
    request.lose.reject("there is no deadline to hold", "add --degraded-deadline");
  return goal;
}

std::vector<InstanceType> types_for(const MarketRequest& request, const Catalog& catalog,
                                    const std::vector<KnownJob>& jobs) {
  std::vector<InstanceType> types;
  types.reserve(request.types.size());
  for (const std::string& name : request.types) types.push_back(catalog.describe(name));
  if (!types.empty()) return types;

  const InstanceType& own = jobs.front().predictor->experience().latest().type;
  // Machines that no price list has, such as one's own, say nothing of those that it has.
  const bool asked_to_compare = !request.families.empty() || request.architecture;
  if (!own.name.empty() && !own.priced && !asked_to_compare) return {own};
  types =
      suitable_types(catalog, planned_of(jobs), {request.families, lower(request.architecture.value_or(""))});
  if (types.empty()) {
    throw InputError(
        {.cause = "no type in the price list passes the filters and can hold the job's executors",
         .remedy = "loosen --families or --arch (x86_64 or arm64), name types with --types, or give another "
                   "--catalog"});
  }
  return types;
}

Planned plan_for(const std::vector<KnownJob>& jobs, const Goal& goal, const Market& market,
                 const SearchRequest& search, const Catalog& catalog) {
  const PlanProblem problem{planned_of(jobs), goal, market, search.method, search.split};
  const bool late = starts_late(problem);
  Planned planned{late ? advise_late(problem) : advise(problem), goal, market,
                  jobs.front().predictor->confidence()};
  planned.starts_late = late;
  annotate(catalog, jobs, planned);
  return planned;
}

bool has_a_schedule(const Planned& planned) {
  const std::vector<ClusterPlan>& clusters = planned.advice.plan.clusters;
  return planned.advice.feasible && planned.goal.deadline && planned.goal.lose == 0 && !planned.starts_late &&
         planned.market.min_nodes < planned.market.max_nodes && clusters.size() == 1 &&
         clusters.front().jobs.size() == 1;
}

Planned plan(const PlanRequest& request, Services& services) {
  PriceList prices{request.market.prices};
  Fitter fitter{services, prices, request.modelling};
  const std::vector<KnownJob> jobs = jobs_to_plan(request, fitter, services);
  const Goal goal = goal_of(request.goal, jobs);
  Market market = market_of(request.market, PlanRequest::usual, prices, services.reporter());
  if (request.market.nodes) market.min_nodes = market.max_nodes = *request.market.nodes;
  market.types = types_for(request.market, prices.catalog(), jobs);
  Planned planned = plan_for(jobs, goal, market, request.search, prices.catalog());
  if (has_a_schedule(planned)) {
    const PlannedJob& job = jobs.front().planned;
    const ClusterPlan& fixed = planned.advice.plan.clusters.front();
    planned.steered = steered_plan(job, fixed, spec_for(job, fixed, goal, market));
  }
  return planned;
}

}  // namespace pacer
