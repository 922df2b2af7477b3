#include "advise/backtest.h"

#include "advise/train.h"
#include "control/registry.h"

namespace pacer {
namespace {

std::vector<std::string> policies_to_score(const Given<std::vector<std::string>>& named) {
  std::vector<std::string> policies;
  for (const std::string& name : named.value_or(std::vector<std::string>{})) {
    if (name != hindsight_name && policy_kind(name).caps_cpu)
      named.reject("the simulated cloud has no CPU caps",
                   "try cores with: pacer simulate --fluid --deadline D");
    policies.push_back(name == hindsight_name ? name : policy_kind(name).name);
  }
  if (!policies.empty()) return policies;

  for (const PolicyKind& kind : policy_kinds()) {
    if (kind.in_every_backtest) policies.push_back(kind.name);
  }
  policies.push_back(hindsight_name);
  return policies;
}

bool needs_training(const std::string& policy) {
  return policy != hindsight_name && policy_kind(policy).needs_network;
}

}  // namespace

Backtested run_backtest(const BacktestRequest& request, Services& services) {
  const std::vector<std::string> policies = policies_to_score(request.policies);
  JobHistory job = source_job(services, request.sources);
  PriceList prices{request.prices, services.reporter()};
  const Experience experience{job.name, std::move(job.runs), prices.catalog()};

  const TrialOptions untrained{.boot = request.boot,
                               .max_nodes = request.max_nodes,
                               .bill = bill_of(request.bill, Seconds{}, prices, services.reporter()),
                               .confidence = request.confidence,
                               .is_rough = request.is_rough};
  TrialOptions options = untrained;
  if (std::ranges::any_of(policies, needs_training)) {
    options.train = [&](const Experience& known) {
      return train_network(services, prices.catalog(), known, untrained, request.seed);
    };
  }
  const TrialDrawer drawer{experience, prices.catalog(), options};

  Backtested result{
      .job = job.name, .stored = job.stored, .policies = policies, .cost_unit = drawer.cost_unit()};
  if (request.replay)
    result.replayed = play_trial(drawer, *request.replay, policies);
  else
    result.scores = backtest(drawer, policies, request.trials, request.seed, [&](size_t done, size_t total) {
      services.reporter().progress("trials", done, total);
    });
  return result;
}

}  // namespace pacer
