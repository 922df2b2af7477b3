#include "store/postgres/postgres.h"

#include <fmt/core.h>

#include <random>

#include "core/store_errors.h"
#include "store/schema.h"

namespace pacer {
namespace {

constexpr int oldest_postgres = 130000;

/// Zero for a database with no store.
int format_in(Sql& sql, const std::string& where) {
  // A search path passes over a schema that the user may not use, and would take this one for empty.
  if (!sql.row("SELECT 1 FROM pg_tables WHERE schemaname = 'pacer' AND tablename = 'format'")) return 0;
  const int format = sql.rows("SELECT max(version) FROM pacer.format").at(0).count(0);
  if (format > current_format())
    throw ServiceError(newer_store(where, format, "set PACER_STORE to another database"));
  return format;
}

void require_a_fit_server(Sql& sql, const std::string& where) {
  const SqlRow server =
      sql.rows("SELECT current_setting('server_version_num')::int, current_setting('server_encoding')").at(0);
  if (server.count(0) < oldest_postgres)
    throw ServiceError({where, "it is older than PostgreSQL 13", "upgrade it"});
  if (server.text(1) != "UTF8" && server.text(1) != "SQL_ASCII") {
    throw ServiceError({where, fmt::format("its encoding is {}, which lacks many letters", server.text(1)),
                        "make a database with: createdb --encoding UTF8 --template template0"});
  }
}

void migrate_postgres(Sql& sql, const std::string& where) {
  require_a_fit_server(sql, where);
  sql.script("BEGIN; SELECT pg_advisory_xact_lock(hashtext('pacer migrates'))");
  const int found = format_in(sql, where);
  // Even with IF NOT EXISTS, this takes a right that the schema's owner may lack.
  if (!sql.row("SELECT 1 FROM pg_namespace WHERE nspname = 'pacer'")) sql.script("CREATE SCHEMA pacer");
  if (found == 0) sql.script("CREATE TABLE pacer.format (version INTEGER PRIMARY KEY)");
  for (int from = found; from < current_format(); ++from) {
    sql.script(migration_from(from, Dialect::Postgres));
    sql.exec("INSERT INTO format VALUES ($1)", from + 1);
  }
  sql.script("COMMIT");
}

std::string id_of_opened_store(PostgresPool& pool) try {
  std::string id;
  pool.use({}, [&](Sql& sql) {
    if (format_in(sql, pool.url().shown) < current_format()) migrate_postgres(sql, pool.url().shown);
    id = sql.rows("SELECT id FROM store").at(0).text(0);
  });
  return id;
} catch (const StoreAway& away) {
  // One that has never answered is more likely misnamed than away.
  throw ServiceError(away.problem());
}

std::string new_holder_id() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}", random(), random());
}

class PostgresDatabase : public Database {
 public:
  PostgresDatabase(std::shared_ptr<Postgres> postgres, Seconds patience)
      : postgres_(std::move(postgres)), patience_(patience) {}

  void read(const Action& action) override { postgres_->pool().use(patience_, action); }

  void write(Durability /*durability*/, const Action& action) override {
    read([&](Sql& sql) {
      sql.script("BEGIN");
      action(sql);
      sql.script("COMMIT");
    });
  }

  void write_now(const std::string& run, const Action& action) override { postgres_->write_now(run, action); }

  void write_soon(const std::string& run, Durability /*durability*/, const Action& action) override {
    postgres_->write_soon(run, action);
  }

  void check() override {
    read([](Sql& sql) { sql.exec("UPDATE store SET id = id WHERE false"); });
  }

 private:
  std::shared_ptr<Postgres> postgres_;
  Seconds patience_;
};

}  // namespace

Postgres::Postgres(PostgresUrl url)
    : pool_(std::move(url)),
      store_id_(id_of_opened_store(pool_)),
      leases_(pool_, *backlog_, new_holder_id()) {}

/// The backlog's writes use the leases.
Postgres::~Postgres() { backlog_.reset(); }

Backlog::Write Postgres::write_under_lease(const std::string& run, long number, Database::Action action) {
  const std::optional<Leases::Term> term = leases_.term_of(run);
  const auto transaction = [run, term, number, action = std::move(action)](Sql& sql) {
    // A pacer that is cut off in the middle must not keep the next from the lease.
    sql.script(run.empty() ? "BEGIN" : "BEGIN; SET LOCAL idle_in_transaction_session_timeout = '5s'");
    if (run.empty() || PostgresLeases::admit_write(sql, run, term, number)) action(sql);
    sql.script("COMMIT");
  };
  return [this, run, term, transaction] {
    if (term && leases_.is_lost(*term)) throw LeaseLost(run);
    try {
      // History is written by one at a time, so it may wait for an import.
      run.empty() ? pool_.use({}, transaction) : pool_.use_promptly(transaction);
    } catch (const LeaseLost&) {
      if (term) leases_.give_up(*term);
      throw;
    }
  };
}

void Postgres::write_now(const std::string& run, const Database::Action& action) {
  if (backlog_->has_any_of(run))
    throw StoreAway(
        pool_.absence().value_or(Problem{pool_.url().shown, "the run's records are catching up"}));
  write_under_lease(run, 0, action)();
}

void Postgres::write_soon(const std::string& run, const Database::Action& action) {
  Backlog::Write write = write_under_lease(run, ++writes_, action);
  try {
    if (!backlog_->has_any_of(run)) return write();
  } catch (const StoreAway&) {
    // It waits.
  }
  if (!backlog_->add(run, std::move(write)))
    throw ServiceError(
        {pool_.url().shown, "it has been away for too long to keep more for it", "bring it back"});
}

std::unique_ptr<Database> database_in(std::shared_ptr<Postgres> postgres, Seconds patience) {
  return std::make_unique<PostgresDatabase>(std::move(postgres), patience);
}

}  // namespace pacer
