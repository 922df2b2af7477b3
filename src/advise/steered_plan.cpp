#include "advise/steered_plan.h"

#include <algorithm>

namespace pacer {

RunSpec spec_for(const PlannedJob& job, const ClusterPlan& fixed, const Goal& goal, const Market& market) {
  const Seconds deadline = std::min(*goal.deadline, job.deadline.value_or(*goal.deadline));
  return {.deadline = deadline,
          .budget = goal.budget,
          .confidence = job.predictor->confidence(),
          .min_nodes = market.min_nodes,
          .max_nodes = market.most_nodes(fixed.cluster.type),
          .type = fixed.cluster.type,
          .slots_per_node = job.slots_per_node(fixed.cluster.type),
          .bill = market.bill,
          .boot = market.boot,
          .join = market.boot,
          .period = usual_period(deadline)};
}

std::optional<SteeredPlan> steered_plan(const PlannedJob& job, const ClusterPlan& fixed, const RunSpec& spec,
                                        std::optional<int> start_nodes, bool can_drain) {
  if (job.predictor->experience().exemplar() == nullptr) return std::nullopt;
  Question question = job.question;
  if (fixed.reducers) question.parameters[reducers_parameter] = *fixed.reducers;
  const Decision opening =
      make_forecast({spec, job.predictor, question, start_nodes})->decide({.can_drain = can_drain});
  return SteeredPlan{*opening.intent, *opening.finish,
                     fixed.cost > 0 ? 1 - opening.intent->cost / fixed.cost : 0};
}

}  // namespace pacer
