#include "store/postgres/postgres_leases.h"

#include <fmt/format.h>

#include <set>

#include "core/store_errors.h"

namespace pacer {
namespace {

constexpr Seconds renewal_period{1};
constexpr Seconds probing_period{0.25};
/// A database that restarts is back within this time, and a driver's first call may wait no longer.
constexpr Seconds patience_for_a_lease{5};

/// Nobody can renew while the database is down, so that time does not count. A failover or a broken network
/// leaves no trace there, so a silence also counts only from when this pacer has had the database back.
const std::string lease_silence_s =
    "extract(epoch FROM clock_timestamp() - greatest(leases.renewed_at, pg_postmaster_start_time()))";

}  // namespace

PostgresLeases::PostgresLeases(PostgresPool& pool, Backlog& backlog, std::string own_id)
    : pool_(pool),
      backlog_(backlog),
      own_id_(std::move(own_id)),
      thread_([this](const std::stop_token& stop) { keep_renewing(stop); }) {}

void PostgresLeases::advertise(const ServerAddress& address) {
  const std::scoped_lock lock{mutex_};
  address_ = address;
}

std::optional<Leases::Term> PostgresLeases::take(const std::string& run, const std::string& dead_holder) {
  // What waits to be written under an earlier term would be refused under this one.
  if (backlog_.has_any_of(run)) return std::nullopt;
  std::unique_lock lock{mutex_};
  const ServerAddress address = address_;
  lock.unlock();
  std::optional<SqlRow> taken;
  pool_.use(patience_for_a_lease, [&](Sql& sql) {
    // A wish to stop that the last holder died too soon to hear still stands.
    taken = sql.row(R"(
        INSERT INTO leases VALUES ($1, nextval('terms'), $2, $3, $4, clock_timestamp(), 0, 0)
        ON CONFLICT (run) DO UPDATE SET term = excluded.term, holder = $2, url = $3, key_pin = $4,
          renewed_at = excluded.renewed_at, last_write = 0,
          stops = CASE WHEN leases.renewed_at > now() - interval '1 minute' THEN leases.stops ELSE 0 END
        WHERE leases.holder IN ($2, $5) OR )" +
                        lease_silence_s + " > $6 RETURNING term, stops",
                    run, own_id_, address.url, address.key_pin, dead_holder,
                    (pool_.time_back() > lease_time ? lease_time : Seconds::max()).count());
  });
  if (!taken) return std::nullopt;
  lock.lock();
  claims_[taken->whole(0)] = {.run = run, .stops = taken->whole(1)};
  return terms_[run] = taken->whole(0);
}

void PostgresLeases::release(Term term) noexcept {
  try {
    hand_back(term);
  } catch (const std::exception&) {
    // With no renewal, it ends by itself.
    forget(term);
  }
}

void PostgresLeases::hand_back(Term term) {
  std::unique_lock lock{mutex_};
  const std::string run = claims_[term].run;
  if (terms_.contains(run) && terms_.at(run) == term) terms_.erase(run);
  lock.unlock();
  const auto remove = [this, term] {
    pool_.use_promptly([&](Sql& sql) { sql.exec("DELETE FROM leases WHERE term = $1", term); });
    forget(term);
  };
  try {
    if (!backlog_.has_any_of(run)) return remove();
  } catch (const StoreAway&) {
    // It is renewed until the backlog gets to it, so that the run does not show as crashed meanwhile.
  }
  if (!backlog_.add(run, remove)) forget(term);
}

void PostgresLeases::forget(Term term) {
  const std::scoped_lock lock{mutex_};
  claims_.erase(term);
}

std::optional<Holder> PostgresLeases::holder_of(const std::string& run) {
  std::optional<SqlRow> row;
  pool_.use(patience_for_a_lease, [&](Sql& sql) {
    row = sql.row("SELECT holder, url, key_pin, " + lease_silence_s + " FROM leases WHERE run = $1", run);
  });
  if (!row) return std::nullopt;
  return Holder{
      row->text(0), {row->text(1), row->text(2)}, std::min(Seconds{row->number(3)}, pool_.time_back())};
}

