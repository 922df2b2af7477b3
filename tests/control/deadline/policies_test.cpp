#include <gmock/gmock.h>

#include "control/registry.h"
#include "support/jobs.h"
#include "world/trial.h"

namespace pacer {
namespace {

using test::two_stages;
using testing::HasSubstr;

/// 400 tasks of 10 s and 20 of 5 s: 410 s on ten nodes, after a boot of 60 s.
const Workload usual_job = two_stages(400, 10, 20, 5, 10);

class Steering : public testing::Test {
 protected:
  TrialResult run(const std::string& policy = "forecast") {
    trial.inputs.predictor = history.empty() ? nullptr : &predictor.emplace(test::fitted(history));
    return run_trial(trial, *policy_kind(policy).make(trial.inputs));
  }

  static int most_nodes(const TrialResult& result) {
    return std::ranges::max(result.decisions, {}, &SizeChange::nodes).nodes;
  }

  static std::string reasons(const TrialResult& result) {
    std::string text;
    for (const SizeChange& decision : result.decisions)
      text += std::to_string(decision.nodes) + ": " + decision.reason + "\n";
    return text;
  }

  std::vector<PastRun> history{3, test::logged(usual_job)};
  std::optional<Predictor> predictor;
  Trial trial{{.truth = usual_job, .boot = Seconds{60}, .seed = 1},
              {.spec = {.deadline = Seconds{520},
                        .max_nodes = 40,
                        .bill = {.minimum = {}},
                        .boot = Seconds{60},
                        .join = Seconds{60},
                        .period = Seconds{8}}}};
  RunSpec& spec = trial.inputs.spec;
  Weather& weather = trial.scenario.weather;
};

TEST_F(Steering, StaysNearlyStillWhenAllGoesToPlan) {
  const TrialResult result = run();
  EXPECT_TRUE(result.met);
  EXPECT_LE(result.decisions.size(), 3U) << reasons(result);
}

TEST_F(Steering, GrowsForASlowdownThatSinksAFixedCluster) {
  weather = {.slowdown = 1.8, .moment = Seconds{150}};
  EXPECT_FALSE(run("fixed").met);
  const TrialResult result = run();
  EXPECT_TRUE(result.met);
  EXPECT_THAT(reasons(result), HasSubstr("times as long"));
}

TEST_F(Steering, DoesNotExpectWarmUpToGrowWithTasksThatAreFarSlower) {
  Workload learned = two_stages(400, 0.5, 1, 1, 10);
  learned.stages[0].warmup_s = 10;
  history = {test::logged(learned)};
  trial.scenario.truth = learned;
  trial.scenario.truth.stages[0].scale = 20;
  trial.inputs.start_nodes = 10;
  spec.deadline = Seconds{330};
  const TrialResult result = run();
  EXPECT_TRUE(result.met) << reasons(result);
}

TEST_F(Steering, BelievesShortNoisyTasksThatTurnOutManyTimesSlower) {
  std::vector<float> tasks_s(80);
  for (size_t i = 0; i < tasks_s.size(); ++i) tasks_s[i] = 0.12F + 0.04F * static_cast<float>(i % 4);
  history = {test::logged(test::chain({tasks_s, {25}}, 1))};
  trial.scenario = {
      .truth = test::chain({std::vector<float>(80, 2.1F), {25}}, 1), .boot = Seconds{15}, .seed = 1};
  trial.inputs.start_nodes = 1;
  spec = {.deadline = Seconds{150},
          .max_nodes = 4,
          .bill = spec.bill,
          .boot = Seconds{15},
          .join = Seconds{20},
          .period = Seconds{2}};
  const TrialResult result = run();
  EXPECT_TRUE(result.met) << reasons(result);
  ASSERT_GT(result.decisions.size(), 1U);
  EXPECT_LT(result.decisions[1].at, Seconds{45}) << reasons(result);
}

TEST_F(Steering, TellsALargerInputFromASlowCluster) {
  weather.input = 1.6;
  const TrialResult result = run();
  EXPECT_TRUE(result.met);
  EXPECT_THAT(reasons(result),
              testing::AllOf(HasSubstr("input is 1.60 times"), testing::Not(HasSubstr("times as long"))));
}

TEST_F(Steering, BuysNothingForOneSkewedTask) {
  trial.inputs.start_nodes = 12;
  std::vector<float> tasks(400, 10);
  tasks[30] = 120;
  trial.scenario.truth.stages[0].tasks = Durations{tasks};
  const TrialResult result = run();
  EXPECT_LE(most_nodes(result), 13) << reasons(result);
}

TEST_F(Steering, ShrinksForALongTailAndBuysNothingThatItCannotUse) {
  trial.scenario.truth = two_stages(100, 10, 1, 600, 10);
  history = {test::logged(trial.scenario.truth)};
  trial.inputs.start_nodes = 40;
  const TrialResult result = run();
  EXPECT_FALSE(result.met);
  EXPECT_EQ(result.decisions.back().nodes, 1) << reasons(result);
  EXPECT_TRUE(std::ranges::is_sorted(result.decisions, std::greater{}, &SizeChange::nodes))
      << reasons(result);
}

TEST_F(Steering, FollowsTheJobsShapeForLessThanAnyFixedSize) {
  trial.scenario.truth = test::chain({{300}, std::vector<float>(300, 10), {300}}, 10);
  history = {3, test::logged(trial.scenario.truth)};
  spec.deadline = Seconds{1100};
  const TrialResult result = run();
  EXPECT_TRUE(result.met) << reasons(result);
  EXPECT_LE(result.decisions.front().nodes, 2) << reasons(result);
  EXPECT_LE(result.decisions.back().nodes, 2) << reasons(result);
  const SizeChange growth = std::ranges::max(result.decisions, {}, &SizeChange::nodes);
  EXPECT_GT(growth.at, Seconds{240}) << reasons(result);
  EXPECT_LT(growth.at, Seconds{360}) << "before the wide stage starts";
  EXPECT_LT(result.cost, 0.8 * hindsight(trial).value().cost);
}

TEST_F(Steering, ATaskThatWasLongBeforeIsNoStraggler) {
  std::vector<float> tasks(400, 10);
  std::fill_n(tasks.begin() + 20, 3, 150);
  trial.scenario.truth.stages[0].tasks = Durations{tasks};
  history = {3, test::logged(trial.scenario.truth)};
  spec.deadline = Seconds{600};
  EXPECT_THAT(reasons(run()),
              testing::Not(testing::AnyOf(HasSubstr("slow node"), HasSubstr("times as long"))));
}

TEST_F(Steering, LeavesMoreRoomWhereTheJournalsTellOfTrouble) {
  spec.climate = {.run_time = 40 * spec.deadline, .runs = 40, .node_time = 400 * spec.deadline};
  const TrialResult calm = run();
  spec.climate.slowdowns = {.count = 40, .log_sizes = 40 * std::log(1.6)};
  spec.climate.losses = 40;
  EXPECT_LT(run().finish, calm.finish);
}

TEST_F(Steering, OrdersItsWorkersAtOnceFromARunTable) {
  history = {test::row("", 5, 820, {}), test::row("", 10, 410, {})};
  EXPECT_GT(run().decisions.front().nodes, 8);
}

TEST_F(Steering, BuysNoMoreThanPlannedForAJobThatItCannotSee) {
  trial.inputs.predictor = &predictor.emplace(test::fitted(history));
  const auto policy = make_forecast(trial.inputs);
  const Observation blind{.now = Seconds{450}, .wanted = 1, .nodes = {{.state = NodeState::Working}}};
  EXPECT_EQ(policy->decide(blind).nodes, policy->decide({}).intent->peak());
  EXPECT_LT(policy->decide(blind).nodes, 20);
}

TEST_F(Steering, PromisesNoBoundWithoutAHistory) {
  int guesses = 0;
  World world{trial.scenario};
  (void)SimulatedPacer{world, trial}.steer_by(*make_forecast(trial.inputs), [&](const Snapshot& step) {
    EXPECT_EQ(step.decision.is_guess, step.decision.finish.has_value());
    guesses += static_cast<int>(step.decision.is_guess);
  });
  EXPECT_GT(guesses, 0);
}

TEST_F(Steering, ReplacesLostAndSlowNodes) {
  weather = {.nodes_lost = 1, .moment = Seconds{300}};
  EXPECT_TRUE(run().met);
  weather = {.straggler_share = 0.3};
  const TrialResult result = run();
  EXPECT_TRUE(result.met);
  EXPECT_LT(result.cost, run("fixed").cost);
}

TEST_F(Steering, KeepsWithinItsBudgetEvenIfThatIsLate) {
  spec.deadline = Seconds{200};
  const double unlimited = run().cost;
  spec.budget = 0.85 * unlimited;
  EXPECT_LE(run().cost, 0.87 * unlimited);
}

TEST_F(Steering, CopesWithOtherStagesARunTableOrNoHistory) {
  spec.deadline = Seconds{600};
  for (StageWork& stage : trial.scenario.truth.stages) stage.name = "rewritten " + stage.name;
  EXPECT_TRUE(run().met);
  history = {test::row("", 5, 820, {}), test::row("", 10, 410, {})};
  weather = {.slowdown = 1.5, .moment = Seconds{100}};
  EXPECT_TRUE(run().met);
  history.clear();
  const TrialResult blind = run();
  EXPECT_TRUE(blind.met);
  EXPECT_LT(most_nodes(blind), 40) << reasons(blind);
}

TEST_F(Steering, HeadroomAddsItsShareToWhatTheMedianNeeds) {
  spec.deadline = Seconds{480};
  EXPECT_EQ(most_nodes(run("headroom-10")), 11);
  EXPECT_EQ(most_nodes(run("headroom-30")), 13);
}

TEST_F(Steering, BacklogTakesAllThatTasksCanUseAndReleasesAfterAMinute) {
  trial.scenario.truth = two_stages(400, 10, 1, 200, 10);
  const TrialResult result = run("backlog");
  EXPECT_EQ(most_nodes(result), 40);
  EXPECT_EQ(result.decisions.back().nodes, 1);
}

TEST_F(Steering, ThresholdSleepsThroughASmallDelayAndNeverShrinks) {
  spec.deadline = Seconds{480};
  weather = {.slowdown = 1.06};
  const TrialResult small = run("threshold");
  EXPECT_FALSE(small.met);
  EXPECT_EQ(small.decisions.size(), 1U);
  weather = {.slowdown = 1.5};
  const TrialResult large = run("threshold");
  EXPECT_GT(large.decisions.size(), 1U);
  EXPECT_TRUE(std::ranges::is_sorted(large.decisions, {}, &SizeChange::nodes));
}

}  // namespace
}  // namespace pacer
