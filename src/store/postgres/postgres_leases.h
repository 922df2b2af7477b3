#pragma once

#include <map>
#include <thread>

#include "store/leases.h"
#include "store/postgres/backlog.h"
#include "store/postgres/pool.h"

namespace pacer {

/// Its thread renews the leases on a connection of its own, and so also finds out when the database is back.
class PostgresLeases : public Leases {
 public:
  /// Both must outlive this.
  PostgresLeases(PostgresPool& pool, Backlog& backlog, std::string own_id);

  [[nodiscard]] const std::string& own_id() const override { return own_id_; }
  void advertise(const ServerAddress& address) override;
  [[nodiscard]] std::optional<Term> take(const std::string& run, const std::string& dead_holder) override;
  void release(Term term) noexcept override;
  [[nodiscard]] std::optional<Holder> holder_of(const std::string& run) override;
  [[nodiscard]] bool is_lost(Term term) const override;
  [[nodiscard]] long stops_asked(Term term) const override;
  void give_up(Term term) override;
  void ask_to_stop(const std::string& run) override;

  /// Nothing if this process has not taken the run.
  [[nodiscard]] std::optional<Term> term_of(const std::string& run) const;

  /// Within a transaction: keeps the run from changing hands until that ends, and throws LeaseLost if it has.
  /// False if the write with that number was made already, by a try whose answer was lost. Zero is no number.
  [[nodiscard]] static bool admit_write(Sql& sql, const std::string& run, std::optional<Term> term,
                                        long number);

 private:
  void hand_back(Term term);
  void forget(Term term);

  struct Claim {
    std::string run;
    bool is_lost = false;
    long stops = 0;
  };

  void keep_renewing(const std::stop_token& stop);
  void renew(Sql& sql);

  PostgresPool& pool_;
  Backlog& backlog_;
  const std::string own_id_;
  mutable std::mutex mutex_;
  ServerAddress address_;
  std::map<Term, Claim> claims_;
  std::map<std::string, Term> terms_;
  std::jthread thread_;
};

}  // namespace pacer
