#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_set>

#include "cluster/rented/fleet.h"
#include "cluster/rented/options.h"
#include "runtime/troubles.h"

namespace pacer {

/// Takes rented workers into the engine's cluster and out of it again, and gives up on those that do not
/// come. Nothing here needs to survive a crash: the engine's calls are safe to repeat.
class Membership {
 public:
  Membership(Fleet& fleet, Engine& engine, Troubles& troubles, const RentedOptions& options)
      : fleet_(fleet), engine_(engine), troubles_(troubles), options_(options) {}

  /// Admits the workers that have come up, and passes on drains that the engine has not heard of.
  void tell_engine();
  /// Journals who has joined, and releases who is drained, lost, or overdue to join or to drain. `began` is
  /// the application's start.
  void follow(const JobStatus& status, std::optional<Seconds> began);
  /// A booting worker goes at once, and a working one is drained, unless the job needs it. `other_nodes` are
  /// the cluster's own.
  void retire(const std::string& id, const std::string& why, const JobStatus& status, int other_nodes);
  /// Signs off the workers whose release has begun.
  void forget_released();
  /// Signs every machine off, whoever admitted it.
  void forget_all();

  [[nodiscard]] bool is_admitted(const std::string& id) const { return admitted_.contains(id); }

  /// Replacing workers that never join would go on, and cost, for ever.
  [[nodiscard]] bool joins_keep_failing() const;
  /// How many of the missing workers to order now: while joins keep failing, one now and then.
  [[nodiscard]] int worth_ordering(int missing) const;
  /// Why the last worker was given up.
  [[nodiscard]] const std::string& last_failure() const { return last_failure_; }

 private:
  void admit_new_workers();
  void send_drain(const std::string& id);
  void give_up_if_overdue(const RentedMachine& worker, std::optional<Seconds> began);
  void release_if_stuck(const RentedMachine& worker, const JobStatus& status);
  void judge_admission(const std::string& id, const std::exception_ptr& failure);
  void give_up_on(const RentedMachine& worker, const std::string& why);

  Fleet& fleet_;
  Engine& engine_;
  Troubles& troubles_;
  const RentedOptions& options_;
  std::unordered_set<std::string> admitted_;
  std::unordered_set<std::string> told_to_drain_;
  std::map<std::string, Seconds> idle_since_;  ///< Of draining workers.
  int failed_joins_ = 0;                       ///< In a row.
  Seconds last_failure_at_{};
  std::string last_failure_;
};

}  // namespace pacer
