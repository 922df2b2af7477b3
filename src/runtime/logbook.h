#pragma once

#include <deque>
#include <functional>
#include <string>
#include <vector>

#include "core/clock.h"
#include "runtime/ledger.h"

namespace pacer {

/// A run's journal as it is being written: its clock, what it adds up to, and who hears of each entry.
class Logbook {
 public:
  using Listener = std::function<void(const Entry&)>;

  /// Goes on from what the journal holds.
  Logbook(Journal& journal, Clock& clock, Listener listener = {});

  [[nodiscard]] Clock& clock() const { return clock_; }
  [[nodiscard]] Seconds now() const { return clock_.now(); }
  [[nodiscard]] const Ledger& ledger() const { return ledger_; }
  [[nodiscard]] std::vector<Entry> entries() const { return journal_.entries(); }

  /// For a run that another pacer may take over.
  void write_under(std::function<bool()> is_lease_lost, std::string run);
  /// Before anything is done to the job or its machines. Throws LeaseLost.
  void confirm_the_lease() const;

  /// An entry that cannot be stored still counts, and is stored with a later one: a full disk must not stop
  /// the steering or keep machines running. Only an order must be stored first, or ServiceError is thrown.
  Entry record(Event event) { return record_at(now(), std::move(event)); }
  Entry record_at(Seconds at, Event event);

  /// True if it had not been said before.
  bool warn_once(Topic topic, const std::string& text, const std::string& about = "");
  /// For what can happen more than once in a run.
  void warn(const std::string& text);

  /// For the store's other failures too, so that they are said once.
  void warn_of_store(const std::string& failure);

 private:
  void store_backlog();

  Journal& journal_;
  Clock& clock_;
  Listener listener_;
  Ledger ledger_;
  std::deque<Entry> backlog_;
  std::function<bool()> is_lease_lost_ = [] { return false; };
  std::string run_;
};

}  // namespace pacer
