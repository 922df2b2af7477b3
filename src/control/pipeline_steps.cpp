#include "control/pipeline_steps.h"

#include <ranges>

#include "core/statistics.h"
#include "plan/search.h"

namespace pacer::pipeline {
namespace {

constexpr int sizes_weighed = 48;
constexpr int nights_weighed = 15;

/// How far its time follows the input that it had on past nights.
double input_spread_of(const PolicyInputs& inputs) {
  std::vector<double> log_sizes;
  for (const PastRun& run :
       inputs.predictor->experience().runs() | std::views::reverse | std::views::take(nights_weighed)) {
    if (run.input_mb) log_sizes.push_back(std::log(*run.input_mb));
  }
  if (inputs.question.tells_the_input() || log_sizes.size() < 3) return 0;
  const Setup usual = inputs.setup_at(std::clamp(inputs.predictor->experience().latest().nodes,
                                                 inputs.spec.min_nodes, inputs.spec.max_nodes));
  Setup larger = usual;
  if (larger.input_mb) *larger.input_mb *= std::exp(robust_deviation(log_sizes));
  return std::max(0.0, inputs.predictor->forecast(larger).time / inputs.predictor->forecast(usual).time - 1);
}

class MovingDeadline : public Policy {
 public:
  MovingDeadline(std::function<Seconds()> deadline, std::function<std::unique_ptr<Policy>(Seconds)> make)
      : deadline_(std::move(deadline)), make_(std::move(make)) {}

  [[nodiscard]] Decision decide(const Observation& seen) const override {
    const Seconds deadline = std::max(deadline_(), Seconds{1});
    if (!policy_ || deadline != made_for_) policy_ = make_(deadline);
    made_for_ = deadline;
    Decision decision = policy_->decide(seen);
    decision.at_risk = false;
    return decision;
  }

 private:
  std::function<Seconds()> deadline_;
  std::function<std::unique_ptr<Policy>(Seconds)> make_;
  mutable std::unique_ptr<Policy> policy_;
  mutable Seconds made_for_{};
};

}  // namespace

Step step_of(const std::vector<PolicyInputs>& inputs) {
  const RunSpec& first = inputs.front().spec;
  Step step{.types = {},
            .choices = {},
            .bill = first.bill,
            .boot_s = first.boot.count(),
            .input_spread = input_spread_of(inputs.front())};
  for (const PolicyInputs& on_type : inputs) {
    const RunSpec& spec = on_type.spec;
    std::vector<int> sizes = distinct_sizes(spec.min_nodes, spec.max_nodes);
    if (count_of(sizes) > sizes_weighed) sizes = sample_sizes(spec.min_nodes, spec.max_nodes, sizes_weighed);
    for (const int nodes : sizes) {
      const Forecast forecast = on_type.predictor->forecast(on_type.setup_at(nodes));
      step.choices.push_back({count_of(step.types), nodes, (forecast.time + spec.exit_lag).count(),
                              (forecast.upper + spec.exit_lag).count()});
    }
    step.types.push_back(spec.type);
  }
  return step;
}

std::unique_ptr<Policy> with_moving_deadline(std::function<Seconds()> deadline,
                                             std::function<std::unique_ptr<Policy>(Seconds)> make) {
  return std::make_unique<MovingDeadline>(std::move(deadline), std::move(make));
}

}  // namespace pacer::pipeline
