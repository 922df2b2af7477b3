#include "control/deadline/timetable.h"

#include <gtest/gtest.h>

#include "control/deadline/schedules.h"
#include "support/timetables.h"

namespace pacer {
namespace {

/// 100 s that one node does as well as many, 800 node-seconds that divide, and 50 s for one node again.
class NarrowWideNarrow : public testing::Test {
 protected:
  [[nodiscard]] Schedule on(Sizes sizes) const { return schedule_of(std::move(sizes), timetable, spec); }

  RunSpec spec = test::priced_by_the_second(1000, 8);
  Timetable timetable = test::timetable_of({{100, 1}, {800}, {50, 1}}, spec, 1);
};

TEST_F(NarrowWideNarrow, OneSizePaysEveryNodeThroughout) {
  const Schedule held = on({4, 4, 4});
  EXPECT_DOUBLE_EQ(held.finish.count(), 350);
  EXPECT_NEAR(held.cost, 4.25 * 350, 1e-6);
}

TEST_F(NarrowWideNarrow, AnAddedNodeIsPaidFromItsOrderToTheEndOfItsDrain) {
  timetable.drain = Seconds{5};
  const Schedule shaped = on({1, 4, 1});
  EXPECT_DOUBLE_EQ(shaped.finish.count(), 350);
  EXPECT_NEAR(shaped.cost, 1.25 * 350 + 3 * (20 + 200 + 5), 1e-6);
}

TEST_F(NarrowWideNarrow, ANodeThatRunsOutOfWorkGoesBeforeItsStageEnds) {
  const double whole_stage = on({1, 4, 1}).cost;
  timetable.courses.at(4).idle_s[1] = {30, 10, 0, 0};
  EXPECT_NEAR(on({1, 4, 1}).cost, whole_stage - 40, 1e-6);
}

TEST_F(NarrowWideNarrow, LeavingEarlySavesNothingOfAnHourThatIsPaid) {
  spec.bill.per_hour = true;
  EXPECT_DOUBLE_EQ(on({4, 4, 1}).cost, on({4, 4, 4}).cost);
}

TEST_F(NarrowWideNarrow, NodesAreOrderedABootAheadAndSoonerWhenTimeIsShort) {
  const Intent relaxed = intent_of(on({1, 4, 1}), timetable, spec);
  ASSERT_EQ(relaxed.sizes.size(), 3U);
  EXPECT_DOUBLE_EQ(relaxed.sizes[1].at.count(), 80);
  EXPECT_DOUBLE_EQ(relaxed.sizes[2].at.count(), 300);
  EXPECT_EQ(relaxed.peak(), 4);
  spec.deadline = Seconds{260};
  EXPECT_LT(intent_of(on({1, 8, 1}), timetable, spec).sizes[1].at.count(), 80);
}

TEST_F(NarrowWideNarrow, NoScheduleCountsOnANodeThatCannotComeOrGo) {
  EXPECT_TRUE(can_follow(on({1, 4, 1}), timetable, spec));
  timetable.can_drain = false;
  EXPECT_FALSE(can_follow(on({1, 4, 1}), timetable, spec));
  EXPECT_TRUE(can_follow(on({1, 4, 4}), timetable, spec));
  timetable.join = Seconds{120};
  EXPECT_FALSE(can_follow(on({1, 4, 4}), timetable, spec));
}

TEST_F(NarrowWideNarrow, TheSearchFindsTheCheapestOfAllSchedules) {
  double least = INFINITY;
  for (int code = 0; code < 8 * 8 * 8; ++code)
    least = std::min(least, on({1 + code % 8, 1 + code / 8 % 8, 1 + code / 64}).cost);
  double found = INFINITY;
  for (const Sizes& sizes : promising_sizes(timetable, spec)) found = std::min(found, on(sizes).cost);
  EXPECT_NEAR(found, least, 1e-6);
}

}  // namespace
}  // namespace pacer
