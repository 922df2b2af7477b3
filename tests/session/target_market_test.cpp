#include "session/target_market.h"

#include <gtest/gtest.h>

#include "io/files.h"

namespace pacer {
namespace {

/// A run whose one worker is ordered at once, and joins 25 s after the application starts.
BootTimes learned_from_a_run_with(const std::vector<Entry>& of_the_master) {
  const ScratchFolder folder;
  Store store{folder.path()};
  store.run_log().save({.id = "run", .job = "etl", .target = "cloud", .handover = "{}"});
  const auto journal = store.run_log().journal("run");
  journal->append({Seconds{}, event::Ordered{"order", Role::Worker, 1, "m5"}});
  journal->append({Seconds{}, event::Granted{"i-1", "order"}});
  for (const Entry& entry : of_the_master) journal->append(entry);
  journal->append({Seconds{80}, event::Began{}});
  journal->append({Seconds{105}, event::Joined{"i-1"}});
  return learned_boot_times(store.run_log(), {.name = "cloud"}, "etl", false);
}

TEST(LearnedBootTimes, LeaveTheApplicationsStartOutOfALaterWorkersJoin) {
  const BootTimes times = learned_from_a_run_with({{Seconds{60}, event::MasterUp{}}});
  EXPECT_EQ(times.boot, Seconds{80});
  EXPECT_EQ(times.join, Seconds{85});
}

TEST(LearnedBootTimes, TakeAllOfTheFirstJoinFromAJournalThatDoesNotSayWhenTheMasterWasUp) {
  EXPECT_EQ(learned_from_a_run_with({}).join, Seconds{105});
}

}  // namespace
}  // namespace pacer
