#include <fmt/core.h>

#include "control/policy.h"
#include "plan/search.h"

namespace pacer {
namespace {

class Fixed : public Policy {
 public:
  Fixed(int nodes, std::string reason) : nodes_(nodes), reason_(std::move(reason)) {}

  [[nodiscard]] Decision decide(const Observation& /*seen*/) const override {
    return {.nodes = nodes_, .reason = reason_};
  }

 private:
  int nodes_;
  std::string reason_;
};

int planned_size(const PolicyInputs& inputs) {
  const RunSpec& spec = inputs.spec;
  const PlanProblem request{.jobs = {{.predictor = inputs.predictor, .question = inputs.question}},
                            .goal = {.deadline = spec.deadline, .budget = spec.budget},
                            .market = {.min_nodes = spec.min_nodes,
                                       .max_nodes = spec.max_nodes,
                                       .boot = spec.boot,
                                       .bill = spec.bill},
                            .tries_every_size = false};
  Offer offer{request, spec.type};
  const auto best = best_size(offer, {0}, request.goal, SearchMethod::Pruned);
  return best ? best->cluster.nodes : spec.max_nodes;
}

std::unique_ptr<Policy> with_headroom(const PolicyInputs& inputs, int percent) {
  if (inputs.start_nodes) return make_fixed(inputs);
  const int needed = inputs.median_size();
  return std::make_unique<Fixed>((needed * (100 + percent) + 99) / 100,
                                 fmt::format("the median forecast needs {}, plus {}%", needed, percent));
}

}  // namespace

std::unique_ptr<Policy> make_fixed(const PolicyInputs& inputs) {
  if (inputs.start_nodes) return std::make_unique<Fixed>(*inputs.start_nodes, "the size that was given");
  if (inputs.predictor == nullptr)
    return std::make_unique<Fixed>(inputs.spec.max_nodes, "the limit, as there is no history to size by");
  return std::make_unique<Fixed>(planned_size(inputs), "the planned size");
}

std::unique_ptr<Policy> make_headroom_10(const PolicyInputs& inputs) { return with_headroom(inputs, 10); }
std::unique_ptr<Policy> make_headroom_30(const PolicyInputs& inputs) { return with_headroom(inputs, 30); }

}  // namespace pacer
