#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "advise/job_input.h"
#include "attach/attached_run.h"

namespace pacer {

/// `run --attach`, but for where it listens.
struct WrapRequest {
  UnixTime started_at = 0;
  std::vector<std::string> command;
  std::optional<std::string> job;
  JobInput input;
  Seconds deadline{};
  AttachTerms terms;
  Given<std::string> run_id;
  bool dry_run = false;
  std::optional<Share> share;  ///< Of a pipeline's step.
};

/// The user's own command, which whoever owns the process's signals has started.
class Command {
 public:
  virtual ~Command() = default;

  /// As a shell would give it; nothing while it runs.
  [[nodiscard]] virtual std::optional<int> exit_status() = 0;
  /// The user has sent it a signal that asks it to end.
  [[nodiscard]] virtual bool was_told_to_end() const = 0;
  /// Tells it, and all that it has started.
  virtual void tell_to_end() = 0;
  /// Once it has ended: the end of what it printed, as far as that could be seen.
  [[nodiscard]] virtual std::string last_output() = 0;
};

/// One job of one command, whose drivers report in turn.
class WrappedRun : private Interruption {
 public:
  /// Stores the run, and starts nothing. The arguments must outlive this.
  WrappedRun(const WrapRequest& request, Services& services, RunDisplay& display);

  /// Any thread may call. Throws ReportRefused.
  [[nodiscard]] DriverAnswer answer(const DriverReport& report);

  /// Returns once the command has ended, whatever trouble pacer has.
  [[nodiscard]] AttachedResult follow(Command& command);

 private:
  [[nodiscard]] std::optional<JobEnding> verdict_on(const ReportedJob& job);
  [[nodiscard]] std::shared_ptr<Mailbox> mailbox_of(const DriverReport& report);
  void refuse_reports(const std::string& cause);

  // Signals are the command's, so only `pacer cancel` interrupts.
  void expect() override {}
  [[nodiscard]] bool has_come() const override { return false; }
  void forget() override {}

  const UnixTime started_at_;
  const std::vector<std::string>& words_;
  const std::string id_;
  Reporter& reporter_;
  AttachedRun run_;
  Command* command_ = nullptr;
  std::optional<Seconds> command_ended_at_;

  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<Mailbox>> mailboxes_;  ///< Null for a driver that is left alone.
  std::shared_ptr<Mailbox> latest_;
  std::optional<ReportRefused> refusal_;
};

/// What the job's history says of a fixed number of executors. Nothing if it has none, or is not named.
[[nodiscard]] std::optional<Planned> plan_attached(const WrapRequest& request, Services& services);

}  // namespace pacer
