#pragma once

#include <memory>
#include <string>

#include "session/session.h"

namespace pacer {

/// The run of one job on a cluster that serves several in turn: the hook's, or one that a pipeline keeps. The
/// machines and the loop are those of the host's session. This keeps the job's share of what they do, with
/// times and cost counted from the job's arrival.
class GuestRun {
 public:
  /// Throws ServiceError if the run cannot be locked. `host` must outlive this.
  GuestRun(Session& host, Interruption& interruption, const std::string& job, Seconds deadline,
           JobArrival arrival, std::string id = new_run_id());
  GuestRun(const GuestRun&) = delete;
  GuestRun& operator=(const GuestRun&) = delete;
  /// One that has not ended is stored as interrupted.
  ~GuestRun();

  [[nodiscard]] const RunRecord& record() const { return record_; }
  /// By `pacer cancel` of this run, or with all of pacer.
  [[nodiscard]] bool is_cancelled() const { return clock_.interrupted(); }

  /// After the host's session has seen that step.
  void follow(const Snapshot& snapshot);
  /// For a host whose policy counts time from the host's own start.
  void shift_forecasts() { forecasts_shift_ = arrival_.at; }
  void warn(const std::string& text) { logbook_.warn(text); }
  /// `usage` is the host's.
  void end(const JobEnding& ending, const Usage& usage);

 private:
  void copy(const Entry& entry);
  void copy_sample();
  void save();

  Session& host_;
  JobArrival arrival_;
  RunRecord record_;
  RunLog log_;
  RunLease lease_;
  SystemClock clock_;
  std::unique_ptr<Journal> journal_;
  Logbook logbook_;
  Seconds forecasts_shift_{};
  Seconds sampled_at_;  ///< By the host's clock.
};

}  // namespace pacer
