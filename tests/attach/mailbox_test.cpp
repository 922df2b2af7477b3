#include "attach/mailbox.h"

#include <gmock/gmock.h>

#include <fstream>
#include <random>

#include "core/clock.h"
#include "io/files.h"

namespace pacer {
namespace {

using Refusal = ReportRefused::Why;

std::optional<Refusal> refusal_of(Mailbox& mailbox, long first, std::string_view events, UnixTime now = 100) {
  try {
    mailbox.receive({"driver", {.first = first}, events}, now);
    return std::nullopt;
  } catch (const ReportRefused& refused) {
    return refused.why();
  }
}

std::string numbered_lines(long from, long to) {
  std::string lines;
  for (long number = from; number < to; ++number) lines += std::to_string(number) + "\n";
  return lines;
}

TEST(Mailbox, EachEventPassesOnceThroughLostAnswersAndRestarts) {
  for (unsigned seed = 0; seed < 50; ++seed) {
    std::mt19937 random{seed};
    const ScratchFolder folder;
    const auto path = folder.path() / "spool";
    const auto reopened = [&] {
      return std::make_unique<Mailbox>("run", DriverStatus{}, spool_in_file(path), Mailbox::Limits{});
    };
    auto mailbox = reopened();
    std::string seen;
    long made = 0;
    long acknowledged = 0;
    while (acknowledged < 200) {
      made = std::min(200L, made + static_cast<long>(random() % 9));
      ASSERT_EQ(refusal_of(*mailbox, acknowledged, numbered_lines(acknowledged, made)), std::nullopt);
      if (random() % 3 > 0) acknowledged = mailbox->answer(0).next;
      seen += mailbox->take().events;
      if (random() % 10 > 0) continue;
      mailbox.reset();
      std::ofstream{path, std::ios::app} << "a torn li";
      mailbox = reopened();
      seen = contents_of(path);
    }
    ASSERT_EQ(seen, numbered_lines(0, 200)) << seed;
  }
}

TEST(Mailbox, AGapEndsTheLinkSinceTheTraceWouldBeWrong) {
  Mailbox mailbox{"run", {}};
  EXPECT_EQ(refusal_of(mailbox, 0, "a\nb"), std::nullopt);
  EXPECT_EQ(refusal_of(mailbox, 3, "d\n"), Refusal::Gone);
  const Mailbox::Delivery delivery = mailbox.take();
  EXPECT_EQ(delivery.events, "a\nb\n");
  EXPECT_THAT(delivery.refusal, testing::HasSubstr("earlier events"));
}

TEST(Mailbox, TooFastIsRefusedForNowAndTooLargeForGood) {
  Mailbox mailbox{"run", {}, nullptr, {.line_bytes = 5, .bytes_per_second = 10, .events = 4}};
  EXPECT_EQ(refusal_of(mailbox, 0, "abc\ndef\n", 100), std::nullopt);
  EXPECT_EQ(refusal_of(mailbox, 2, "ghi\n", 100), Refusal::TooFast);
  EXPECT_EQ(refusal_of(mailbox, 2, "ghi\n", 101), std::nullopt);
  EXPECT_EQ(refusal_of(mailbox, 3, "j\nk\n", 102), Refusal::TooLarge);
  EXPECT_EQ(refusal_of(mailbox, 3, "", 103), Refusal::TooLarge);
  EXPECT_EQ(mailbox.take().events, "abc\ndef\nghi\n");

  Mailbox other{"run", {}, nullptr, {.line_bytes = 5}};
  EXPECT_EQ(refusal_of(other, 0, "abcdef\n"), Refusal::TooLarge);
}

TEST(Mailbox, NoticesGoOnFromWhatTheDriverHasHeardOfAnyPacer) {
  Mailbox mailbox{"run", {.heard = 7}};
  mailbox.post(Notice{false, "first"});
  mailbox.post(Notice{true, "second"});
  EXPECT_EQ(mailbox.answer(7).notices.size(), 2U);
  EXPECT_EQ(mailbox.answer(8).notices.at(0).text, "second");
  EXPECT_THAT(mailbox.answer(99).notices, testing::IsEmpty());
}

TEST(Mailbox, ADriverThatHasDroppedEventsGetsOnlyItsSafeSize) {
  Mailbox mailbox{"run", {}};
  mailbox.post(ExecutorOrder{2, {"1"}, 6});
  EXPECT_EQ(mailbox.answer(0).executors, 2);
  mailbox.receive({"driver", {.dropped = 1}, ""}, unix_now());
  const DriverAnswer answer = mailbox.answer(0);
  EXPECT_FALSE(answer.steer);
  EXPECT_EQ(answer.executors, std::nullopt);
  EXPECT_EQ(answer.safe_executors, 6);
}

}  // namespace
}  // namespace pacer
