#include "advise/why/time_parts.h"

#include <gtest/gtest.h>

#include "support/injected.h"
#include "support/jobs.h"

namespace pacer {
namespace {

double part_of(Cause cause, const Workload& usual, const Workload& now) {
  const std::vector<TimePart> parts = time_parts({*test::logged(usual).trace}, {*test::logged(now).trace});
  return std::ranges::find(parts, cause, &TimePart::cause)->time_s;
}

TEST(TimeParts, SharesADelayBetweenInputAndSlowerTasks) {
  // 40 maps of 10 s on 4 slots take 100 s. Twice the input adds 100 s; then tasks half as long again add 100
  // s.
  const Workload usual = test::two_stages(40, 10, 1, 0.001F);
  const Workload now = test::two_stages(80, 15, 1, 0.001F);
  EXPECT_NEAR(part_of(Cause::Input, usual, now), 100, 0.5);
  EXPECT_NEAR(part_of(Cause::SlowerTasks, usual, now), 100, 0.5);
}

TEST(TimeParts, BlamesASmallerClusterAndNotItsTasks) {
  const Workload usual = test::two_stages(40, 10, 1, 1, 4);
  const Workload now = test::two_stages(40, 10, 1, 1, 2);
  EXPECT_NEAR(part_of(Cause::Size, usual, now), 100, 0.5);
  EXPECT_NEAR(part_of(Cause::SlowerTasks, usual, now), 0, 0.5);
}

TEST(TimeParts, NamesTheInjectedCauseFirstInTheWorld) {
  const TrialDrawer drawer{{"job", {test::logged(test::two_stages(120, 20, 40, 30, 8))}, {}}, {}, {}};
  int trials = 0;
  int right = 0;
  for (const test::Injection& injection : test::injections()) {
    SCOPED_TRACE(injection.name);
    const int right_before = right;
    for (int seed = 0; seed < 10; ++seed) {
      const auto blame = test::blame_for(injection, drawer, seed, seed % 2 == 0 ? make_fixed : make_forecast);
      if (!blame) continue;
      ++trials;
      right += blame->named_first == injection.cause ? 1 : 0;
      EXPECT_NEAR(blame->unexplained_s, 0, 1e-6);
    }
    EXPECT_GT(right, right_before);
  }
  EXPECT_GE(right, 0.9 * trials);
}

}  // namespace
}  // namespace pacer
