#include "runtime/logbook.h"

#include <fmt/format.h>

#include "core/store_errors.h"
#include "core/variant.h"

namespace pacer {

Logbook::Logbook(Journal& journal, Clock& clock, Listener listener)
    : journal_(journal), clock_(clock), listener_(std::move(listener)), ledger_(journal.entries()) {}

void Logbook::write_under(std::function<bool()> is_lease_lost, std::string run) {
  is_lease_lost_ = std::move(is_lease_lost);
  run_ = std::move(run);
}

void Logbook::confirm_the_lease() const {
  if (is_lease_lost_()) throw LeaseLost(run_);
}

void Logbook::store_backlog() {
  while (!backlog_.empty()) {
    journal_.append(backlog_.front());
    backlog_.pop_front();
  }
}

Entry Logbook::record_at(Seconds at, Event event) {
  Entry entry{at, std::move(event)};
  std::string failure;
  try {
    store_backlog();
    journal_.append(entry);
  } catch (const ServiceError& error) {
    // A later pacer would use the order's token again, for another order.
    if (is<event::Ordered>(entry.event)) throw;
    failure = error.what();
    // Only the last state counts, and a hold may go on like this for months.
    if (is<event::Remembered>(entry.event) && !backlog_.empty() &&
        is<event::Remembered>(backlog_.back().event))
      backlog_.pop_back();
    backlog_.push_back(entry);
  }
  ledger_.apply(entry);
  if (listener_) listener_(entry);
  if (!failure.empty()) warn_of_store(failure);
  return entry;
}

void Logbook::warn_of_store(const std::string& failure) {
  if (is_lease_lost_()) return;
  warn_once(Topic::Trouble,
            "the store cannot be written; the job goes on, but no machine is added until it can: " + failure,
            "store");
}

bool Logbook::warn_once(Topic topic, const std::string& text, const std::string& about) {
  if (ledger_.has_warned(topic, about)) return false;
  record(event::Warned{topic, about, text});
  return true;
}

void Logbook::warn(const std::string& text) {
  warn_once(Topic::Passing, text, fmt::to_string(now().count()));
}

}  // namespace pacer
