#pragma once

#include <vector>

#include "control/deadline/expectation.h"

namespace pacer {

/// A running job at one moment. Times count from its start.
struct LiveJob {
  const Trace& trace;
  double now_s = 0;
  double memory_s = 0;  ///< The time over which older tasks stop counting.

  struct Span {
    double from_s;
    double to_s;
  };
  std::vector<Span> starts;  ///< Of the nodes that were ordered mid-job, up to their first task.
};

/// A recent task of the live job, which has ended or is running, beside what was expected of it.
struct Reading {
  int stage = 0;
  int executor = 0;
  double start_s = 0;
  double taken_s = 0;
  bool running = false;
  double expected_s = 0;
  double warmup_s = 0;      ///< Part of `expected_s`.
  double dispersion = 0;    ///< The standard deviation of its log time.
  double warmup_doubt = 0;  ///< The part of that which it shares with its stage's other first tasks.
  bool is_cold = false;     ///< The first on its slot.
  bool is_beside_a_start = false;
  bool is_among_last = false;  ///< Of a stage that is under way.

  [[nodiscard]] double end_s() const { return start_s + taken_s; }

  /// Its time on a cluster that is so much slower.
  [[nodiscard]] double typical_s(double slowdown) const;
};

/// `stages` are what is expected of each live stage, and `matches` are from `match_stages`. The readings of
/// running tasks are in the order of the trace.
[[nodiscard]] std::vector<Reading> readings_of(const Expectation& expectation, const LiveJob& job,
                                               const std::vector<StageWork>& stages,
                                               const std::vector<int>& matches);

/// The slots that could take a task at that time.
[[nodiscard]] int slots_at(const Trace& trace, double time_s);

}  // namespace pacer
