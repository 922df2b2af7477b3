#include "control/deadline/risk.h"

#include <gtest/gtest.h>

#include "support/timetables.h"

namespace pacer {
namespace {

/// 400 s on two nodes.
class Risking : public testing::Test {
 protected:
  [[nodiscard]] Risk risk() const { return {schedule, timetable, threats, spec}; }
  [[nodiscard]] double miss(double slack_s) const {
    return risk().chance_of_missing(schedule.finish + Seconds{slack_s});
  }

  void allow_only_two_nodes() {
    spec.max_nodes = 2;
    timetable = test::timetable_of({{800}}, spec, 2);
  }

  RunSpec spec = test::priced_by_the_second(440, 8);
  Timetable timetable = test::timetable_of({{800}}, spec, 2);
  Schedule schedule = schedule_of({2}, timetable, spec);
  Threats threats;
};

TEST_F(Risking, WithNoThreatTheForecastIsCertain) {
  EXPECT_NEAR(miss(1), 0, 1e-9);
  EXPECT_NEAR(miss(-1), 1, 1e-9);
}

TEST_F(Risking, AnErrorThatNothingCanMendIsNormal) {
  allow_only_two_nodes();
  threats.pace_doubt = threats.lasting_doubt = 0.1;
  EXPECT_NEAR(miss(0), 0.5, 1e-4);
  EXPECT_NEAR(miss(40), 0.15866, 1e-4);
  EXPECT_NEAR(risk().bound().count(), 400 + 1.645 * 40, 0.2);
  spec.confidence = 0.99;
  EXPECT_NEAR(risk().bound().count(), 400 + 2.326 * 40, 0.2);
}

TEST_F(Risking, ASlowdownThatMoreNodesCanAnswerCostsTheirBootsInstead) {
  threats.hazards = {.slowdowns_per_s = 1.0 / 800, .slowdown_size = 0.3};
  const double with_rescue = miss(40);
  EXPECT_GT(risk().cost_of_rescues(), 0);
  allow_only_two_nodes();
  EXPECT_GT(miss(40), 3 * with_rescue);
  EXPECT_EQ(risk().cost_of_rescues(), 0);
}

TEST_F(Risking, NoRescueIsPromisedForADelayThatTheDeadlineHasRoomFor) {
  threats.hazards = {.slowdowns_per_s = 1.0 / 800, .slowdown_size = 0.3};
  EXPECT_GT(risk().unanswered_bound(), spec.deadline);
  EXPECT_EQ(risk().bound(), spec.deadline);
  spec.deadline = Seconds{4000};
  EXPECT_EQ(risk().bound(), risk().unanswered_bound());
}

TEST_F(Risking, ALossMattersByTheOutputAtStake) {
  allow_only_two_nodes();
  threats.hazards.losses_per_node_s = 1.0 / 2000;
  const double with_nothing_to_redo = miss(40);
  timetable.phases[0].at_stake_s = 800;
  EXPECT_GT(miss(40), 5 * with_nothing_to_redo);
  EXPECT_LT(miss(40), 1 - std::exp(-800.0 / 2000));
}

TEST_F(Risking, ALargerInputThreatensOnlyUntilItHasShown) {
  allow_only_two_nodes();
  threats.hazards = {.larger_input_chance = 0.25, .larger_input_size = 0.2};
  EXPECT_NEAR(miss(40), 0, 1e-9);
  threats.input_show = InputShow{};
  EXPECT_NEAR(miss(40), 1 - std::exp(-0.25 * std::pow(1.1, -5)), 1e-6);
}

TEST(Hazards, JournalsSoonOutweighThePrior) {
  const RunScale run{.time = Seconds{1000}, .node_time = Seconds{5000}};
  const Hazards prior = hazards_of({}, run);
  const Climate calm{.run_time = 40 * run.time, .runs = 40, .node_time = 40 * run.node_time};
  EXPECT_LT(hazards_of(calm, run).slowdowns_per_s, prior.slowdowns_per_s / 5);
  EXPECT_LT(hazards_of(calm, run).losses_per_node_s, prior.losses_per_node_s / 5);
  EXPECT_GT(hazards_of(calm, run).larger_input_chance, 0);

  Climate stormy = calm;
  stormy.slowdowns = {.count = 36, .log_sizes = 36 * std::log(2)};
  stormy.losses = 80;
  const Hazards learned = hazards_of(stormy, run);
  EXPECT_NEAR(learned.slowdowns_per_s * 1000, 0.9, 0.1);
  EXPECT_NEAR(learned.slowdown_size, std::log(2), 0.05);
  EXPECT_NEAR(learned.losses_per_node_s * 5000, 2, 0.25);
}

}  // namespace
}  // namespace pacer