bool PostgresLeases::is_lost(Term term) const {
  const std::scoped_lock lock{mutex_};
  return claims_.contains(term) && claims_.at(term).is_lost;
}

long PostgresLeases::stops_asked(Term term) const {
  const std::scoped_lock lock{mutex_};
  return claims_.contains(term) ? claims_.at(term).stops : 0;
}

void PostgresLeases::give_up(Term term) {
  const std::scoped_lock lock{mutex_};
  if (claims_.contains(term)) claims_.at(term).is_lost = true;
}

void PostgresLeases::ask_to_stop(const std::string& run) {
  pool_.use_promptly([&](Sql& sql) { sql.exec("UPDATE leases SET stops = stops + 1 WHERE run = $1", run); });
}

std::optional<Leases::Term> PostgresLeases::term_of(const std::string& run) const {
  const std::scoped_lock lock{mutex_};
  return terms_.contains(run) ? std::optional{terms_.at(run)} : std::nullopt;
}

bool PostgresLeases::admit_write(Sql& sql, const std::string& run, std::optional<Term> term, long number) {
  if (!term) {
    if (sql.row("SELECT 1 FROM leases WHERE run = $1 AND " + lease_silence_s + " <= $2", run,
                lease_time.count()))
      throw LeaseLost(run);
    return true;
  }
  // While its row is locked, the renewal passes it over.
  if (sql.row(R"(
      UPDATE leases SET renewed_at = clock_timestamp(), last_write = coalesce(nullif($2::bigint, 0), last_write)
      WHERE term = $1 AND ($2 = 0 OR last_write != $2) RETURNING 1)",
              *term, number))
    return true;
  if (!sql.row("SELECT 1 FROM leases WHERE term = $1", *term)) throw LeaseLost(run);
  return false;
}

void PostgresLeases::renew(Sql& sql) {
  std::set<Term> asked;
  std::unique_lock lock{mutex_};
  for (const auto& [term, claim] : claims_) {
    if (!claim.is_lost) asked.insert(term);
  }
  lock.unlock();
  const std::string terms = fmt::format("{{{}}}", fmt::join(asked, ","));
  if (asked.empty()) return sql.exec("SELECT 1");
  const std::vector<SqlRow> held = sql.rows(R"(
      WITH renewed AS (UPDATE leases SET renewed_at = clock_timestamp()
                       WHERE run IN (SELECT run FROM leases WHERE term = ANY($1) FOR UPDATE SKIP LOCKED))
      SELECT term, stops FROM leases WHERE term = ANY($1))",
                                            terms);
  lock.lock();
  for (const SqlRow& row : held) {
    asked.erase(row.whole(0));
    if (claims_.contains(row.whole(0))) claims_.at(row.whole(0)).stops = row.whole(1);
  }
  for (const Term lost : asked) {
    if (claims_.contains(lost)) claims_.at(lost).is_lost = true;
  }
}

void PostgresLeases::keep_renewing(const std::stop_token& stop) {
  std::mutex idle;
  std::unique_lock lock{idle};
  std::condition_variable_any never_signalled;
  std::unique_ptr<PostgresConnection> connection;
  while (!never_signalled.wait_for(lock, stop, pool_.absence() ? probing_period : renewal_period,
                                   [&] { return stop.stop_requested(); })) {
    try {
      if (!connection || connection->was_hung_up())
        connection = std::make_unique<PostgresConnection>(pool_.url());
      connection->give_up_when(
          [&](Seconds waited) { return waited > prompt_answer || stop.stop_requested(); });
      renew(*connection);
      pool_.note_that_it_answers();
    } catch (const ServiceError& error) {
      connection.reset();
      pool_.note_its_absence(error.problem());
    }
  }
}

}  // namespace pacer
