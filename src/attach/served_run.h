#pragma once

#include <atomic>
#include <memory>
#include <thread>

#include "attach/attached_run.h"

namespace pacer {

/// A driver is given up once it has been silent for this long.
inline constexpr Seconds patience_with_a_driver{300};

/// The run of one driver that reports to a server. What it says goes to the server's log and to the driver's.
class ServedRun : private Reporter, private RunDisplay, private Interruption {
 public:
  /// Starts its thread. Throws if the run cannot be stored.
  ServedRun(AttachTerms terms, AttachedJob job, const RunRecord& record, const DriverStatus& status,
            Services& services);
  /// A run that is not over stays in the store as running.
  ~ServedRun() override;

  [[nodiscard]] Mailbox& mailbox() { return *mailbox_; }
  [[nodiscard]] bool is_over() const { return is_over_; }
  [[nodiscard]] std::optional<Leases::Term> term() const { return term_; }
  /// Another server has taken it over.
  [[nodiscard]] bool is_lost() const { return was_lost_ || (term_ && leases_->is_lost(*term_)); }
  /// A driver that has had an answer under a later term proves that, also while the database is away.
  void compare_with(Leases::Term drivers_term);
  [[nodiscard]] Seconds longest_delay() const { return Seconds{longest_delay_s_}; }

  /// Does not wait.
  void leave() { is_leaving_ = true; }

 private:
  void work();
  void end(const JobEnding& ending);

  void note(const std::string& text) override;
  void warn(const std::string& text) override;
  void progress(const std::string& /*doing*/, size_t /*done*/, size_t /*total*/) override {}
  void snapshot(const Snapshot& snapshot, const RunSpec& spec) override;
  void job_output(std::string_view /*text*/, bool /*is_error*/) override {}
  void expect() override {}
  [[nodiscard]] bool has_come() const override;
  void forget() override {}

  const AttachTerms terms_;
  Reporter& server_log_;
  const std::string label_;
  const std::filesystem::path home_;
  Leases* leases_;
  std::optional<Leases::Term> term_;
  std::shared_ptr<Mailbox> mailbox_;
  std::unique_ptr<AttachedRun> run_;
  std::atomic<bool> is_leaving_ = false;
  std::atomic<bool> is_over_ = false;
  std::atomic<bool> was_lost_ = false;
  std::atomic<double> longest_delay_s_ = 0;
  std::optional<Seconds> last_step_;
  std::jthread thread_;
};

}  // namespace pacer
