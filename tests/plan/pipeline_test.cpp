#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "core/errors.h"
#include "plan/pipeline/solve.h"
#include "support/generators.h"

namespace pacer::pipeline {
namespace {

using test::drawn;
using test::some;
using testing::ElementsAre;

/// Its bound is a fifth above its time.
Step step_with(double serial_s, double work_s, const std::vector<int>& sizes = {1, 2, 4, 8}) {
  Step step{.types = {{.name = "small", .price_per_hour = 1}}, .choices = {}};
  for (const int nodes : sizes) {
    const double time_s = serial_s + work_s / nodes;
    step.choices.push_back({0, nodes, time_s, 1.2 * time_s});
  }
  return step;
}

Workflow some_workflow(int size) {
  std::vector<NamedStep> names;
  Workflow workflow;
  for (int step = 0; step < size; ++step) {
    names.push_back({std::to_string(step), {}, ""});
    for (int earlier = 0; earlier < step; ++earlier) {
      if (some(0, 3) == 0) names.back().after.push_back(std::to_string(earlier));
    }
    workflow.steps.push_back(step_with(drawn(10, 100), drawn(100, 2000)));
  }
  workflow.graph = Graph{names};
  workflow.deadline_s = drawn(300, 4000);
  return workflow;
}

/// The cheapest of all ways to give each step one size.
double least_cost_of(const Workflow& workflow, size_t step = 0) {
  if (step == workflow.steps.size()) {
    const Schedule only = solve(workflow);
    return only.is_feasible() ? only.cost : INFINITY;
  }
  double least = INFINITY;
  Workflow narrowed = workflow;
  for (const Choice& choice : workflow.steps[step].choices) {
    narrowed.steps[step].choices = {choice};
    least = std::min(least, least_cost_of(narrowed, step + 1));
  }
  return least;
}

TEST(PipelineGraph, IsReadFromChainsOfGroups) {
  const Graph graph = parse_graph("a >> b, c > d; e > d;", "graph");
  EXPECT_THAT(graph.names(graph.after(graph.find("d").value_or(0))), ElementsAre("b", "c", "e"));
  EXPECT_EQ(graph.depth(), 3);
  EXPECT_THROW((void)parse_graph("a > b > a", "graph"), InputError);
  EXPECT_THROW((void)parse_graph(" ; ", "graph"), InputError);
}

TEST(PipelinePlan, PoolsErrorsButNotTheInput) {
  Workflow chain{parse_graph("a > b > c > d", ""), std::vector(4, step_with(100, 0, {1})), 1000};
  const Schedule pooled = solve(chain);
  EXPECT_GT(pooled.upper_s, 420);
  EXPECT_LT(pooled.upper_s, 470);
  for (Step& step : chain.steps) step.input_spread = 0.1;
  EXPECT_GT(solve(chain).upper_s, pooled.upper_s + 20);
}

RC_GTEST_PROP(PipelinePlan, KeepsTheOrderAndTheLimitOfNodes, ()) {
  Workflow workflow = some_workflow(some(1, 12));
  workflow.max_nodes = some(8, 24);
  const Schedule schedule = solve(workflow);
  RC_ASSERT(schedule.is_feasible() == (schedule.upper_s <= workflow.deadline_s));
  for (int step = 0; step < workflow.graph.size(); ++step) {
    const Placed& placed = schedule.steps[step];
    for (const int earlier : workflow.graph.after(step))
      RC_ASSERT(placed.start_s >= schedule.steps[earlier].end_s);
    if (schedule.is_feasible()) RC_ASSERT(placed.share_s <= workflow.deadline_s + 1e-6);
    int nodes = 0;
    for (int other = 0; other < workflow.graph.size(); ++other) {
      const Placed& beside = schedule.steps[other];
      if (beside.start_s <= placed.start_s && placed.start_s < beside.end_s)
        nodes += workflow.steps[other].choices[beside.choice].nodes;
    }
    RC_ASSERT(nodes <= workflow.max_nodes);
  }
}

RC_GTEST_PROP(PipelinePlan, IsNearTheBestOfAllSizes, ()) {
  const Workflow workflow = some_workflow(some(1, 5));
  const double least = least_cost_of(workflow);
  const Schedule schedule = solve(workflow);
  RC_ASSERT(schedule.is_feasible() == std::isfinite(least));
  RC_ASSERT(schedule.cost <= 1.05 * least);
}

}  // namespace
}  // namespace pacer::pipeline
