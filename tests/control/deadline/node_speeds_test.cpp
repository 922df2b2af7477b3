#include "control/deadline/node_speeds.h"

#include <gmock/gmock.h>

namespace pacer {
namespace {

using testing::DoubleNear;
using testing::Each;
using testing::ElementsAre;

/// Every task is expected to take 10 s.
class NodeSpeeds : public testing::Test {
 protected:
  void add(int executor, double from_s, double taken_s, int tasks = 4) {
    for (int i = 0; i < tasks; ++i)
      readings.push_back(
          {.executor = executor, .start_s = from_s, .taken_s = taken_s, .expected_s = 10, .dispersion = 0.1});
  }

  [[nodiscard]] std::vector<double> slowdowns() const { return executor_slowdowns(readings, {1}, 3); }

  /// The cluster doubles: it is ordered at 100 s, and there at 130 s.
  double crowding_if_tasks_then_take(double taken_s) {
    readings.clear();
    add(0, 105, 10, 12);
    add(0, 135, taken_s, 12);
    const Trace trace{.executors = {{.slots = 4}, {.slots = 4, .added_s = 130}}};
    return crowding_since_growth(readings, {.trace = trace, .now_s = 200, .starts = {{100, 130}}});
  }

  std::vector<Reading> readings;
};

TEST_F(NodeSpeeds, ANodeIsSlowIfAllItsTasksAreAndItsPeersAreNot) {
  add(0, 0, 10);
  add(1, 0, 10);
  add(2, 0, 30);
  EXPECT_THAT(slowdowns(), ElementsAre(1, 1, DoubleNear(3, 1e-9)));
}

TEST_F(NodeSpeeds, OneLongTaskMakesNoSlowNode) {
  for (const int executor : {0, 1, 2}) add(executor, 0, 10);
  add(2, 10, 100, 1);
  EXPECT_THAT(slowdowns(), Each(1));
}

TEST_F(NodeSpeeds, ANewcomerIsNotBlamedWhenAllHaveTurnedSlow) {
  for (const int executor : {0, 1}) {
    add(executor, 0, 10, 20);
    add(executor, 100, 25);
  }
  add(2, 100, 25);
  EXPECT_THAT(slowdowns(), Each(1));
}

TEST_F(NodeSpeeds, AGrowthIsCheckedByWhatItDidToTaskTimes) {
  EXPECT_EQ(crowding_if_tasks_then_take(10), 0);
  EXPECT_NEAR(crowding_if_tasks_then_take(20), 1, 1e-9);
  EXPECT_EQ(crowding_if_tasks_then_take(50), 0) << "twice the nodes cannot have caused that";
}

}  // namespace
}  // namespace pacer
