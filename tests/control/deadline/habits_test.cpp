#include "control/deadline/habits.h"

#include <gtest/gtest.h>

#include "support/jobs.h"

namespace pacer {
namespace {

/// Twenty tasks between 8 and 12 s, but for one of 200 s.
std::vector<float> tasks_with_a_long_one(int place, int shift = 0) {
  std::vector<float> tasks_s(20);
  for (int i = 0; i < 20; ++i) tasks_s[i] = i == place ? 200 : static_cast<float>(8 + (i + shift) % 5);
  return tasks_s;
}

TaskHabit habit_of_nights(const std::vector<float>& first, const std::vector<float>& second) {
  const Experience both{"job", {test::logged(test::chain({first})), test::logged(test::chain({second}))}, {}};
  return habits_of(both).of_stage(0, 20);
}

TEST(TaskHabits, TasksThatRepeatTheirTimesAreExpectedToAgain) {
  const std::vector<float> tasks_s = tasks_with_a_long_one(7);
  const ExpectedTasks expected{Durations{tasks_s}, habit_of_nights(tasks_s, tasks_s)};
  EXPECT_NEAR(expected.time_s(7), 200, 1);
  EXPECT_NEAR(expected.time_s(0), 8, 0.3);
}

TEST(TaskHabits, ALongTaskThatMovesIsNotExpectedInItsOldPlace) {
  const std::vector<float> tasks_s = tasks_with_a_long_one(7);
  const TaskHabit moving = habit_of_nights(tasks_s, tasks_with_a_long_one(15, 2));
  const ExpectedTasks expected{Durations{tasks_s}, moving};
  EXPECT_LT(expected.time_s(7), 15);
  EXPECT_EQ(expected.skewed_s(), std::vector<float>{200});
  EXPECT_GT(moving.dispersion, habit_of_nights(tasks_s, tasks_s).dispersion);
}

}  // namespace
}  // namespace pacer
