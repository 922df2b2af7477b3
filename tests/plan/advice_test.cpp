#include "plan/advice.h"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>
#include <tbb/global_control.h>

#include <deque>

#include "plan/suitable_types.h"
#include "support/generators.h"
#include "support/jobs.h"

namespace pacer {
namespace {

using test::some;
using testing::HasSubstr;

/// Jobs that take 60 s plus their work over the nodes.
class Batch {
 public:
  explicit Batch(double confidence = 0.5) : confidence_(confidence) { request.market.types.resize(2); }

  Batch& add(const std::string& name, double small_work_s, double large_work_s) {
    std::vector<PastRun> runs;
    for (const int nodes : {1, 2, 4, 8, 16, 32, 64}) {
      runs.push_back(test::row("small", nodes, 60 + small_work_s / nodes));
      runs.push_back(test::row("large", nodes, 60 + large_work_s / nodes));
    }
    return add(name, runs);
  }

  Batch& add(const std::string& name, const std::vector<PastRun>& runs) {
    request.jobs.push_back({name, &predictors_.emplace_back(test::fitted(runs, confidence_))});
    return *this;
  }

  Advice advise(Goal goal) {
    request.goal = goal;
    return pacer::advise(request);
  }

  PlanProblem request{.market = {.types = test::catalog().types, .max_nodes = 60, .bill = {.minimum = {}}}};

