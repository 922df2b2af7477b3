#include "world/backtest.h"

#include <gmock/gmock.h>

#include "control/network/network.h"
#include "support/jobs.h"

namespace pacer {
namespace {

TEST(Backtest, TrainsANetworkWithoutTheRunThatItSteers) {
  std::vector<PastRun> runs;
  for (const float task_s : {4.F, 5.F, 6.F, 7.F, 8.F})
    runs.push_back(test::logged(test::two_stages(60, task_s, 4, 5)));
  std::map<const Network*, std::set<double>> seen_s;
  const auto train = [&](const Experience& known) {
    auto network = std::make_shared<const Network>();
    for (const PastRun& run : known.runs())
      seen_s[network.get()].insert(run.trace->stages[0].tasks[0].duration_s);
    return network;
  };
  const TrialDrawer drawer{{"job", runs, {}}, {}, {.train = train}};
  EXPECT_EQ(seen_s.size(), 3U);
  for (int seed = 0; seed < 30; ++seed) {
    const Trial trial = drawer.draw(seed, 0);
    EXPECT_FALSE(seen_s.at(trial.inputs.network.get())
                     .contains(std::round(trial.scenario.truth.stages[0].tasks.mean_s())));
  }
}

TEST(Backtest, ReplaysATrialFromItsSeed) {
  const TrialDrawer drawer{test::job_with_a_tail(), {}, {}};
  const auto scores = backtest(drawer, {"threshold", "hindsight", "fixed"}, 40, 3);
  EXPECT_EQ(scores[1].all.met_share, 1);
  EXPECT_NEAR(scores[1].all.met_least, 0.912, 0.001);
  ASSERT_FALSE(scores[0].missed.empty());
  for (const uint64_t seed : scores[0].missed)
    EXPECT_FALSE(play_trial(drawer, seed, {"threshold"}).results[0].met);
}

TEST(Backtest, HindsightIsTheCheapestOfAllFixedSizesOnTime) {
  const TrialDrawer drawer{test::job_with_a_tail(), {}, {}};
  for (int seed = 0; seed < 60; ++seed) {
    Trial trial = drawer.draw(seed, 0);
    const double claimed = hindsight(trial).value_or(TrialResult{.cost = INFINITY}).cost;
    double least = INFINITY;
    for (int nodes = 1; nodes <= trial.inputs.spec.max_nodes; ++nodes) {
      trial.inputs.start_nodes = nodes;
      const TrialResult result = run_trial(trial, *make_fixed(trial.inputs));
      if (result.met) least = std::min(least, result.cost);
    }
    EXPECT_EQ(claimed, least) << seed;
  }
}

TEST(Backtest, RoughWeatherHasEachKindAtItsShare) {
  const TrialDrawer drawer{test::job_with_a_tail(), {}, {.is_rough = true}};
  std::map<std::string, double> shares;
  for (int seed = 0; seed < 1000; ++seed) shares[drawer.draw(seed, 0).scenario.weather.name] += 0.001;
  const std::map<std::string, double> stated = {{"calm", 0.2},
                                                {"slow spell", 0.3},
                                                {"two lost nodes", 0.15},
                                                {"slow boots", 0.15},
                                                {"other input", 0.2}};
  EXPECT_EQ(shares.size(), stated.size());
  for (const auto& [name, share] : stated) EXPECT_NEAR(shares[name], share, 0.04) << name;
}

TEST(Backtest, ASlowSpellEndsAndSlowBootsDelayTheStart) {
  const auto finish_s = [](const Weather& weather) {
    Trial trial{{.truth = test::two_stages(400, 1, 1, 1), .boot = Seconds{10}, .weather = weather},
                {.spec = {.deadline = Seconds{300},
                          .max_nodes = 4,
                          .boot = Seconds{10},
                          .join = Seconds{10},
                          .period = Seconds{1}}}};
    trial.inputs.start_nodes = 4;
    return run_trial(trial, *make_fixed(trial.inputs)).finish.count();
  };
  const double calm_s = finish_s({});
  EXPECT_NEAR(finish_s({.slowdown = 2, .moment = Seconds{30}, .slow_until = Seconds{70}}), calm_s + 20, 3);
  EXPECT_NEAR(finish_s({.boot = 2}), calm_s + 10, 4);
}

TEST(Backtest, HidesTheTruthFromThePolicy) {
  const Experience two{
      "job", {test::logged(test::two_stages(40, 5, 1, 1)), test::logged(test::two_stages(40, 50, 1, 1))}, {}};
  const TrialDrawer drawer{two, {}, {}};
  for (int seed = 0; seed < 10; ++seed) {
    const Trial trial = drawer.draw(seed, 0);
    const auto& known = trial.inputs.predictor->experience().runs();
    ASSERT_EQ(known.size(), 1U);
    EXPECT_GT(std::abs(known[0].runtime.count() - replay_s(trial.scenario.truth, {4})), 400);
  }
}

}  // namespace
}  // namespace pacer
