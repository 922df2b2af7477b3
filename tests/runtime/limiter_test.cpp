#include "runtime/limiter.h"

#include <gtest/gtest.h>

namespace pacer {
namespace {

TEST(Limiter, HoldsAnyPolicy) {
  RunSpec spec{.deadline = Seconds{520},
               .max_nodes = 40,
               .bill = {.minimum = {}},
               .boot = Seconds{60},
               .join = Seconds{60},
               .period = Seconds{8}};
  const Observation seen{.now = Seconds{160}, .wanted = 4, .last_change = Seconds{155}, .spent = 0.2};
  EXPECT_EQ(limited({.nodes = 99}, seen, spec).nodes, 40);
  EXPECT_EQ(limited({.nodes = 2}, seen, spec).nodes, 4);
  spec.budget = 1.05;  // Each machine costs 0.1 until the deadline.
  EXPECT_EQ(limited({.nodes = 30}, seen, spec).nodes, 7);
}

TEST(Limiter, PricesASchedulesSizesItself) {
  const RunSpec spec{.deadline = Seconds{3600}, .budget = 4.6, .max_nodes = 40, .bill = {.minimum = {}}};
  const Observation seen{.wanted = 1};
  const auto allowed = [&](Seconds release) {
    const Intent intent{.sizes = {{Seconds{}, 11}, {release, 1}}, .cost = 0};
    return limited({.nodes = 11, .intent = intent}, seen, spec).nodes;
  };
  // The master and the first worker take 2 of the budget.
  EXPECT_EQ(allowed(Seconds{900}), 11);
  EXPECT_EQ(allowed(Seconds{1800}), 6);
}

}  // namespace
}  // namespace pacer
