#include "advise/backtest.h"

#include "advise/pipeline_plan.h"
#include "advise/train.h"
#include "control/registry.h"
#include "core/text.h"
#include "world/pipeline_trial.h"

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

TrialOptions trial_options_of(const BacktestRequest& request, PriceList& prices, Services& services) {
  return {.boot = request.boot,
          .max_nodes = request.max_nodes,
          .bill = bill_of(request.bill, Seconds{}, prices, services.reporter()),
          .confidence = request.confidence,
          .is_rough = request.is_rough};
}

std::vector<std::string> divisions_to_score(const Given<std::vector<std::string>>& named) {
  std::vector<std::string> all;
  for (const pipeline::Division& division : pipeline::divisions()) all.push_back(division.name);
  for (const std::string& name : named.value_or(all)) {
    if (std::ranges::count(all, name) == 0)
      named.reject("a pipeline has no policy '" + name + "'", "use some of: " + join(all));
  }
  return named.value_or(all);
}

Backtested backtest_pipeline(const BacktestRequest& request, Services& services) {
  const pipeline::Graph graph = pipeline::graph_of(request.workload);
  PriceList prices{request.prices, services.reporter()};
  Fitter fitter{services, prices, {}};
  std::vector<TrialDrawer> drawers;
  for (const KnownJob& job : workload_jobs(request.workload, fitter, services, request.sources.columns)) {
    drawers.emplace_back(job.predictor->experience(), prices.catalog(),
                         trial_options_of(request, prices, services));
    if (drawers.back().cost_unit() != drawers.front().cost_unit())
      throw InputError({job.planned.name, "its cost has another unit than the first job's",
                        "import all of their logs with --type"});
  }
  Backtested result{.job = "the pipeline",
                    .policies = divisions_to_score(request.policies),
                    .cost_unit = drawers.front().cost_unit(),
                    .seed = request.seed,
                    .what_if = request.what_if};
  const auto play = [&](uint64_t seed) {
    return pipeline::play_pipeline(graph, drawers, seed, result.policies);
  };
  if (request.replay)
    result.replayed = play(*request.replay);
  else
    result.scores =
        score_trials(play, result.policies, request.trials, request.seed,
                     [&](size_t done, size_t total) { services.reporter().progress("trials", done, total); });
  return result;
}

}  // namespace

Backtested run_backtest(const BacktestRequest& request, Services& services) {
  if (!request.workload.empty()) return backtest_pipeline(request, services);
  const std::vector<std::string> policies = policies_to_score(request.policies);
  JobHistory job = source_job(services, request.sources);
  PriceList prices{request.prices, services.reporter()};
  const Experience experience{job.name, std::move(job.runs), prices.catalog()};

  const TrialOptions untrained = trial_options_of(request, prices, services);
  TrialOptions options = untrained;
  if (std::ranges::any_of(policies, needs_training)) {
    options.train = [&](const Experience& known) {
      return train_network(services, prices.catalog(), known, untrained, request.seed);
    };
  }
  const TrialDrawer drawer{experience, prices.catalog(), options};

  Backtested result{.job = job.name,
                    .stored = job.stored,
                    .policies = policies,
                    .cost_unit = drawer.cost_unit(),
                    .seed = request.seed,
                    .what_if = request.what_if};
  if (request.replay)
    result.replayed = play_trial(drawer, *request.replay, policies);
  else
    result.scores = backtest(drawer, policies, request.trials, request.seed, [&](size_t done, size_t total) {
      services.reporter().progress("trials", done, total);
    });
  return result;
}

}  // namespace pacer
