#include <fmt/core.h>

#include "bench.h"
#include "plan/advice.h"
#include "support/jobs.h"
#include "world/backtest.h"

namespace pacer::bench {
namespace {

Experience job_of(int stages, int tasks, int slots) {
  std::vector<float> times_s(tasks);
  for (int task = 0; task < tasks; ++task) times_s[task] = static_cast<float>(6 + task * 7 % 5);
  return {"big", {test::logged(test::chain(std::vector(stages, times_s), slots))}, {}};
}

double planning_s(int stages, Seconds deadline) {
  const Experience experience = job_of(stages, 12, 8);
  return seconds_of([&] {
    const Predictor predictor{experience, {}};
    (void)advise({.jobs = {{.predictor = &predictor}},
                  .goal = {.deadline = deadline},
                  .market = {.types = test::catalog().types}});
  });
}

double trial_s(int tasks_per_stage) {
  const TrialDrawer drawer{job_of(10, tasks_per_stage, 400), {}, {.max_nodes = tasks_per_stage / 5}};
  return seconds_of([&] { (void)play_trial(drawer, 1, {"fixed", "forecast"}); }, 1);
}

}  // namespace

void big_jobs(const Arguments& /*arguments*/) {
  for (const auto& [deadline, outcome] : {std::pair{Seconds{1e6}, "a plan"}, {Seconds{600}, "no plan"}}) {
    const double large_s = planning_s(5000, deadline);
    fmt::print("planning 5,000 stages, with {}: {:.2f} s, {:.1f} times 500 stages\n", outcome, large_s,
               large_s / planning_s(500, deadline));
  }
  const double large_s = trial_s(10'000);
  fmt::print("one trial of 100,000 tasks on up to 2,000 nodes: {:.1f} s, {:.1f} times a tenth of both\n",
             large_s, large_s / trial_s(1000));
}

}  // namespace pacer::bench
