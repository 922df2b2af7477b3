#pragma once

#include <atomic>

#include "store/postgres/postgres_leases.h"

namespace pacer {

/// A process's link to a shared store, which is the schema `pacer` of one database. Any thread may call.
class Postgres {
 public:
  /// Brings it to the current format. Throws ServiceError, with nothing changed, if that cannot be done.
  explicit Postgres(PostgresUrl url);
  Postgres(const Postgres&) = delete;
  Postgres& operator=(const Postgres&) = delete;
  ~Postgres();

  [[nodiscard]] const std::string& store_id() const { return store_id_; }
  [[nodiscard]] PostgresPool& pool() { return pool_; }
  [[nodiscard]] Leases& leases() { return leases_; }
  [[nodiscard]] size_t writes_waiting() const { return backlog_->size(); }

  // As those of Database.
  void write_now(const std::string& run, const Database::Action& action);
  void write_soon(const std::string& run, const Database::Action& action);

 private:
  [[nodiscard]] Backlog::Write write_under_lease(const std::string& run, long number,
                                                 Database::Action action);

  PostgresPool pool_;
  const std::string store_id_;
  std::unique_ptr<Backlog> backlog_ = std::make_unique<Backlog>();
  PostgresLeases leases_;
  std::atomic<long> writes_ = 0;
};

/// One thread's view of it, which waits up to `patience` for a database that is away. Every commit is synced.
[[nodiscard]] std::unique_ptr<Database> database_in(std::shared_ptr<Postgres> postgres, Seconds patience);

}  // namespace pacer
