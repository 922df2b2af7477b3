#include <gtest/gtest.h>

#include <numeric>

#include "control/deadline/matching.h"
#include "core/statistics.h"

namespace pacer {
namespace {

constexpr uint32_t scan_bit = 1;
constexpr uint32_t exchange_bit = 2;
constexpr uint32_t shuffle_read_bit = 4;

using QueryPlan = std::vector<Stage>;

Stage planned_stage(int tasks, int shuffles_read, uint32_t operators, uint32_t pieces) {
  return {.name = "collect at job.py:9",
          .task_count = tasks,
          .completed_s = 1,
          .sql = {.shuffles_read = shuffles_read, .operators = operators, .pieces = pieces}};
}

Stage scan_to_shuffle(int piece, int tasks) {
  return planned_stage(tasks, 0, scan_bit | exchange_bit, 1U << piece);
}
Stage scan_to_driver(int piece) { return planned_stage(1, 0, scan_bit, 1U << piece); }
Stage shuffle_to_driver(int piece) { return planned_stage(1, 1, shuffle_read_bit, 1U << piece); }
Stage merge_join(int piece, int tasks) {
  return planned_stage(tasks, 2, shuffle_read_bit | exchange_bit, 7U << piece);
}

QueryPlan total_of_a_table() { return {scan_to_shuffle(1, 40), shuffle_to_driver(2)}; }
QueryPlan broadcast_join() { return {scan_to_driver(1), scan_to_shuffle(2, 40), shuffle_to_driver(3)}; }
QueryPlan join_of_three() {
  return {scan_to_driver(1), scan_to_shuffle(2, 10), scan_to_shuffle(3, 40), merge_join(4, 8),
          shuffle_to_driver(7)};
}

Trace run_of_plans(const std::vector<QueryPlan>& queries, int first_id = 0) {
  Trace trace;
  for (int query = 0; query < count_of(queries); ++query) {
    for (Stage stage : queries[query]) {
      stage.sql.query = first_id + query;
      trace.stages.push_back(stage);
    }
  }
  return trace;
}

Workload history_of_plans(const std::vector<QueryPlan>& queries) {
  Workload workload;
  for (const Stage& stage : run_of_plans(queries, 100).stages) {
    workload.stages.push_back(
        {.name = stage.name, .tasks = Durations{std::vector<float>(stage.task_count, 1)}, .sql = stage.sql});
  }
  return workload;
}

std::vector<int> first_indexes(int count) {
  std::vector<int> indexes(count);
  std::iota(indexes.begin(), indexes.end(), 0);
  return indexes;
}

TEST(QueryMatching, FollowsWhatAdaptiveExecutionChanges) {
  const Workload expected = history_of_plans({total_of_a_table(), broadcast_join(), join_of_three()});
  const QueryPlan reordered = {scan_to_shuffle(3, 40), scan_to_driver(1), scan_to_shuffle(2, 10)};
  // The middle table now has more tasks than the large one had.
  const QueryPlan grown = {scan_to_shuffle(2, 50), scan_to_shuffle(3, 200), scan_to_driver(1),
                           merge_join(4, 31)};
  const QueryPlan merged = {scan_to_shuffle(1, 2), scan_to_shuffle(2, 40), merge_join(3, 8),
                            shuffle_to_driver(6)};
  const QueryPlan unjoined = {scan_to_driver(1), scan_to_shuffle(2, 10), scan_to_shuffle(3, 40),
                              shuffle_to_driver(4)};
  const QueryPlan audit = {scan_to_driver(5), scan_to_driver(6), scan_to_driver(7), scan_to_driver(8)};
  const struct {
    const char* name;
    std::vector<QueryPlan> live;
    std::vector<int> matches;
  } cases[] = {
      {"scans in another order", {total_of_a_table(), broadcast_join(), reordered}, {0, 1, 2, 3, 4, 7, 5, 6}},
      {"other task counts", {total_of_a_table(), broadcast_join(), grown}, {0, 1, 2, 3, 4, 6, 7, 5, 8}},
      {"a join that is no longer broadcast",
       {total_of_a_table(), merged, join_of_three()},
       {0, 1, 2, 3, -1, 4, 5, 6, 7, 8, 9}},
      {"a join that now is", {total_of_a_table(), broadcast_join(), unjoined}, {0, 1, 2, 3, 4, 5, 6, 7, 9}},
      {"a query left out", {total_of_a_table(), join_of_three()}, {0, 1, 5, 6, 7, 8, 9}},
      {"a new query", {total_of_a_table(), audit, broadcast_join()}, {0, 1, -1, -1, -1, -1, 2, 3, 4}},
      {"queries in another order",
       {total_of_a_table(), join_of_three(), broadcast_join()},
       {0, 1, 5, 6, 7, 8, 9, 2, 3, 4}},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.name);
    EXPECT_EQ(match_stages(expected, run_of_plans(c.live)), c.matches);
  }
}

TEST(QueryMatching, HoldsStillAsTheSameJobRunsAgain) {
  const std::vector<QueryPlan> job = {broadcast_join(), broadcast_join(), join_of_three(), total_of_a_table(),
                                      broadcast_join()};
  const Workload expected = history_of_plans(job);
  Trace live;
  for (const Stage& stage : run_of_plans(job).stages) {
    live.stages.push_back(stage);
    EXPECT_EQ(match_stages(expected, live), first_indexes(count_of(live.stages)));
  }
}

TEST(QueryMatching, FindsTheEndOfALoopThatStopsEarly) {
  QueryPlan report = total_of_a_table();
  for (Stage& stage : report) stage.name = "save at job.py:30";
  std::vector<QueryPlan> job(50, join_of_three());
  job.push_back(report);
  EXPECT_EQ(match_stages(history_of_plans(job), run_of_plans({join_of_three(), report})),
            (std::vector{0, 1, 2, 3, 4, 250, 251}));
}

TEST(QueryMatching, GoesByNameOutsideSqlAndWhereEitherRunNamesNoQueries) {
  Workload expected = history_of_plans({total_of_a_table(), broadcast_join()});
  Trace live = run_of_plans({total_of_a_table(), broadcast_join()});
  expected.stages.push_back({.name = "count at job.py:20"});
  live.stages.push_back({.name = "count at job.py:20"});
  EXPECT_EQ(match_stages(expected, live), first_indexes(6));

  Trace from_an_older_plugin = live;
  for (Stage& stage : from_an_older_plugin.stages) stage.sql = {};
  EXPECT_EQ(match_stages(expected, from_an_older_plugin), first_indexes(6));
  for (StageWork& stage : expected.stages) stage.sql = {};
  EXPECT_EQ(match_stages(expected, live), first_indexes(6));
}

TEST(QueryMatching, TakesThousandsOfStagesInManyQueriesOrInOne) {
  const std::vector<QueryPlan> many(1000, join_of_three());
  const std::vector<QueryPlan> one = {run_of_plans(many).stages};
  for (const std::vector<QueryPlan>& job : {many, one})
    EXPECT_EQ(match_stages(history_of_plans(job), run_of_plans(job)), first_indexes(5000));
}

}  // namespace
}  // namespace pacer
