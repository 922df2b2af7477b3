#include "attach/mailbox.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/clock.h"
#include "core/statistics.h"

namespace pacer {
namespace {

using Why = ReportRefused::Why;

constexpr size_t most_notices = 1000;

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(text.size(), line.size() + 1));
  return line;
}

}  // namespace

Mailbox::Mailbox(std::string run, const DriverStatus& status, std::unique_ptr<Spool> spool, Limits limits)
    : run_(std::move(run)),
      limits_(limits),
      notices_before_(status.heard),
      spool_(std::move(spool)),
      delivery_{.status = status, .heard_at = unix_now(), .clock_offset = Seconds{unix_now() - status.now}},
      next_(spool_ ? spool_->events_found() : 0),
      allowance_bytes_(limits.bytes_per_second) {
  delivery_.status.ended = false;  // Not before its last events are here.
}

void Mailbox::admit(std::string_view fresh, long count, UnixTime now) {
  if (closed_) throw ReportRefused{*closed_};
  if (next_ + count > limits_.events || all_bytes_ + fresh.size() > limits_.all_bytes) {
    closed_.emplace(Why::TooLarge,
                    Problem{.cause = fmt::format("a run may have {} events and {} GiB of them at most",
                                                 limits_.events, limits_.all_bytes >> 30)});
    throw ReportRefused{*closed_};
  }
  const double earned = limits_.bytes_per_second * std::max(0.0, now - std::exchange(allowed_at_, now));
  allowance_bytes_ = std::min(limits_.bytes_per_second, allowance_bytes_ + earned);
  const auto size = static_cast<double>(fresh.size());
  if (size > allowance_bytes_ || delivery_.events.size() + fresh.size() > limits_.unread_bytes)
    throw ReportRefused(Why::TooFast, {.cause = "events come too fast", .remedy = "wait a second"});
  allowance_bytes_ -= size;
}

void Mailbox::receive(const DriverReport& report, UnixTime now) {
  const std::scoped_lock lock{mutex_};
  if (report.status.first > next_) {
    closed_.emplace(Why::Gone, Problem{.cause = "pacer has lost this driver's earlier events"});
    throw ReportRefused{*closed_};
  }
  std::string_view fresh = report.events;
  for (long known = next_ - report.status.first; known > 0 && !fresh.empty(); --known) take_line(fresh);
  long count = 0;
  for (std::string_view rest = fresh; !rest.empty(); ++count) {
    if (take_line(rest).size() <= limits_.line_bytes) continue;
    closed_.emplace(Why::TooLarge,
                    Problem{.cause = fmt::format("an event is over {} KiB", limits_.line_bytes >> 10)});
    throw ReportRefused{*closed_};
  }
  const bool repeats_the_end = delivery_.status.ended && count == 0;
  if (repeats_the_end) return;
  admit(fresh, count, now);

  const size_t start = delivery_.events.size();
  delivery_.events += fresh;
  if (!fresh.empty() && !fresh.ends_with('\n')) delivery_.events += '\n';
  if (spool_) delivery_.is_spooled = spool_->append(std::string_view{delivery_.events}.substr(start), count);
  next_ += count;
  all_bytes_ += fresh.size();

  // A call that timed out may be served after the one that repeats it.
  if (report.status.now >= delivery_.status.now || report.status.ended) delivery_.status = report.status;
  delivery_.heard_at = now;
  // A report's way here only ever adds to the difference.
  delivery_.clock_offset = std::min(delivery_.clock_offset, Seconds{now - report.status.now});
}

void Mailbox::await_first_order(Seconds patience) {
  std::unique_lock lock{mutex_};
  changed_.wait_for(lock, patience, [&] { return order_ || closed_; });
  if (!order_ && closed_ && !delivery_.status.ended) throw ReportRefused{*closed_};
}

void Mailbox::await_closing(Seconds patience) {
  std::unique_lock lock{mutex_};
  changed_.wait_for(lock, patience, [&] { return closed_.has_value(); });
}

DriverAnswer Mailbox::answer(int notices_heard) const {
  const std::scoped_lock lock{mutex_};
  const DriverStatus& status = delivery_.status;
  // A driver that has ended must not be kept waiting.
  const long owed = spool_ && !status.ended ? spool_->events_owed() : 0;
  DriverAnswer answer{
      .next = next_ - owed, .run = run_, .steer = !status.only_watches && status.dropped == 0};
  if (order_ && !status.only_watches) answer.safe_executors = order_->safe_total;
  if (order_ && answer.steer) {
    answer.executors = order_->total;
    answer.retire = order_->retire;
  }
  const int first_unheard = std::clamp(notices_heard - notices_before_, 0, count_of(notices_));
  answer.notices.assign(notices_.begin() + first_unheard, notices_.end());
  return answer;
}

bool Mailbox::is_live(UnixTime now, Seconds within) const {
  const std::scoped_lock lock{mutex_};
  return !closed_ && !delivery_.status.ended && Seconds{now - delivery_.heard_at} < within;
}

bool Mailbox::has_ended() const {
  const std::scoped_lock lock{mutex_};
  return delivery_.status.ended;
}

Mailbox::Delivery Mailbox::take() {
  const std::scoped_lock lock{mutex_};
  std::string events = std::exchange(delivery_.events, {});
  Delivery taken = delivery_;
  taken.events = std::move(events);
  if (closed_) taken.refusal = closed_->what();
  return taken;
}

void Mailbox::post(ExecutorOrder order) {
  const std::scoped_lock lock{mutex_};
  order_ = std::move(order);
  changed_.notify_all();
}

void Mailbox::post(Notice notice) {
  const std::scoped_lock lock{mutex_};
  if (notices_.size() < most_notices) notices_.push_back(std::move(notice));
}

void Mailbox::close(ReportRefused refusal) {
  const std::scoped_lock lock{mutex_};
  if (!closed_) closed_ = std::move(refusal);
  changed_.notify_all();
}

}  // namespace pacer
