#include "plan/advice.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/errors.h"
#include "core/statistics.h"
#include "core/text.h"
#include "plan/search.h"

namespace pacer {
namespace {

constexpr int types_listed = 5;
constexpr int sizes_on_the_frontier = 16;

std::vector<ClusterPlan> frontier_of(const PlanProblem& request,
                                     const std::vector<ClusterPlan>& best_of_types) {
  std::vector<ClusterPlan> points = best_of_types;
  for (const ClusterPlan& best : best_of_types) {
    Offer offer{request, best.cluster.type};
    const int most = std::min(offer.most_nodes(), 4 * best.cluster.nodes + 8);
    for (const int nodes : sample_sizes(offer.least_nodes(), most, sizes_on_the_frontier))
      points.push_back(offer.plan(all_jobs(request), nodes, 0, request.goal));
  }
  std::ranges::stable_sort(points, {}, [](const ClusterPlan& plan) {
    return std::pair{plan.upper, plan.cost};
  });
  std::vector<ClusterPlan> frontier;
  for (ClusterPlan& point : points) {
    if (frontier.empty() || point.cost < frontier.back().cost) frontier.push_back(std::move(point));
  }
  return frontier;
}

/// The single cluster's best types, and each job's own favourite.
std::vector<InstanceType> promising_types(const PlanProblem& request, const std::vector<ClusterPlan>& best) {
  if (count_of(request.market.types) <= types_listed) return request.market.types;
  std::map<std::string, InstanceType> types;
  for (const ClusterPlan& plan : best) types.emplace(plan.cluster.type.name, plan.cluster.type);
  PlanProblem alone = request;
  for (const PlannedJob& job : request.jobs) {
    alone.jobs = {job};
    for (const ClusterPlan& plan : best_clusters(alone, 1))
      types.emplace(plan.cluster.type.name, plan.cluster.type);
  }
  std::vector<InstanceType> list;
  list.reserve(types.size());
  for (const auto& [name, type] : types) list.push_back(type);
  return list;
}

std::string obstacle_to(const ClusterPlan& nearest, const PlanProblem& request) {
  const Goal& goal = request.goal;
  const Seconds boot = request.market.boot;
  Goal unlimited = goal;
  unlimited.budget.reset();
  Offer offer{request, nearest.cluster.type};
  const auto at_any_price = best_size(offer, all_jobs(request), unlimited, SearchMethod::Pruned);
  if (goal.budget && at_any_price && at_any_price->excess <= 1) {
    return fmt::format("the budget: it takes up to {}, not {}",
                       format_cost(at_any_price->upper_cost, offer.type().cost_unit),
                       format_cost(*goal.budget, offer.type().cost_unit));
  }
  if (!goal.deadline || nearest.upper <= *goal.deadline) {
    return goal.lose > 0 ? fmt::format("the degraded deadline, with {} lost", counted(goal.lose, "node"))
                         : "a job's own deadline";
  }
  if (boot >= *goal.deadline) return fmt::format("the boot, which alone takes {}", format_duration(boot));
  if (nearest.time <= *goal.deadline) {
    return "too wide a bound: it would probably be on time, but the history is too thin to promise it";
  }
  const int more = std::min(8 * offer.most_nodes(), 100'000);
  for (const int nodes : sample_sizes(offer.most_nodes() + 1, more, sizes_on_the_frontier)) {
    if (offer.plan(all_jobs(request), nodes, 0, unlimited).excess <= 1) {
      return fmt::format("the size limit of {}: about {} would do", counted(offer.most_nodes(), "node"),
                         nodes);
    }
  }
  if (nearest.upper - boot <= *goal.deadline)
    return fmt::format("the boot of {}: without it the job would be on time", format_duration(boot));
  return "the serial part: the driver's own time and the longest tasks do not shrink with more nodes";
}

}  // namespace

Advice advise(const PlanProblem& request) {
  std::vector<ClusterPlan> best = best_clusters(request, types_listed);
  if (best.empty()) {
    throw InputError({.cause = "no cluster fits between the smallest size and the limits",
                      .remedy = "raise --max-nodes or --vcpu-quota, or lower --min-nodes or --lose"});
  }
  for (ClusterPlan& plan : best)
    plan.seen = Offer{request, plan.cluster.type}.has_seen(all_jobs(request), plan.cluster.nodes);
  Advice advice{
      .feasible = best.front().excess <= 1, .plan = {{best.front()}}, .frontier = frontier_of(request, best)};
  bool single_is_chosen = true;
  if (request.split && request.jobs.size() > 1) {
    if (auto split =
            best_split(request, promising_types(request, best), merit_of(best.front(), request.goal))) {
      advice.plan = std::move(*split);
      advice.feasible = true;
      single_is_chosen = false;
    }
  }
  for (size_t i = single_is_chosen ? 1 : 0; i < best.size(); ++i) {
    if (best[i].excess <= 1) advice.alternatives.push_back({{best[i]}});
  }
  if (request.jobs.size() == 1) {
    const Setup& last = request.jobs.front().predictor->experience().latest();
    advice.last_cluster =
        Offer{request, last.type}.plan({0}, last.nodes, 0, {.deadline = request.goal.deadline});
  }
  if (!advice.feasible) advice.obstacle = obstacle_to(best.front(), request);
  return advice;
}

}  // namespace pacer
