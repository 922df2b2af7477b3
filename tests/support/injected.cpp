#include "support/injected.h"

#include "core/statistics.h"
#include "world/dice.h"

namespace pacer::test {
namespace {

constexpr double least_harm = 1.05;

Workload with_noise(Workload workload, Dice& dice) {
  workload = slowed(std::move(workload), dice.factor(0.01));
  for (StageWork& stage : workload.stages) {
    std::vector<float> tasks_s = stage.tasks.seconds();
    for (float& time_s : tasks_s) time_s *= static_cast<float>(dice.factor(0.1));
    stage.tasks = Durations{std::move(tasks_s)};
  }
  return workload;
}

void inject(const std::string& name, Scenario& scenario, double time_s, Dice& dice) {
  Weather& weather = scenario.weather;
  std::vector<StageWork>& stages = scenario.truth.stages;
  StageWork& heaviest = *std::ranges::max_element(stages, {}, &StageWork::work_s);
  const double harm_s = dice.between(0.15, 0.5) * time_s;
  weather.moment = scenario.boot + Seconds{dice.between(0, 0.8) * time_s};
  if (name == "larger input") weather.input = dice.between(1.1, 2);
  if (name == "slowdown") weather.slowdown = dice.between(1.1, 2);
  if (name == "stragglers") weather.straggler_share = 0.25;
  if (name == "lost nodes") weather.nodes_lost = 1 + dice.below(2);
  if (name == "slow boots") weather.boot = 2;
  if (name == "driver") stages[dice.below(count_of(stages))].gap_s += harm_s;
  if (name == "skew") {
    std::vector<float> tasks_s = heaviest.tasks.seconds();
    tasks_s[dice.below(count_of(tasks_s))] *= static_cast<float>(dice.between(8, 40));
    heaviest.tasks = Durations{std::move(tasks_s)};
  }
  if (name == "new stage") {
    stages.push_back({.name = "export at new.py:1",
                      .after = {count_of(stages) - 1},
                      .tasks = Durations{std::vector<float>(4, static_cast<float>(harm_s))}});
  }
}

struct Played {
  Trace trace;
  double began_s = 0;
};

Played played(const Trial& trial, MakePolicy* policy) {
  World world{trial.scenario};
  SimulatedPacer pacer{world, trial};
  const JobEnding ending = pacer.steer_by(*policy(trial.inputs));
  Trace trace = world.engine().take_history().value_or(Trace{});
  trace.end_s = ending.at.count() - trace.started_at;
  return {trace, trace.started_at};
}

}  // namespace

const std::vector<Injection>& injections() {
  static const std::vector<Injection> all = {{"larger input", Cause::Input},
                                             {"slowdown", Cause::SlowerTasks},
                                             {"stragglers", Cause::SlowerTasks},
                                             {"skew", Cause::Skew},
                                             {"lost nodes", Cause::LostExecutors},
                                             {"slow boots", Cause::Waiting},
                                             {"driver", Cause::Driver},
                                             {"new stage", Cause::NewStage}};
  return all;
}

std::optional<Blame> blame_for(const Injection& injection, const TrialDrawer& drawer, uint64_t seed,
                               MakePolicy* policy) {
  Dice dice{seed};
  Trial calm = drawer.draw(seed, 0);
  calm.scenario.weather = {};
  Trial struck = calm;
  for (Trial* trial : {&calm, &struck}) trial->scenario.truth = with_noise(trial->scenario.truth, dice);
  const Played before = played(calm, policy);
  inject(injection.name, struck.scenario, before.trace.end_s, dice);
  const Played after = played(struck, policy);

  const TimedRun usual{before.trace, std::nullopt, before.began_s};
  const TimedRun run{after.trace, std::nullopt, after.began_s};
  if (run.time_s() < least_harm * usual.time_s()) return std::nullopt;
  const std::vector<TimePart> parts = time_parts(usual, run);
  Blame blame{parts.front().cause, run.time_s() - usual.time_s()};
  for (const TimePart& part : parts) blame.unexplained_s -= part.time_s;
  return blame;
}

}  // namespace pacer::test
