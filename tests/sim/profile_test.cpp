#include "sim/profile.h"

#include <gtest/gtest.h>

#include "sim/simulator.h"
#include "support/jobs.h"

namespace pacer {
namespace {

double replayed_on(const Trace& trace, int slots) {
  const Workload workload = workload_of(trace);
  return replay_s(with_parallelism_for(workload, slots), {slots, workload.shape.storage_mb_per_slot});
}

/// Four tasks of 100 s on four slots.
Trace query_that_scans(double mb) {
  Trace trace = *test::logged(test::chain({{100, 100, 100, 100}})).trace;
  Stage& scan = trace.stages[0];
  scan.sql.query = 0;
  scan.totals = {.input_mb = mb, .cpu_s = 400};
  return trace;
}

/// Sixteen blocks of 10 s each are built, and then read in these times, on four slots of 100 MB.
Trace cache_read_in(const std::vector<float>& times_s, double cached_mb) {
  Workload workload = test::chain({std::vector<float>(16, 10), times_s});
  workload.shape.storage_mb_per_slot = 100;
  Trace trace = *test::logged(workload).trace;
  trace.stages[1].cache_source = 0;
  trace.stages[1].cached_mb = cached_mb;
  return trace;
}

TEST(Profile, ASmallScanIsDividedAmongTheCoresThatThereAre) {
  EXPECT_NEAR(replayed_on(query_that_scans(400), 8), 52, 1);
  EXPECT_NEAR(replayed_on(query_that_scans(400), 3), 132, 1);
  EXPECT_NEAR(replayed_on(query_that_scans(10), 8), 100, 1) << "splits have a least size";

  Trace set = query_that_scans(400);
  set.settings["spark.sql.files.minPartitionNum"] = "4";
  EXPECT_NEAR(replayed_on(set, 8), 100, 1);
}

TEST(Profile, AdaptiveExecutionMakesNoMoreTasksThanTheShuffleHasPartitions) {
  Trace trace = query_that_scans(0);
  trace.stages[0].totals.shuffle_read_mb = 100;
  trace.settings["spark.sql.shuffle.partitions"] = "8";
  EXPECT_EQ(with_parallelism_for(workload_of(trace), 64).task_count(), 8);
}

TEST(Profile, TheTimeOfPythonIsNoWaiting) {
  Trace trace = query_that_scans(8000);
  trace.stages[0].totals.cpu_s = 10;
  EXPECT_GT(workload_of(trace).stages[0].stretch.io_share, 0.9);
  trace.stages[0].runs_python = true;
  EXPECT_EQ(workload_of(trace).stages[0].stretch.io_share, 0);
}

TEST(Profile, ATaskOfAnotherProfileTakesSeveralSlots) {
  Trace trace = *test::logged(test::chain({{10, 10, 10, 10}})).trace;
  trace.stages[0].slots_per_task = 2;
  EXPECT_GT(replayed_on(trace, 4), 1.4 * replayed_on(trace, 8));
}

TEST(Profile, SlowTasksShowWhereTheCacheCliffLies) {
  std::vector<float> times_s(16, 1);
  const Stretch all_hit = workload_of(cache_read_in(times_s, 390)).stages[1].stretch;
  EXPECT_EQ(all_hit.cache_factor(800), 1);
  EXPECT_EQ(all_hit.miss_rate(400), 0);
  EXPECT_NEAR(all_hit.miss_rate(200), 0.5, 0.01);

  std::fill(times_s.begin() + 12, times_s.end(), 11);
  const Stretch some_missed = workload_of(cache_read_in(times_s, 390)).stages[1].stretch;
  EXPECT_NEAR(some_missed.miss_rate(400), 0.25, 0.01);
  EXPECT_NEAR(some_missed.cache_factor(800), 1 / 3.5, 0.01);
}

}  // namespace
}  // namespace pacer
