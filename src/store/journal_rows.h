#pragma once

#include <map>
#include <optional>
#include <string>

#include "core/journal.h"

namespace pacer {

/// An event as the columns of the table `journal`.
struct JournalRow {
  /// Stored by number: add at the end only.
  enum class Kind {
    Decided,
    Remembered,
    Ordered,
    Granted,
    Answered,
    Joined,
    Draining,
    Releasing,
    Released,
    Began,
    Warned,
    Switched,
    Resized,
    Noted,
    Arrived,
    Compared,
    Left,
    MasterUp,
  };

  Kind kind = Kind::Decided;
  std::string subject;
  std::string text;
  int count = 0;
  Role role = Role::Worker;
  std::map<std::string, double> numbers;

  bool operator==(const JournalRow&) const = default;
};

[[nodiscard]] JournalRow row_of(const Event& event);

/// Nothing for a kind that only a later pacer knows.
[[nodiscard]] std::optional<Event> event_in(const JournalRow& row);

}  // namespace pacer
