#pragma once

#include <atomic>
#include <functional>

#include "advise/services.h"
#include "session/run_lock.h"

namespace pacer {

/// The run is another pacer's.
class RunIsHeld : public InputError {
 public:
  using InputError::InputError;
};

/// Another server has the run, and can be asked in this one's place.
class HeldElsewhere : public std::runtime_error {
 public:
  explicit HeldElsewhere(ServerAddress address)
      : std::runtime_error("another pacer still steers this job"), address_(std::move(address)) {}

  [[nodiscard]] const ServerAddress& address() const { return address_; }

 private:
  ServerAddress address_;
};

/// Whether a server has failed to answer. One that has only lost the database goes on steering.
using IsGone = std::function<bool(const ServerAddress&)>;

/// The right to steer a run, and to write its records: a lock on a file and, in a shared store, a lease
/// there. The file names the lease's holder, so a death on this computer shows at once. Any thread may call.
class RunLease {
 public:
  /// Only tries. `leases` is null unless the store is shared. Throws ServiceError if that is away.
  RunLease(const std::filesystem::path& home, Leases* leases, const std::string& run);
  RunLease(Services& services, const std::string& run) : RunLease(services.home(), services.leases(), run) {}
  RunLease(const RunLease&) = delete;
  RunLease& operator=(const RunLease&) = delete;
  ~RunLease();

  [[nodiscard]] bool held() const { return lock_.held() && (leases_ == nullptr || term_); }
  /// Nothing unless the store is shared.
  [[nodiscard]] std::optional<Leases::Term> term() const { return term_; }
  [[nodiscard]] bool is_lost() const { return term_ && leases_->is_lost(*term_); }
  /// Throws LeaseLost if it is.
  void confirm() const;
  /// So that this computer still knows the run for one that it has left.
  void leave_file() { lock_.leave_file(); }

  [[nodiscard]] bool is_asked_to_stop() const;
  void ask_to_stop() { asks_itself_to_stop_ = true; }
  /// So that it can be asked again.
  void forget_the_asking();

  // These only look at, or speak to, whoever has the run.

  [[nodiscard]] static bool is_free(Services& services, const std::string& run);
  /// In a shared store, unless it is known to be dead. Its lease may have lapsed.
  [[nodiscard]] static std::optional<Holder> holder_of(Services& services, const std::string& run);
  /// Throws HeldElsewhere unless this server may take the run.
  static void defer_to_its_holder(Services& services, const std::string& run, const IsGone& is_gone);
  static void ask_to_stop(Services& services, const std::string& run);

 private:
  std::string run_;
  std::filesystem::path stop_file_;
  Leases* leases_;
  RunLock lock_;
  std::optional<Leases::Term> term_;
  std::atomic<long> stops_heard_ = 0;
  std::atomic<bool> asks_itself_to_stop_ = false;
};

}  // namespace pacer
