#include "control/deadline/choice.h"

#include <gmock/gmock.h>

#include "support/timetables.h"

namespace pacer {
namespace {

using testing::ElementsAre;

class Choosing : public testing::Test {
 protected:
  /// One node is there, and the others take 20 s, which the first phase should cover.
  Choice among(const std::vector<test::Stint>& stints) {
    Timetable timetable = test::timetable_of(stints, spec, 1);
    timetable.courses.clear();
    replays = 0;
    return {spec, timetable, threats, 1, [this, stints](int nodes) {
              ++replays;
              return test::course_of(stints, nodes);
            }};
  }

  Schedule best_for(const std::vector<test::Stint>& stints) { return among(stints).search(1).schedule; }

  RunSpec spec = test::priced_by_the_second(400, 8);
  Threats threats;
  int replays = 0;
};

TEST_F(Choosing, TakesManyNodesOnlyForThePhaseThatUsesThem) {
  EXPECT_THAT(best_for({{100, 1}, {900}, {50, 1}}).sizes, ElementsAre(1, 4, 1));
}

TEST_F(Choosing, KeepsItsNodesThroughAPauseOnlyIfThatIsShorterThanABoot) {
  spec.deadline = Seconds{450};
  const auto in_a_pause_of = [&](double pause_s) {
    return best_for({{30, 1}, {600}, {.driver_s = pause_s}, {600}}).sizes;
  };
  EXPECT_GT(in_a_pause_of(10)[2], 2);
  EXPECT_EQ(in_a_pause_of(100)[2], 1);
}

TEST_F(Choosing, StartsNoNodeThatWillNotEarnItsBoot) {
  EXPECT_THAT(best_for({{100, 1}, {60}, {100, 1}}).sizes, ElementsAre(1, 1, 1));
}

TEST_F(Choosing, KeepsWhatTheNextJobOfABatchWouldHaveToBuyBack) {
  const std::vector<test::Stint> job = {{100, 1}, {1000}, {10, 1}};
  EXPECT_THAT(best_for(job).sizes, ElementsAre(1, 4, 1));
  spec.nodes_handed_on = 4;
  EXPECT_THAT(best_for(job).sizes, ElementsAre(1, 4, 4));
}

TEST_F(Choosing, BuysMoreRoomForDoubtAndForConfidence) {
  const std::vector<test::Stint> job = {{30, 1}, {1400}};
  const Seconds when_certain = best_for(job).finish;
  EXPECT_LE(when_certain, spec.deadline);
  threats.pace_doubt = threats.lasting_doubt = 0.3;
  spec.confidence = 0.5;
  const Seconds at_even_odds = best_for(job).finish;
  spec.confidence = 0.999;
  EXPECT_LE(at_even_odds, when_certain);
  EXPECT_LT(best_for(job).finish, at_even_odds);
}

TEST_F(Choosing, StaysWithinItsBudgetOrElseSpendsLeast) {
  spec.deadline = Seconds{160};
  const std::vector<test::Stint> job = {{30, 1}, {900}};
  const Schedule unlimited = best_for(job);
  spec.budget = unlimited.cost - 25;
  const Schedule limited = best_for(job);
  EXPECT_LE(limited.cost, *spec.budget);
  EXPECT_GT(limited.finish, unlimited.finish);
  spec.budget = 1;
  EXPECT_THAT(best_for(job).sizes, ElementsAre(1, 3));
}

TEST_F(Choosing, FindsTheBestOfManySizesFromAFew) {
  spec.max_nodes = 200;
  for (const int enough : {37, 120, 199, 200}) {
    const int found = best_for({{100, 1}, {300.0 * enough - 30}}).sizes.back();
    EXPECT_GE(found, enough);
    EXPECT_LE(found, 1.1 * enough);
    EXPECT_LE(replays, 17);
  }
}

TEST_F(Choosing, BuysForALostDeadlineOnlyWhatHelps) {
  Choice choice = among({{30, 1}, {3000, 5}});
  const Option least_late = choice.search(1);
  EXPECT_TRUE(choice.seems_lost());
  EXPECT_THAT(least_late.schedule.sizes, ElementsAre(1, 5));
  EXPECT_TRUE(choice.decision(least_late).at_risk);
}

TEST_F(Choosing, JudgesAStepByItsOwnSpan) {
  const Choice choice = among({{300}, {300}, {50, 1}});
  EXPECT_THAT(choice.without_first_step({.sizes = {3, 3, 1}}).schedule.sizes, ElementsAre(1, 1, 1));
}

}  // namespace
}  // namespace pacer
