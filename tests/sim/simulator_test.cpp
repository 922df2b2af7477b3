#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "core/statistics.h"
#include "sim/makespan.h"
#include "sim/profile.h"
#include "support/generators.h"
#include "support/jobs.h"
#include "support/spark_events.h"

namespace pacer {
namespace {

using test::chain;
using test::some;
using test::two_stages;

Simulator on_nodes(const Workload& workload, int nodes) {
  Simulator simulator{workload};
  for (int i = 0; i < nodes; ++i) simulator.add_node({});
  return simulator;
}

Workload any_dag() {
  Workload workload{.tail_s = 1.0 * *rc::gen::inRange(0, 5), .joins_s = {1.0 * *rc::gen::inRange(0, 4), 4}};
  const int stages = *rc::gen::inRange(1, 8);
  for (int index = 0; index < stages; ++index) {
    const auto tenths = *rc::gen::nonEmpty(rc::gen::container<std::vector<int>>(rc::gen::inRange(0, 300)));
    StageWork stage{.gap_s = 0.5 * *rc::gen::inRange(0, 4),
                    .tasks = Durations{{tenths.begin(), tenths.end()}},
                    .scale = 0.1};
    stage.stretch = {
        .width = stage.tasks.count(), .recorded_running = 3, .contention = 0.1 * *rc::gen::inRange(0, 6)};
    for (int earlier = 0; earlier < index; ++earlier) {
      if (*rc::gen::arbitrary<bool>()) stage.after.push_back(earlier);
    }
    stage.inputs = stage.after;
    workload.stages.push_back(stage);
  }
  return workload;
}

TEST(Simulator, PausesAsAStagesLastTaskStarts) {
  const Workload workload = chain({{10, 4, 3}, {5}});
  Simulator simulator = on_nodes(workload, 2);
  simulator.run_to_last_launch(1);
  EXPECT_EQ(simulator.now_s(), 4);
  EXPECT_EQ(simulator.busy_until_s(0) + simulator.busy_until_s(1), 10 + 7);
}

RC_GTEST_PROP(Simulator, PausingChangesNothing, ()) {
  const Workload workload = any_dag();
  const int nodes = *rc::gen::inRange(1, 10);
  Simulator paused = on_nodes(workload, nodes);
  for (int stages = 1; stages <= count_of(workload.stages); ++stages) paused.run_to_last_launch(stages);
  RC_ASSERT(paused.finish() == on_nodes(workload, nodes).finish());
}

RC_GTEST_PROP(Simulator, StaysBetweenTheMakespanBounds, ()) {
  const Workload workload = any_dag();
  const Capacity capacity{*rc::gen::inRange(1, 40)};
  const Makespan bounds = makespan(workload, capacity);
  RC_ASSERT(replay_s(workload, capacity) >= bounds.lower_s - 1e-4);
  RC_ASSERT(replay_s(workload, capacity) <= bounds.upper_s + 1e-4);
}

RC_GTEST_PROP(Simulator, NeverEndsABatchBeforeItsFloor, ()) {
  const Capacity capacity{some(1, 30)};
  const int reduce_slots = some(0, 3);
  std::vector<Workload> jobs(some(1, 6));
  std::vector<Claim> claims;
  for (Workload& job : jobs) {
    job = some(0, 4) == 0 ? any_dag()
                          : test::mapreduce(some(1, 90), static_cast<float>(some(1, 60)), some(1, 40),
                                            static_cast<float>(some(1, 60)));
    job.shape.reduce_slots_per_executor = reduce_slots;
    job.tail_s = some(0, 20);
    if (job.stages.back().kind == StageKind::Reduce) job.stages.back().slow_start = 0.25 * some(1, 5);
    claims.push_back(claim_of(job, capacity));
  }
  RC_ASSERT(replay_s(concatenated(jobs), capacity) >= least_batch_s(claims) - 1e-4);
}

RC_GTEST_PROP(Simulator, EndsWhateverBefallsAllNodesButOne, ()) {
  const Workload workload = any_dag();
  Simulator simulator = on_nodes(workload, 6);
  for (int node = 1; node < 6; ++node) {
    simulator.run_until(simulator.now_s() + *rc::gen::inRange(0, 60));
    *rc::gen::arbitrary<bool>() ? simulator.kill(node) : simulator.drain(node);
  }
  RC_ASSERT(std::isfinite(simulator.finish()));
}

TEST(Simulator, RunsWavesWithTheDriversOwnTime) {
  Workload workload = two_stages(10, 3, 2, 5);
  workload.stages[1].gap_s = 2;
  workload.tail_s = 1;
  EXPECT_EQ(replay_s(workload, {4}), 9 + 2 + 5 + 1);
  workload.stages[0].warmup_s = 4;
  EXPECT_EQ(replay_s(workload, {4}), 13 + 2 + 5 + 1);
}

TEST(Simulator, UsesANodeThatJoinsAndFeelsOneThatSlows) {
  const Workload workload = chain({std::vector<float>(6, 10)});
  Simulator growing = on_nodes(workload, 1);
  growing.add_node({.ready_s = 20, .cold = true});
  EXPECT_EQ(growing.finish(), 40);
  Simulator slowing = on_nodes(workload, 1);
  slowing.run_until(25);
  slowing.set_speed(0, 0.5);
  EXPECT_EQ(slowing.finish(), 25 + 2 * 35);
}

TEST(Simulator, RedoesWhatALostNodeHeldButNotWhatADrainedOneDid) {
  const Workload workload = two_stages(4, 10, 2, 6);
  Simulator drained = on_nodes(workload, 2);
  Simulator killed = on_nodes(workload, 2);
  drained.run_until(22);
  drained.drain(1);
  EXPECT_EQ(drained.finish(), 26);
  killed.run_until(22);
  killed.kill(1);
  EXPECT_EQ(killed.finish(), 26 + 2 * 10 + 6);
}

TEST(Simulator, CountsOnlyTheShuffleThatOutlastsTheMaps) {
  Workload workload = test::mapreduce(4, 10, 4, 5, 2);
  StageWork& reduces = workload.stages[1];
  reduces.shuffle_s = 8;
  reduces.first_shuffle_s = 1;
  EXPECT_EQ(replay_s(workload, {2}), 20 + 2 * (8 + 5));
  reduces.slow_start = 0.05;
  EXPECT_EQ(replay_s(workload, {2}), 20 + (1 + 5) + (8 + 5));
}

TEST(Simulator, ResumesTasksThatAreUnderWay) {
  const Workload workload = chain({{10}, {1}});
  Simulator simulator = on_nodes(workload, 2);
  simulator.resume_task(0, 0, 12);
  EXPECT_EQ(simulator.finish(), 13);
}

TEST(Workload, ScalesToInputAndCluster) {
  Workload workload = two_stages(8, 10, 4, 6);
  const Workload doubled = with_input(workload, 2);
  EXPECT_EQ(doubled.stages[0].tasks.count(), 16);
  EXPECT_EQ(replay_s(doubled, {16}), 10 + 12);
  workload.stages[1].partitioning = Partitioning::FollowsCluster;
  EXPECT_EQ(replay_s(with_parallelism_for(workload, 8), {8}), 10 + 3);
}

TEST(Workload, FallsOffACliffWhereItsCacheNoLongerFits) {
  Workload workload = chain({std::vector<float>(8, 1)});
  workload.stages[0].stretch = {.cached_mb = 400, .miss = 9, .miss_steepness = 2.5};
  EXPECT_EQ(replay_s(workload, {4, 100}), 2);
  EXPECT_EQ(replay_s(workload, {2, 100}), 40);
}

TEST(Profile, FindsWarmUpAndTheDriversTime) {
  Workload truth = two_stages(24, 2, 12, 1);
  truth.stages[0].warmup_s = 5;
  truth.stages[1].gap_s = 3;
  const Workload found = workload_of(*test::logged(truth).trace);
  EXPECT_NEAR(found.stages[0].warmup_s, 5, 1e-3);
  EXPECT_NEAR(replay_s(found, {12}), 5 + 4 + 3 + 1, 1e-3);
}

TEST(Profile, KeepsJobsInTheOrderThatTheDriverGaveThem) {
  test::SparkEvents log = test::simple_job();
  log.stage(1, 1, 12)
      .stage(2, 1, 12)
      .task(1, 0, 1, 12, 15)
      .task(2, 0, 1, 12, 17)
      .stage_end(1, 1, 15)
      .stage_end(2, 1, 17)
      .end(18);
  EXPECT_NEAR(replay_s(workload_of(log.trace()), {100}), 2 + 4 + 2 + 5 + 1, 1e-3);
}

TEST(Johnson, GivesThePapersExample) {
  const auto both = [](const Workload& first, const Workload& second) {
    return replay_s(concatenated({first, second}), {1});
  };
  const Workload long_map = test::mapreduce(1, 10, 1, 1, 1);
  const Workload long_reduce = test::mapreduce(1, 1, 1, 10, 1);
  EXPECT_EQ(both(long_map, long_reduce), 21);
  EXPECT_EQ(both(long_reduce, long_map), 12);
  EXPECT_EQ(johnson_order({phases_of(long_map, {1}), phases_of(long_reduce, {1})}), (std::vector{1, 0}));
}

RC_GTEST_PROP(Johnson, IsAsGoodAsTheBestOfAllOrders, ()) {
  std::vector<TwoPhases> jobs(*rc::gen::inRange(1, 7));
  for (TwoPhases& job : jobs) job = {1.0 * *rc::gen::inRange(1, 50), 1.0 * *rc::gen::inRange(1, 50)};
  const auto makespan_of = [&](const std::vector<int>& order) {
    TwoPhases ends;
    for (const int job : order)
      ends = {ends.map_s + jobs[job].map_s,
              std::max(ends.map_s + jobs[job].map_s, ends.reduce_s) + jobs[job].reduce_s};
    return ends.reduce_s;
  };
  std::vector<int> order(jobs.size());
  std::iota(order.begin(), order.end(), 0);
  double best = makespan_of(order);
  while (std::ranges::next_permutation(order).found) best = std::min(best, makespan_of(order));
  RC_ASSERT(makespan_of(johnson_order(jobs)) == best);
}

}  // namespace
}  // namespace pacer
