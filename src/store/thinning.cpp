#include "core/abandon.h"
#include "store/database.h"
#include "store/encoding.h"
#include "store/history_change.h"
#include "store/store.h"

namespace pacer {
namespace {

/// The last sample stays.
long thin_samples(Sql& sql, const std::string& run, int most) {
  sql.exec("UPDATE runs SET is_thinned = 1 WHERE id = $1", run);
  const long count = sql.rows("SELECT count(*) FROM samples WHERE run = $1", run).at(0).whole(0);
  if (count <= most) return 0;
  return std::ssize(sql.rows(R"(
      DELETE FROM samples WHERE run = $1 AND at_s IN (
        SELECT at_s FROM (SELECT at_s, row_number() OVER (ORDER BY at_s DESC) - 1 AS later FROM samples WHERE run = $1)
          AS numbered WHERE later % $2 != 0) RETURNING 1)",
                             run, (count + most - 1) / most));
}

/// `savings` goes on with the digest, which a log from before format 3 does not have yet.
void drop_trace(Sql& sql, int64_t id, const std::string& job) {
  HistoryChange change{sql};
  if (const auto undigested = sql.row(
          "SELECT trace FROM traces WHERE run = $1 AND NOT EXISTS (SELECT 1 FROM digests WHERE run = $1)",
          id)) {
    const RunDigest digest = digest_of(decode_trace(undigested->text(0)));
    sql.exec("INSERT INTO digests VALUES ($1, $2, $3)", id, digest.holding.core_s, encode(digest));
    change.touch(job);
  }
  sql.exec("DELETE FROM traces WHERE run = $1", id);
  change.finish();
}

}  // namespace

/// Each in a transaction of its own, so that no live run waits for it.
Thinned Store::thin(UnixTime before, int samples, int traces) {
  Thinned thinned;
  for (const SqlRow& run : database_->rows(
           "SELECT id FROM runs WHERE is_thinned = 0 AND state != 'running' AND started_at + elapsed_s < $1",
           before)) {
    stop_if_abandoned();
    database_->write(Durability::Lazy,
                     [&](Sql& sql) { thinned.samples += thin_samples(sql, run.text(0), samples); });
  }
  for (const SqlRow& log : database_->rows(R"(
      SELECT id, job FROM (
        SELECT id, job, position + runtime_s AS ended_at,
               row_number() OVER (PARTITION BY job, flaw = '' ORDER BY position DESC, id DESC) AS place
        FROM history JOIN traces ON run = id) AS ranked
      WHERE ended_at < $1 AND place > $2)",
                                           before, traces)) {
    stop_if_abandoned();
    database_->write(Durability::Lazy, [&](Sql& sql) { drop_trace(sql, log.whole(0), log.text(1)); });
    ++thinned.traces;
  }
  return thinned;
}

}  // namespace pacer
