#include "control/service/spare_nodes.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <string>
#include <utility>

#include "control/service/controller.h"
#include "world/dice.h"

namespace pacer {
namespace {

enum class SmallJobs {
  OneNodeEach,  ///< And the sensor knows the busy nodes.
  WithPauses,   ///< The same, but the usual clients pause between jobs, which looks like bursts.
  OnAllNodes,   ///< And the sensor does not.
};

struct Shrinking {
  double windows = -1;  ///< From when the crowd left until the size was as before; negative for never.
  int regrowths = 0;    ///< From then on.
};

/// One or two clients have a node each, which is enough and one fewer is not. A crowd takes the cluster to
/// four nodes, and leaves. The controller has no model.
Shrinking shrinking_of(MakeController* make, SmallJobs jobs, int seed) {
  Dice draw(seed);
  const Seconds period{5};
  const int window_steps = 9 + draw.below(22);
  const int usual = 1 + draw.below(2);
  const int crowd = 5 + draw.below(2);
  const double job_s = draw.between(15, 40);
  const ControllerInputs inputs{.target = Seconds{job_s * draw.between(1.25, 1.7)},
                                .period = period,
                                .max_nodes = 4,
                                .window = window_steps * period,
                                .boot = (1 + draw.below(4)) * period};
  const auto policy = make(inputs);
  Response sensed{{.time_constant = inputs.window / 2, .delay = inputs.boot}, period};
  Observation seen{.wanted = usual};
  Shrinking result;
  constexpr int leaves = 120;
  for (int k = 0; k < 3 * leaves; ++k) {
    const bool is_crowded = k >= 20 && k < leaves;
    const int clients = is_crowded ? crowd : usual;
    const int busy = jobs == SmallJobs::OnAllNodes ? seen.wanted : std::min(clients, seen.wanted);
    const double time_s = job_s + sensed.step(job_s * clients / busy - job_s);
    const double present = jobs == SmallJobs::WithPauses && !is_crowded && k % 4 == 0 ? 0 : 1;
    seen.service = {Seconds{time_s * draw.factor(0.01)}, present * clients};
    if (jobs != SmallJobs::OnAllNodes) seen.service->busy_nodes = present * busy;
    seen.service->ready_nodes = seen.wanted;

    Decision decision = policy->decide(seen);
    if (result.windows >= 0 && decision.nodes > seen.wanted) ++result.regrowths;
    if (result.windows < 0 && k >= leaves && decision.nodes <= usual)
      result.windows = 1.0 * (k - leaves) / window_steps;
    seen.wanted = decision.nodes;
    seen.state = std::move(decision.state);
  }
  return result;
}

void expect_shrinking_within(double windows, SmallJobs jobs) {
  for (const ControllerKind& kind : controller_kinds()) {
    for (int seed = 0; seed < 12; ++seed) {
      SCOPED_TRACE(kind.name + ", seed " + std::to_string(seed));
      const Shrinking shrinking = shrinking_of(kind.make, jobs, seed);
      EXPECT_GE(shrinking.windows, 0);
      EXPECT_LE(shrinking.windows, windows);
      // Feedforward from a guessed model may cut too deep, and then takes one step back.
      EXPECT_LE(shrinking.regrowths, kind.name == "strict" && jobs == SmallJobs::OnAllNodes ? 1 : 0);
    }
  }
}

TEST(SpareNodes, IdleOnesGoSoonAfterTheCrowd) { expect_shrinking_within(3, SmallJobs::OneNodeEach); }

TEST(SpareNodes, IdleOnesAreNotBoughtBackForAMargin) { expect_shrinking_within(4, SmallJobs::WithPauses); }

TEST(SpareNodes, BusyOnesGoWhenTheModelSaysThatFewerWouldDo) {
  // Up to three nodes, each after two settling times of about a window.
  expect_shrinking_within(8, SmallJobs::OnAllNodes);
}

TEST(SpareNodes, OnlyThoseGoThatWereIdleAllTheWhile) {
  const struct {
    const char* name;
    double clients;
    double busy[3];
    bool is_on_target;
    bool has_room;
    std::optional<int> of_use;
  } cases[] = {
      {"three idle", 1, {1, 1, 1}, true, false, 1},
      {"the busiest step counts", 2, {1, 2.5, 1}, true, false, 3},
      {"once all at work", 1, {1, 4, 1}, true, false, std::nullopt},
      {"a wide job for a quarter of the time", 0.25, {1, 1, 1}, true, false, std::nullopt},
      {"a lull", 0, {0, 0, 0}, true, false, std::nullopt},
      {"over the target", 1, {1, 1, 1}, false, false, std::nullopt},
      {"room for one by the model", 4, {4, 4, 4}, true, true, 3},
  };
  for (const auto& c : cases) {
    const SmallCluster cluster{
        .nodes = 4, .is_on_target = c.is_on_target, .has_room = c.has_room, .room_steps = 3, .idle_steps = 3};
    SpareState state;
    std::optional<int> of_use;
    for (const double busy : c.busy) {
      EXPECT_FALSE(of_use) << c.name;
      of_use = nodes_of_use(cluster, {.clients = c.clients, .busy_nodes = busy, .ready_nodes = 4}, state);
    }
    EXPECT_EQ(of_use, c.of_use) << c.name;
  }
}

TEST(SpareNodes, ANarrowJobThatStartsLateInAPeriodOnlyDelaysIt) {
  const SmallCluster cluster{.nodes = 2, .is_on_target = true, .room_steps = 3, .idle_steps = 3};
  SpareState state;
  std::optional<int> of_use;
  for (const double clients : {1.0, 1.0, 0.25, 1.0, 1.0})
    of_use = nodes_of_use(cluster, {.clients = clients, .busy_nodes = 1, .ready_nodes = 2}, state);
  EXPECT_EQ(of_use, 1);
}

TEST(SpareNodes, AdviceDoesNotCountTheSameIdleNodesTwice) {
  const SmallCluster advised{.nodes = 3, .is_on_target = true, .room_steps = 3, .idle_steps = 1};
  SpareState state;
  EXPECT_EQ(nodes_of_use(advised, {.clients = 3, .busy_nodes = 3, .ready_nodes = 5}, state), 3);
}

TEST(SpareNodes, TheSizeIsLeftToThePiAgainWhenTheLoadRises) {
  const SmallCluster cluster{.nodes = 1, .is_on_target = true, .room_steps = 3, .idle_steps = 3};
  SpareState state{.ample_for_clients = 1, .ample_for_busy = 1};
  EXPECT_EQ(nodes_of_use(cluster, {.clients = 1, .busy_nodes = 1, .ready_nodes = 1}, state), 1);
  EXPECT_FALSE(nodes_of_use(cluster, {.clients = 1.2, .busy_nodes = 1, .ready_nodes = 1}, state));
  EXPECT_FALSE(nodes_of_use(cluster, {.clients = 1, .busy_nodes = 1, .ready_nodes = 1}, state));

  state = {.ample_for_clients = 3, .ample_for_busy = 0.5};
  EXPECT_FALSE(nodes_of_use(cluster, {.clients = 1, .busy_nodes = 1, .ready_nodes = 1}, state));
}

}  // namespace
}  // namespace pacer
