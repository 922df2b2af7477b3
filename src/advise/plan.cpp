#include "advise/plan.h"

#include <fmt/core.h>

#include <set>

#include "advise/caveats.h"
#include "advise/missed_deadline.h"
#include "core/clock.h"
#include "core/errors.h"
#include "core/text.h"
#include "plan/search.h"
#include "plan/suitable_types.h"

namespace pacer {
namespace {

constexpr double seconds_per_month = 30.44 * 86400;

KnownJob known_by(std::shared_ptr<const Predictor> predictor, Question question) {
  KnownJob job{.planned = {.name = predictor->experience().job(), .question = std::move(question)}};
  job.predict_by(std::move(predictor));
  return job;
}

std::string note_on_prices(const InstanceType& type, const Catalog& catalog) {
  if (!type.is_priced())
    return fmt::format("{} has no price, so cost is in {}",
                       type.name.empty() ? "the recorded type" : type.name, type.cost_unit);
  const std::optional<UnixTime> then = parse_time(catalog.dated + "T00:00Z");
  if (!then) return "";
  return fmt::format(
      "prices are US dollars on demand in {} as of {}, {:.0f} months ago; give --catalog for today's",
      catalog.region, catalog.dated, (unix_now() - *then) / seconds_per_month);
}

std::string warning_of_architecture(const InstanceType& type) {
  return fmt::format(
      "{} is {}, on which the job is not known to run: its native libraries and images must be built for "
      "that",
      type.name, type.architecture);
}

void annotate(const Catalog& catalog, const std::vector<PlannedJob>& jobs, Planned& planned) {
  std::set<std::string> notes;
  for (const ClusterPlan& part : planned.advice.plan.clusters) {
    std::vector<PlannedJob> own = jobs;
    std::erase_if(own, [&](const PlannedJob& job) { return std::ranges::count(part.jobs, job.name) == 0; });
    for (const PlannedJob& job : own) {
      std::ranges::copy(caveats(*job.predictor, job.setup_on(part.cluster)),
                        std::inserter(notes, notes.end()));
      if (is_foreign(part.cluster.type, job.predictor->experience()))
        notes.insert(warning_of_architecture(part.cluster.type));
    }
    planned.settings.push_back(settings_for(part.cluster, own, planned.market.bill));
    notes.insert(note_on_prices(part.cluster.type, catalog));
  }
  notes.erase("");
  planned.notes.assign(notes.begin(), notes.end());
}

/// The best cluster of another architecture is only an alternative, and only if it is better.
void offer_foreign_type(PlanProblem problem, std::vector<InstanceType> foreign, Planned& planned) {
  Advice& advice = planned.advice;
  if (foreign.empty() || planned.starts_late || !advice.feasible || advice.plan.clusters.size() > 1) return;
  problem.market.types = std::move(foreign);
  const std::vector<ClusterPlan> best = best_clusters(problem, 1);
  if (best.empty() ||
      merit_of(best.front(), problem.goal) >= merit_of(advice.plan.clusters.front(), problem.goal))
    return;
  advice.alternatives.insert(advice.alternatives.begin(), {best});
  planned.notes.push_back("among the alternatives, " + warning_of_architecture(best.front().cluster.type) +
                          "; --arch any allows it");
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
  if (jobs.size() > 1 && (question.tells_the_input() || !question.parameters.empty())) {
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

void add_only_type(const PlanRequest& request, PriceList& prices) {
  const std::optional<InstanceType> only = request.venue ? request.venue->only_type : std::nullopt;
  if (only && prices.catalog().find(only->name) == nullptr) prices.catalog().types.push_back(*only);
}

Market market_for(const PlanRequest& request, std::vector<KnownJob>& jobs, TypeChoice& choice,
                  PriceList& prices, Services& services) {
  MarketRequest wanted = request.market;
  UsualMarket usual = PlanRequest::usual;
  const std::optional<Venue>& venue = request.venue;
  if (venue && venue->only_type) wanted.types = {venue->only_type->name};
  for (KnownJob& job : jobs) job.planned.platform = venue ? std::optional{venue->platform} : std::nullopt;
  choice = choose_types(wanted, prices.catalog(), planned_of(jobs));
  if (venue) {
    usual.boot = venue->boot(services, jobs.front().planned.name, wanted.bill.spot);
    usual.minimum_charge = venue->minimum_charge;
  } else if (const PastRun* log = jobs.front().predictor->experience().exemplar()) {
    choice.notes.push_back(
        take_terms_of(log->trace->origin, prices.catalog(), choice.types.front().is_priced(), wanted));
  }
  Market market = market_of(wanted, usual, prices, services.reporter());
  if (venue) {
    market.min_nodes = std::max(market.min_nodes, venue->least_nodes);
    market.max_nodes = std::max(market.min_nodes, std::min(market.max_nodes, venue->most_nodes));
  }
  if (wanted.nodes) market.min_nodes = market.max_nodes = *wanted.nodes;
  market.types = choice.types;
  return market;
}

std::vector<PlannedJob> planned_of(const std::vector<KnownJob>& jobs) {
  std::vector<PlannedJob> planned;
  planned.reserve(jobs.size());
  for (const KnownJob& job : jobs) planned.push_back(job.planned);
  return planned;
}

Planned plan_for(const std::vector<KnownJob>& jobs, const Goal& goal, const Market& market,
                 const SearchRequest& search, const Catalog& catalog) {
  const PlanProblem problem{planned_of(jobs), goal, market,         search.method,
                            search.split,     true, search.progress};
  const bool late = starts_late(problem);
  Planned planned{late ? advise_late(problem) : advise(problem), goal, market,
                  jobs.front().predictor->confidence()};
  planned.starts_late = late;
  planned.platform = platform_of(jobs.front().planned);
  annotate(catalog, problem.jobs, planned);
  return planned;
}

bool has_a_schedule(const Planned& planned) {
  const std::vector<ClusterPlan>& clusters = planned.advice.plan.clusters;
  return planned.advice.feasible && planned.goal.deadline && planned.goal.lose == 0 && !planned.starts_late &&
         planned.market.min_nodes < planned.market.max_nodes && clusters.size() == 1 &&
         clusters.front().jobs.size() == 1;
}

Planned plan(const PlanRequest& request, Services& services) {
  PriceList prices{request.market.prices, services.reporter()};
  add_only_type(request, prices);
  Fitter fitter{services, prices, request.modelling};
  std::vector<KnownJob> jobs = jobs_to_plan(request, fitter, services);
  const Goal goal = goal_of(request.goal, jobs);
  TypeChoice choice;
  const Market market = market_for(request, jobs, choice, prices, services);

  SearchRequest search = request.search;
  search.progress = [&](size_t done, size_t total) {
    services.reporter().progress("comparing types", done, total);
  };
  Planned planned = plan_for(jobs, goal, market, search, prices.catalog());
  offer_foreign_type({planned_of(jobs), goal, market, search.method}, std::move(choice.foreign), planned);
  std::ranges::remove_copy(choice.notes, std::back_inserter(planned.notes), "");
  if (has_a_schedule(planned)) {
    const PlannedJob& job = jobs.front().planned;
    const ClusterPlan& fixed = planned.advice.plan.clusters.front();
    planned.steered = steered_plan(job, fixed, spec_for(job, fixed, goal, market));
  }
  return planned;
}

}  // namespace pacer
