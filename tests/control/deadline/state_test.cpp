#include <gtest/gtest.h>

#include "control/policy.h"
#include "support/jobs.h"

namespace pacer {
namespace {

/// The names in these tests are those of stored journals.
class DeadlineState : public testing::Test {
 protected:
  Decision decide(MakePolicy* make, int nodes, SavedState state) {
    Observation seen{.now = Seconds{100},
                     .wanted = nodes,
                     .trace = &trace,
                     .began = Seconds{100},
                     .state = std::move(state)};
    seen.nodes.resize(nodes, {.state = NodeState::Working});
    return make(inputs)->decide(seen);
  }

  Predictor predictor = test::fitted({test::logged(test::two_stages(400, 10, 1, 300, 10))});
  PolicyInputs inputs{.spec = {.deadline = Seconds{1700}, .max_nodes = 40, .period = Seconds{1}},
                      .predictor = &predictor};
  Trace trace{.stages = {{.name = "stage0", .task_count = 400, .submitted_s = 0}}};
};

TEST_F(DeadlineState, BacklogGoesOnDoubling) {
  const Decision decision = decide(make_backlog, 2, {{"step", 4}});
  EXPECT_EQ(decision.nodes, 6);
  EXPECT_EQ(decision.state, (SavedState{{"step", 8}}));
}

TEST_F(DeadlineState, ThresholdGoesOnWaitingItsMinute) {
  EXPECT_EQ(decide(make_threshold, 1, {}).state, (SavedState{{"late_since", 100}}));
  EXPECT_EQ(decide(make_threshold, 1, {{"late_since", 50}}).state, (SavedState{{"late_since", 50}}));
  EXPECT_GT(decide(make_threshold, 1, {{"late_since", 30}}).nodes, 1);
}

TEST_F(DeadlineState, ForecastShrinksAtOnceInTheLastStageButAtTheSecondSignBeyondIt) {
  trace.stages = {{.name = "stage0", .task_count = 400, .submitted_s = 0, .completed_s = 0},
                  {.name = "stage1", .task_count = 1, .submitted_s = 0}};
  EXPECT_EQ(decide(make_forecast, 40, {}).nodes, 1);

  trace.stages[1].completed_s = 0;
  trace.stages[1].tasks = {{.duration_s = 300}};
  trace.stages.push_back({.name = "one more", .task_count = 1, .submitted_s = 0});
  trace.executors.resize(1);
  trace.tasks_succeeded = 1;
  const Decision first = decide(make_forecast, 40, {});
  EXPECT_EQ(first.nodes, 40);
  EXPECT_EQ(first.state, (SavedState{{"could_shrink", 1}}));
  const Decision second = decide(make_forecast, 40, first.state);
  EXPECT_LT(second.nodes, 40);
  EXPECT_TRUE(second.state.empty());
}

}  // namespace
}  // namespace pacer
