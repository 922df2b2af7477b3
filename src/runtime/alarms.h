#pragma once

#include <functional>
#include <optional>
#include <string>

#include "runtime/cluster.h"
#include "runtime/logbook.h"

namespace pacer {

struct AlarmOptions {
  std::string job = "0";            ///< Tells the jobs of one cluster apart.
  std::optional<Seconds> deadline;  ///< The job's own, from its arrival; a batch steers to an earlier one.
  /// Called once for a job, at the first sign that it may be late.
  std::function<void(const std::string& text)> on_at_risk;
};

/// Tells the user, once each, of what needs attention. It decides nothing, and it goes by the clock and the
/// bill, so it also speaks while nothing can be decided.
class Alarms {
 public:
  Alarms(Logbook& logbook, AlarmOptions options) : logbook_(logbook), options_(std::move(options)) {}

  // At every step. `now` counts from the job's arrival.
  void check_view(const ClusterView& view);
  void check_deadline(Seconds now, const std::optional<Forecast>& finish);
  void note_that_the_budget_is_spent();

  void check_decision(const Decision& decision, const Observation& seen, Sight sight, const RunSpec& spec);

  [[nodiscard]] bool is_unseen_past_its_margin() const { return is_unseen_past_its_margin_; }

 private:
  void raise_risk(const std::string& text);

  Logbook& logbook_;
  AlarmOptions options_;
  int missed_readings_ = 0;
  Seconds blind_since_{};
  bool is_blind_ = false;  ///< For long enough to have been said.
  bool is_unseen_past_its_margin_ = false;
  std::string engine_notice_;
  std::string policy_warning_;
};

}  // namespace pacer
