#pragma once

#include <string>
#include <vector>

#include "control/deadline/risk.h"
#include "sim/simulator.h"

namespace pacer {

/// Simulates the rest of a job at any size: nodes that are booting arrive, new ones boot first, and those
/// that are let go finish their tasks and hand their data over. A job that has not begun is expected to
/// after the boot. Its arguments must outlive it.
class Outlook {
 public:
  enum class SlowNodes { Keep, Replace };

  Outlook(const Expectation& expectation, const RunSpec& spec, const Observation& seen, SlowNodes slow_nodes);

  [[nodiscard]] Course course_at(int nodes) const;

  /// Since the start of the run, if the cluster takes that size now and keeps it.
  [[nodiscard]] Seconds finish_at(int nodes) const;

  /// With no courses yet.
  [[nodiscard]] Timetable timetable() const;
  [[nodiscard]] Threats threats() const;

  /// The nodes that are let go for that size: those that are cheapest to lose.
  [[nodiscard]] std::vector<std::string> let_go(int nodes) const;

  [[nodiscard]] const Remainder& remainder() const { return remainder_; }
  [[nodiscard]] int slow_nodes() const { return slow_nodes_; }

 private:
  struct Held {
    const NodeView* view;
    double busy_for_s = 0;
    double shuffle_held_s = 0;
    double slowdown = 1;
  };

  void take_stock(SlowNodes slow_nodes);
  [[nodiscard]] double ready_s(Seconds ordered_at) const;
  [[nodiscard]] Seconds leaves_after(const Held& node) const;
  [[nodiscard]] Simulator cluster_of(int nodes, bool are_new_ones_ready) const;
  [[nodiscard]] Course course_of(Simulator simulator, int nodes) const;

  const Expectation& expectation_;
  const RunSpec& spec_;
  const Observation& seen_;
  const Trace& trace_;
  Seconds began_;
  Seconds work_began_;  ///< Nodes ordered after it join mid-job, and warm up slowly.
  Seconds join_;
  Seconds drain_;
  Remainder remainder_;
  std::vector<Phase> phases_;
  std::vector<Held> held_;        ///< Most useful first; those that leave at any size last.
  std::vector<bool> has_worked_;  ///< By executor.
  int staying_ = 0;               ///< How many may stay.
  int slow_nodes_ = 0;
};

}  // namespace pacer
