#include "store/journal_rows.h"

#include <gtest/gtest.h>

#include <set>

namespace pacer {
namespace {

JournalRow stored_row(int what, std::string subject, std::string text, int count = 0, int role = 0,
                      std::map<std::string, double> numbers = {}) {
  return {static_cast<JournalRow::Kind>(what),
          std::move(subject),
          std::move(text),
          count,
          static_cast<Role>(role),
          std::move(numbers)};
}

/// The rows are those of store format 1, and must never change.
TEST(JournalRows, EveryEventIsStoredAsItAlwaysWasAndComesBack) {
  const std::vector<std::pair<Event, JournalRow>> cases = {
      {event::Decided{4, "late"}, stored_row(0, "", "late", 4)},
      {event::Remembered{{{"since", 3}}}, stored_row(1, "", "", 0, 0, {{"since", 3}})},
      {event::Ordered{"r-1", Role::Master, 1, "m5", false, 2, 3},
       stored_row(2, "r-1", "m5", 1, 1, {{"held", 3}, {"shortages", 2}})},
      {event::Ordered{"r-2", Role::Worker, 5, "m5", true},
       stored_row(2, "r-2", "m5", 5, 0, {{"held", 0}, {"shortages", 0}, {"spot", 1}})},
      {event::Granted{"i-1", "r-1", Role::Master}, stored_row(3, "i-1", "r-1", 0, 1)},
      {event::Answered{"r-1", 2}, stored_row(4, "r-1", "", 2)},
      {event::Joined{"i-1"}, stored_row(5, "i-1", "")},
      {event::Draining{"i-1", "idle"}, stored_row(6, "i-1", "idle")},
      {event::Releasing{"i-1", "drained"}, stored_row(7, "i-1", "drained")},
      {event::Released{"i-1"}, stored_row(8, "i-1", "")},
      {event::Began{}, stored_row(9, "", "")},
      {event::Warned{Topic::Budget, "", "spent"}, stored_row(10, "budget", "spent")},
      {event::Switched{"c5", true, "sold out"}, stored_row(11, "c5", "sold out", 1)},
      {event::Resized{7}, stored_row(12, "", "", 7)},
      {event::Noted{"saved"}, stored_row(13, "", "saved")},
      {event::Arrived{"3", Seconds{12}}, stored_row(14, "3", "", 0, 0, {{"waited_s", 12}})},
      {event::Compared{1.5, 2}, stored_row(15, "", "", 0, 0, {{"input", 2}, {"slowdown", 1.5}})},
      {event::Left{"3", Seconds{4}}, stored_row(16, "3", "", 0, 0, {{"lingered_s", 4}})},
      {event::MasterUp{}, stored_row(17, "", "")}};
  std::set<size_t> kinds;
  for (const auto& [event, row] : cases) {
    SCOPED_TRACE(static_cast<int>(row.kind));
    EXPECT_EQ(row_of(event), row);
    EXPECT_EQ(row_of(event_in(row).value()), row);
    kinds.insert(event.index());
  }
  EXPECT_EQ(kinds.size(), std::variant_size_v<Event>);
}

TEST(JournalRows, AWarningsSubjectGivesItsTopic) {
  const std::vector<std::tuple<std::string, Topic, std::string>> cases = {
      {"at 12.5", Topic::Passing, "12.5"},
      {"at risk 0", Topic::AtRisk, "0"},
      {"lost i-1", Topic::LostWorker, "i-1"},
      {"shortage m5", Topic::Shortage, "m5"},
      {"no room", Topic::NoRoom, ""},
      {"no log", Topic::NoLog, ""},
      {"provider", Topic::Provider, ""},
      {"renewal", Topic::Renewal, ""},
      {"refused", Topic::Refusal, ""},
      {"trouble", Topic::Trouble, ""},
      {"joins", Topic::Joins, ""}};
  for (const auto& [subject, topic, about] : cases) {
    const auto warning = std::get<event::Warned>(event_in(stored_row(10, subject, "text")).value());
    EXPECT_EQ(warning.topic, topic) << subject;
    EXPECT_EQ(warning.about, about) << subject;
    EXPECT_EQ(row_of(warning).subject, subject);
  }
}

}  // namespace
}  // namespace pacer
