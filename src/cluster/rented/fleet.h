#pragma once

#include <functional>
#include <string>
#include <unordered_map>

#include "cluster/backoff.h"
#include "cluster/rented/machine_ledger.h"
#include "core/provider.h"

namespace pacer {

/// A run's machines, which may serve one job after another. Every intent goes to the journal before the
/// provider hears of it, so a Fleet made from the same journal after a crash carries on with no launch
/// doubled and no machine forgotten.
class Fleet {
 public:
  struct Options {
    std::string store;
    std::string run;
    Seconds lease{1800};         ///< How far ahead machines expire.
    Seconds list_lag{120};       ///< How long a machine may be missing from listings.
    Seconds retry{2};            ///< The first pause after a failed call; it doubles.
    Seconds order_timeout{600};  ///< How long the provider may be at work on an order.
    std::string target = "local";
  };

  Fleet(Provider& provider, Logbook& logbook, Options options);

  [[nodiscard]] const MachineLedger& ledger() const { return ledger_; }
  [[nodiscard]] Logbook& logbook() const { return logbook_; }

  /// Events of machines are recorded here, so that the ledger has them.
  void record(Event event) { ledger_.apply(logbook_.record(std::move(event))); }

  /// Compares the ledger with the provider's list, and renews leases. False if the provider did not answer.
  bool refresh();
  /// Only the renewal, if one is due.
  void renew_leases();
  /// As last listed; null if it was not.
  [[nodiscard]] const Machine* listed(const std::string& id) const;

  /// False while an earlier order is open, and for a while after a shortage.
  [[nodiscard]] bool may_order() const;
  void order(Role role, int count, const std::string& type, bool spot);
  void release(const std::string& id, const std::string& why);

  /// Carries out open orders and releases. What fails for now is tried again at a later call.
  void act();
  /// The provider's last word of a shortage or a failure.
  [[nodiscard]] std::string why_nothing_came() const;

  /// Releases everything, and waits until the provider lists nothing. Throws ServiceError if it still does.
  void release_all();

 private:
  void place_orders();
  [[nodiscard]] std::optional<Ids> launch(const Order& order, Seconds placed_at);
  void close_order(const Order& order, const Ids& granted);
  [[nodiscard]] Order order_of(const PlacedOrder& placed) const;
  void send_releases();
  void adopt(const std::string& id, const std::string& token, Role role);
  [[nodiscard]] bool has_gone(const RentedMachine& machine) const;
  [[nodiscard]] bool is_all_released() const;
  [[nodiscard]] UnixTime expiry_from(Seconds time) const;
  bool attempt(Backoff& backoff, const std::function<void()>& call);

  Provider& provider_;
  Logbook& logbook_;
  Options options_;
  MachineLedger ledger_;
  Seconds started_;
  std::unordered_map<std::string, Machine> listed_;
  std::unordered_map<std::string, Seconds> listed_at_;
  Seconds renewed_at_{};
  // Each kind of call has its own, so that one which keeps failing cannot hold up a release.
  Backoff listing_;
  Backoff launching_;
  Backoff renewing_;
  Backoff releasing_;
  std::string last_failure_;
  std::string last_shortage_;
  bool closing_ = false;
};

}  // namespace pacer
