#include <fmt/core.h>

#include "bench.h"
#include "control/registry.h"
#include "core/text.h"
#include "sim/profile.h"
#include "store/store.h"
#include "world/trial.h"

namespace pacer::bench {

void twin(const Arguments& arguments) {
  const Store store{arguments.at(0)};
  const std::string& weather = arguments.at(3);
  const double factor = std::stod(arguments.at(4));
  const std::vector<PastRun> runs = store.history().runs(arguments.at(1), 1);
  const Predictor predictor{{arguments[1], runs, {}}, {}};
  const Seconds boot =
      Ledger{store.run_log().journal(store.run_log().records(1).at(0).id)->entries()}.began().value_or(
          Seconds{});

  // As `pacer run --on local` sets them after one run.
  const RunSpec spec{.deadline = Seconds{std::stod(arguments.at(6))},
                     .max_nodes = std::stoi(arguments.at(7)),
                     .type = {"local"},
                     .bill = {.minimum = {}},
                     .boot = boot,
                     .join = std::max(boot, Seconds{20}),
                     .exit_lag = Seconds{2},
                     .period = Seconds{2}};
  Trial trial{{.truth = workload_of(*runs.at(0).trace), .boot = boot, .executor_start = spec.join - boot},
              {spec, &predictor}};
  trial.scenario.weather = {.slowdown = weather == "slowdown" ? factor : 1,
                            .nodes_lost = weather == "kill" ? 1 : 0,
                            .moment = Seconds{std::stod(arguments.at(5))},
                            .input = weather == "input" ? factor : 1};
  // These jobs make their own input, so their logs show no bytes; more of it is more of their widest stages'
  // tasks.
  const int widest = std::ranges::max(trial.scenario.truth.stages, {}, [](const StageWork& stage) {
                       return stage.tasks.count();
                     }).tasks.count();
  for (StageWork& stage : trial.scenario.truth.stages) {
    if (stage.tasks.count() == widest) stage.partitioning = Partitioning::FollowsInput;
  }

  // Boots vary by seed; the trial with the middle finish stands for them.
  std::vector<TrialResult> results;
  for (trial.scenario.seed = 0; trial.scenario.seed < 9; ++trial.scenario.seed)
    results.push_back(run_trial(trial, *policy_kind(arguments.at(2)).make(trial.inputs)));
  std::ranges::sort(results, {}, &TrialResult::finish);
  const TrialResult& middle = results[results.size() / 2];
  std::vector<std::string> sizes;
  sizes.reserve(middle.decisions.size());
  for (const SizeChange& decision : middle.decisions)
    sizes.push_back(fmt::format(R"({{"nodes": {}}})", decision.nodes));
  fmt::print(R"({{"met_deadline": {}, "elapsed_s": {}, "cost": {}, "decisions": [{}]}})"
             "\n",
             middle.met, middle.finish.count(), middle.cost, join(sizes));
}

}  // namespace pacer::bench
