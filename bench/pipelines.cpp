#include <fmt/core.h>

#include "bench.h"
#include "plan/pipeline/solve.h"
#include "world/dice.h"

namespace pacer::bench {
namespace {

constexpr int types_of_a_step = 4;
constexpr int nodes_of_a_step = 64;

/// Each job waits for up to three of the twenty before it. The deadline is half as long again as the least.
pipeline::Workflow pipeline_of(int jobs) {
  Dice dice{1};
  std::vector<pipeline::NamedStep> names;
  pipeline::Workflow workflow{.deadline_s = 1, .max_nodes = 4 * nodes_of_a_step};
  for (int job = 0; job < jobs; ++job) {
    names.push_back({std::to_string(job), {}, ""});
    for (int edge = 0; edge < std::min(job, 3); ++edge)
      names.back().after.push_back(std::to_string(job - 1 - dice.below(std::min(job, 20))));
    pipeline::Step step{.types = {}, .choices = {}, .boot_s = 120, .engine = "spark", .input_spread = 0.05};
    const double serial_s = dice.between(20, 200);
    const double work_s = dice.between(1000, 30'000);
    for (int type = 0; type < types_of_a_step; ++type) {
      const double speed = (1 + type) * dice.factor(0.1);
      step.types.push_back({.name = std::to_string(type), .price_per_hour = 0.2 * (1 + type)});
      for (int nodes = 1; nodes <= nodes_of_a_step; ++nodes) {
        const double time_s = serial_s + work_s / speed / nodes;
        step.choices.push_back({type, nodes, time_s, 1.25 * time_s});
      }
    }
    workflow.steps.push_back(std::move(step));
  }
  workflow.graph = pipeline::Graph{names};
  workflow.deadline_s = 1.5 * solve(workflow).upper_s;
  return workflow;
}

double seconds_to_plan(int jobs) {
  const pipeline::Workflow workflow = pipeline_of(jobs);
  return seconds_of([&] {
    if (!solve(workflow).is_feasible()) throw std::logic_error("no plan was found");
  });
}

}  // namespace

void pipelines(const Arguments& /*arguments*/) {
  const double small_s = seconds_to_plan(20);
  const double large_s = seconds_to_plan(200);
  fmt::print("dividing a deadline among 200 jobs: {:.2f} s, {:.1f} times 20 jobs\n", large_s,
             large_s / small_s);
}

}  // namespace pacer::bench
