#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/trace.h"

namespace pacer {

enum class Cause {
  Input,
  SlowerTasks,
  Skew,
  LostExecutors,
  Waiting,
  Driver,
  NewStage,
  Partitions,
  FailedAttempts,
  Size,
  Other
};

/// For JSON.
[[nodiscard]] std::string name_of(Cause cause);

/// What one cause added to a run's time; below zero if it took time off.
struct TimePart {
  Cause cause = Cause::Other;
  double time_s = 0;
  std::string evidence;  ///< May be empty.

  /// As in "more input", or "less input".
  [[nodiscard]] std::string in_words() const;
};

struct TimedRun {
  const Trace& trace;
  std::optional<double> input_mb;
  double before_s = 0;  ///< From the start of its command to that of its application.
  double after_s = 0;

  [[nodiscard]] double time_s() const { return before_s + trace.end_s + after_s; }
};

/// Turns the usual run into the other, one cause at a time, and replays it after each. The parts add up to
/// the difference between their times. The largest comes first.
[[nodiscard]] std::vector<TimePart> time_parts(const TimedRun& usual, const TimedRun& run);

}  // namespace pacer
