#include "session/climate.h"

#include <gtest/gtest.h>

#include <cmath>

#include "io/files.h"

namespace pacer {
namespace {

class Recalling : public testing::Test {
 protected:
  /// A run of 100 s on four nodes.
  void add_night(const std::vector<Event>& events, const std::string& job = "etl",
                 const std::string& target = "cloud", RunState state = RunState::Succeeded) {
    const std::string id = "run-" + std::to_string(++nights);
    store.run_log().save(
        {.id = id, .job = job, .target = target, .state = state, .elapsed = Seconds{100}, .handover = "{}"});
    const auto journal = store.run_log().journal(id);
    journal->append({Seconds{}, event::Decided{4}});
    for (const Event& event : events) journal->append({Seconds{50}, event});
  }

  [[nodiscard]] RunSpec learned(bool is_spot = false) const {
    return with_climate({.bill = {.spot = is_spot}, .join = Seconds{30}}, store.run_log(), "cloud", "etl");
  }

  ScratchFolder folder;
  Store store{folder.path()};
  int nights = 0;
};

TEST_F(Recalling, CountsEachNightsWorstSurpriseAgainstTheTimeWatched) {
  add_night({event::Compared{}, event::Compared{1.3, 1}, event::Compared{2, 1}});
  add_night({event::Compared{1.05, 1.5}});
  add_night({});
  const Climate climate = learned().climate;
  EXPECT_EQ(climate.run_time, Seconds{200}) << "a run that had no history could see no surprise";
  EXPECT_EQ(climate.slowdowns.count, 1);
  EXPECT_DOUBLE_EQ(climate.slowdowns.log_sizes, std::log(2));
  EXPECT_EQ(climate.runs, 2);
  EXPECT_EQ(climate.larger_inputs.count, 1);
}

TEST_F(Recalling, OtherJobsTellOfTheTargetButNotOfThisJobsInput) {
  add_night({event::Compared{2, 2}}, "other");
  add_night({event::Compared{2, 2}}, "etl", "elsewhere");
  add_night({event::Compared{2, 2}}, "etl", "cloud", RunState::Running);
  const Climate climate = learned().climate;
  EXPECT_EQ(climate.slowdowns.count, 0.25);
  EXPECT_EQ(climate.run_time, Seconds{25});
  EXPECT_EQ(climate.larger_inputs.count, 0);
}

TEST_F(Recalling, LossesBelongToTheirMarketAndToNodesThatHadJoined) {
  add_night({event::Ordered{.token = "a", .count = 4, .spot = true}, event::Joined{"i-1"},
             event::Warned{Topic::LostWorker, "i-1"}, event::Warned{Topic::LostWorker, "i-2"}});
  add_night({});
  EXPECT_EQ(learned(true).climate.losses, 1);
  EXPECT_EQ(learned(true).climate.node_time, Seconds{400});
  EXPECT_EQ(learned(false).climate.losses, 0);
}

TEST_F(Recalling, ADrainTakesWhatTheQuickOnesDid) {
  add_night({event::Left{"1", Seconds{600}}});
  EXPECT_EQ(learned().drain, Seconds{}) << "one long drain must not stop all others";
  add_night({event::Left{"1", Seconds{5}}, event::Left{"2", Seconds{5}}, event::Left{"3", Seconds{9}}});
  EXPECT_EQ(learned().drain, Seconds{5});
}

}  // namespace
}  // namespace pacer