 private:
  double confidence_;
  std::deque<Predictor> predictors_;
};

std::string choice(const Advice& advice) {
  std::string text;
  for (const ClusterPlan& part : advice.plan.clusters)
    text += std::to_string(part.cluster.nodes) + " " + part.cluster.type.name + ";";
  return text;
}

TEST(Plan, MeetsEachKindOfGoal) {
  Batch batch;
  batch.add("sort", 24000, 20000);
  EXPECT_EQ(choice(batch.advise({Seconds{850}})), "31 small;");  // 24000 / 790, rounded up.
  EXPECT_EQ(choice(batch.advise({Seconds{50000}})),
            "20 small;");  // The master makes sqrt(24000 / 60) the cheapest.
  EXPECT_EQ(choice(batch.advise({.deadline = Seconds{850}, .lose = 2, .degraded_deadline = Seconds{850}})),
            "33 small;");
  EXPECT_EQ(choice(batch.advise({.budget = 1})), "60 small;");
  batch.request.market.vcpu_quota = 42;
  EXPECT_EQ(choice(batch.advise({.budget = 1})), "20 small;");
}

TEST(Plan, NamesWhatBlocksIt) {
  Batch batch;
  batch.add("sort", 24000, 20000);
  EXPECT_THAT(batch.advise({Seconds{30}}).obstacle, HasSubstr("serial part"));
  EXPECT_THAT(batch.advise({Seconds{250}}).obstacle, HasSubstr("size limit"));
  EXPECT_THAT(batch.advise({Seconds{850}, 0.5}).obstacle, HasSubstr("budget"));
  batch.request.market.boot = Seconds{300};
  EXPECT_THAT(batch.advise({Seconds{250}}).obstacle, HasSubstr("boot"));
  Batch thin{0.95};
  thin.add("new", {test::row("small", 60, 1000)}).request.market.types.resize(1);
  EXPECT_THAT(thin.advise({Seconds{1020}}).obstacle, HasSubstr("too wide a bound"));
}

TEST(Plan, SplitsOnlyWhereThatIsCheaper) {
  Batch opposed;
  opposed.add("sort", 24000, 20000).add("train", 200000, 10000).request.split = true;
  const Advice split = opposed.advise({Seconds{3000}});
  ASSERT_EQ(split.plan.clusters.size(), 2U);
  EXPECT_EQ(split.plan.clusters[0].jobs, std::vector<std::string>{"sort"});
  EXPECT_LT(split.plan.cost(), split.alternatives.at(0).cost());
  Batch alike;
  alike.add("sort", 24000, 20000).add("grep", 12000, 10000).request.split = true;
  alike.request.market.boot = Seconds{200};
  EXPECT_EQ(alike.advise({Seconds{3000}}).plan.clusters.size(), 1U);
}

TEST(Plan, OverlapsMapReduceJobsInJohnsonsOrderUnlessOneIsUrgent) {
  Batch batch;
  batch.add("long map", {test::logged(test::mapreduce(1, 100, 1, 10, 1))})
      .add("long reduce", {test::logged(test::mapreduce(1, 10, 1, 100, 1))});
  batch.request.market = {.types = {{}}, .max_nodes = 1};
  const ClusterPlan quickest = batch.advise({Seconds{500}}).plan.clusters.at(0);
  EXPECT_EQ(quickest.jobs.front(), "long reduce");
  EXPECT_NEAR(quickest.time.count(), 120, 0.01);
  batch.request.jobs[0].deadline = Seconds{115};
  EXPECT_EQ(batch.advise({Seconds{500}}).plan.clusters.at(0).jobs.front(), "long map");
}

TEST(Plan, ChoosesTheReducerCount) {
  Batch batch;
  batch.add("sort", {test::logged(test::mapreduce(80, 10, 2, 400))}).request.market.types = {{}};
  for (const SearchMethod method : {SearchMethod::Pruned, SearchMethod::HillClimb}) {
    batch.request.method = method;
    const Advice advice = batch.advise({Seconds{250}});
    EXPECT_TRUE(advice.feasible);
    EXPECT_GT(advice.plan.clusters.at(0).reducers, 2);
  }
  batch.request.jobs.front().keeps_reducers = true;
  const Advice kept = batch.advise({Seconds{250}});
  EXPECT_FALSE(kept.feasible);
  EXPECT_EQ(kept.plan.clusters.at(0).reducers, 2);
}

TEST(Plan, HillClimbStopsAtTheFirstSizeOnTimeAndAtTheLimit) {
  Batch batch;
  batch.add("sort", 24000, 20000).request.method = SearchMethod::HillClimb;
  EXPECT_EQ(choice(batch.advise({Seconds{5000}})), "5 small;");
  EXPECT_EQ(batch.advise({Seconds{30}}).plan.clusters.at(0).cluster.nodes, 60);
}

TEST(Plan, LeavesOutTypesThatCannotHoldAnExecutor) {
  Trace trace = *test::logged(test::two_stages(8, 1, 1, 1)).trace;
  trace.settings["spark.executor.memory"] = "12g";
  Batch batch;
  batch.add("big", {run_of(trace, "")});
  const auto types = suitable_types(test::catalog(), batch.request.jobs, {});
  ASSERT_EQ(types.size(), 2U);
  EXPECT_EQ(types[0].name, "large");
  EXPECT_EQ(batch.request.jobs[0].slots_per_node(types[0]), 2);
}

RC_GTEST_PROP(Plan, PruningGivesTheExhaustiveAnswerOnAnyNumberOfThreads, ()) {
  Batch batch{*rc::gen::element(0.5, 0.95)};
  const bool from_logs = *rc::gen::arbitrary<bool>();
  for (int job = some(1, 4); job > 0; --job) {
    if (from_logs)
      batch.add(std::to_string(job),
                {test::logged(test::mapreduce(some(1, 200), static_cast<float>(some(5, 90)), some(1, 30),
                                              static_cast<float>(some(5, 90))))});
    else
      batch.add(std::to_string(job), some(500, 50000), some(500, 50000));
  }
  PlanProblem& request = batch.request;
  for (int i = 0; i < 14; ++i)
    request.market.types.push_back({.name = "t" + std::to_string(i),
                                    .vcpus = 1.0 * some(1, 16),
                                    .memory_gib = 1.0 * some(4, 64),
                                    .price_per_hour = 0.01 * some(5, 90)});
  request.market.max_nodes = 20;
  request.market.boot = Seconds{some(0, 200)};
  request.market.bill.per_hour = some(0, 4) == 0;
  request.split = true;
  Goal goal{.lose = some(0, 2), .degraded_deadline = Seconds{some(500, 9000)}};
  if (some(0, 3) > 0) goal.deadline = Seconds{some(100, 8000)};
  if (!goal.deadline || some(0, 3) == 0) goal.budget = 0.1 * some(1, 80);
  const Advice pruned = batch.advise(goal);
  const tbb::global_control one_thread{tbb::global_control::max_allowed_parallelism, 1};
  RC_ASSERT(choice(batch.advise(goal)) == choice(pruned));
  request.method = SearchMethod::Exhaustive;
  const Advice exhaustive = batch.advise(goal);
  RC_ASSERT(choice(exhaustive) == choice(pruned));
  RC_ASSERT(exhaustive.alternatives.size() == pruned.alternatives.size());
}

}  // namespace
}  // namespace pacer
