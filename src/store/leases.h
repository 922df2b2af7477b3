#pragma once

#include <optional>
#include <string>

#include "core/units.h"

namespace pacer {

/// A lease lapses when it has not been renewed for this long, by the database's clock, while that was up.
inline constexpr Seconds lease_time{10};

/// Where other servers reach this one.
struct ServerAddress {
  std::string url;      ///< Empty for a pacer that is no server.
  std::string key_pin;  ///< Of its certificate's key, as libcurl takes it; empty without TLS.
};

struct Holder {
  std::string id;  ///< Of a process.
  ServerAddress address;
  Seconds silence{};  ///< Since it renewed the lease.

  [[nodiscard]] bool has_lapsed() const { return silence > lease_time; }
};

/// Which pacer steers which run of a shared store. A lease is renewed for as long as it is held, and known by
/// its term, which is higher than any before it. Any thread may call.
class Leases {
 public:
  using Term = long;

  virtual ~Leases() = default;

  [[nodiscard]] virtual const std::string& own_id() const = 0;
  /// For the leases that are taken from now on.
  virtual void advertise(const ServerAddress& address) = 0;

  /// Nothing if another holds it, unless that is `dead_holder`.
  [[nodiscard]] virtual std::optional<Term> take(const std::string& run, const std::string& dead_holder) = 0;
  /// After all that was written under it.
  virtual void release(Term term) noexcept = 0;
  [[nodiscard]] virtual std::optional<Holder> holder_of(const std::string& run) = 0;

  /// As far as this pacer has heard, as is the next. Neither waits for the database.
  [[nodiscard]] virtual bool is_lost(Term term) const = 0;
  [[nodiscard]] virtual long stops_asked(Term term) const = 0;
  /// For one who has other proof that it is lost.
  virtual void give_up(Term term) = 0;

  virtual void ask_to_stop(const std::string& run) = 0;
};

}  // namespace pacer
