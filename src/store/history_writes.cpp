#include <deque>

#include "core/clock.h"
#include "core/doubtful_runs.h"
#include "store/database.h"
#include "store/encoding.h"
#include "store/history_change.h"
#include "store/store.h"

namespace pacer {
namespace {

/// Ranks copies of one run: a whole log over a cut one, a longer cut over a shorter.
double completeness(const PastRun& run) {
  if (!run.trace) return 0;
  const bool whole = run.trace->outcome != Outcome::Unfinished && run.trace->damage.empty();
  return (whole ? 1e12 : 0) + static_cast<double>(run.trace->tasks_succeeded) + 1e-9 * run.trace->end_s;
}

/// Another store's export may have brought this log as a row, whose identity opens with the log's start.
void adopt_exported_row(Sql& sql, const PastRun& log) {
  const std::string opening = "row@" + format_time(log.started_at);
  sql.exec(R"(
      UPDATE history SET identity = $1, started_at = $2, position = $2
      WHERE id = (SELECT min(id) FROM history WHERE identity > $3 AND identity < $4 AND nodes = $5 AND runtime_s = $6)
        AND NOT EXISTS (SELECT 1 FROM history WHERE identity = $1))",
           log.identity, log.started_at, opening + "/", opening + "0", log.nodes, log.runtime.count());
}

void mark_earlier_attempts(Sql& sql, HistoryChange& change, const Trace& trace) {
  if (trace.attempt.empty()) return;
  std::deque<PastRun> attempts;
  std::vector<PastRun*> all;
  for (const SqlRow& row : sql.rows("SELECT identity, started_at, flaw FROM history WHERE identity > $1 AND "
                                    "identity < $2 ORDER BY identity",
                                    trace.app_id + "/", trace.app_id + "0")) {
    all.push_back(&attempts.emplace_back(
        PastRun{.identity = row.text(0), .started_at = row.number(1), .flaw = row.text(2)}));
  }
  mark_superseded(all);
  for (const PastRun& attempt : attempts) {
    if (const auto changed =
            sql.row("UPDATE history SET flaw = $1 WHERE identity = $2 AND flaw != $1 RETURNING job",
                    attempt.flaw, attempt.identity))
      change.touch(changed->text(0));
  }
}

void keep_trace(Sql& sql, int64_t id, const Trace& trace) {
  sql.exec("INSERT INTO traces VALUES ($1, $2) ON CONFLICT (run) DO UPDATE SET trace = excluded.trace", id,
           Blob{encode_trace(trace)});
  const RunDigest digest = digest_of(trace);
  sql.exec(R"(
      INSERT INTO digests VALUES ($1, $2, $3)
      ON CONFLICT (run) DO UPDATE SET core_s = excluded.core_s, digest = excluded.digest)",
           id, digest.holding.core_s, encode(digest));
}

/// Before format 3, pacer took less from a log, so importing it again still tells something new.
void refresh_old_trace(Sql& sql, HistoryChange& change, const PastRun& run) {
  if (!run.trace) return;
  const std::optional<SqlRow> old = sql.row(R"(
      SELECT id, job FROM history LEFT JOIN digests ON run = id
      WHERE identity = $1 AND digest IS NULL AND completeness = $2 AND source NOT LIKE 'run %')",
                                            run.identity, completeness(run));
  if (!old) return;
  keep_trace(sql, old->whole(0), *run.trace);
  change.touch(old->text(1));
}

/// Returns whether the run is new.
bool add_run(Sql& sql, HistoryChange& change, const PastRun& run, UnixTime now) {
  if (run.trace) adopt_exported_row(sql, run);
  const std::optional<SqlRow> known =
      sql.row("SELECT completeness FROM history WHERE identity = $1", run.identity);
  if (known && known->number(0) >= completeness(run)) {
    refresh_old_trace(sql, change, run);
    return false;
  }
  // A better copy keeps the job, type, input and parameters that the first was filed under.
  const SqlRow stored =
      sql.rows(R"(
      INSERT INTO history AS kept (identity, job, source, started_at, position, instance_type, nodes, slots, parameters,
                                   runtime_s, resized, flaw, completeness, input_measure, input_mb)
      VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15)
      ON CONFLICT (identity) DO UPDATE SET source = excluded.source, nodes = excluded.nodes, slots = excluded.slots,
        runtime_s = excluded.runtime_s, resized = excluded.resized, flaw = excluded.flaw,
        completeness = excluded.completeness,
        input_measure = CASE WHEN kept.input_measure > excluded.input_measure THEN kept.input_measure
                             ELSE excluded.input_measure END,
        input_mb = CASE WHEN kept.input_measure > excluded.input_measure THEN kept.input_mb
                        WHEN kept.input_measure NOT IN (0, excluded.input_measure) THEN excluded.input_mb
                        WHEN kept.input_mb > coalesce(excluded.input_mb, 0) THEN kept.input_mb
                        ELSE nullif(excluded.input_mb, 0) END
      RETURNING id, job)",
               run.identity, run.job, run.source, run.started_at, run.started_at > 0 ? run.started_at : now,
               run.instance_type, run.nodes, run.slots, encode(run.parameters), run.runtime.count(),
               run.resized, run.flaw, completeness(run), static_cast<int>(run.input_measure), run.input_mb)
          .at(0);
  if (run.trace) keep_trace(sql, stored.whole(0), *run.trace);
  change.touch(stored.text(1));
  return !known;
}

int add_runs(Sql& sql, const std::vector<PastRun>& runs) {
  const UnixTime now = unix_now();
  HistoryChange change{sql};
  int added = 0;
  for (const PastRun& run : runs) {
    added += add_run(sql, change, run, now) ? 1 : 0;
    if (run.trace) mark_earlier_attempts(sql, change, *run.trace);
  }
  change.finish();
  return added;
}

void refile_run(Sql& sql, const PastRun& run, const History::Filing& filing) {
  if (filing.job) sql.exec("UPDATE history SET job = $1 WHERE identity = $2", run.job, run.identity);
  if (filing.type)
    sql.exec("UPDATE history SET instance_type = $1 WHERE identity = $2", run.instance_type, run.identity);
  if (filing.input && run.input_mb) {
    sql.exec("UPDATE history SET input_mb = $1, input_measure = $2 WHERE identity = $3", *run.input_mb,
             static_cast<int>(run.input_measure), run.identity);
  }
  const std::optional<SqlRow> stored =
      sql.row("SELECT job, parameters FROM history WHERE identity = $1", run.identity);
  if (!stored) return;
  if (filing.parameters) {
    Parameters parameters = run.parameters;
    parameters.merge(decode_map(stored->text(1)));
    sql.exec("UPDATE history SET parameters = $1 WHERE identity = $2", encode(parameters), run.identity);
  }
  sql.exec("DELETE FROM fits WHERE job = $1", stored->text(0));
}

void set_document(Sql& sql, const std::string& job, const std::string& kind, const std::string& text) {
  if (text.empty()) return sql.exec("DELETE FROM documents WHERE job = $1 AND kind = $2", job, kind);
  sql.exec(
      "INSERT INTO documents VALUES ($1, $2, $3) ON CONFLICT (kind, job) DO UPDATE SET text = excluded.text",
      job, kind, text);
}

}  // namespace

int History::add(const std::vector<PastRun>& runs) {
  int added = 0;
  database_.write(Durability::Synced, [&](Sql& sql) { added = add_runs(sql, runs); });
  return added;
}

void History::add_own(PastRun run) {
  database_.write_soon("", Durability::Synced, [own = std::move(run)](Sql& sql) { add_runs(sql, {own}); });
}

void History::amend(const std::vector<Amendment>& amendments) {
  database_.write(Durability::Synced, [&](Sql& sql) {
    HistoryChange change{sql};
    for (const auto& [identity, row] : amendments) {
      change.touch_run(identity);
      change.touch(row.job);
      sql.exec(R"(
          UPDATE history SET identity = $2, job = $3, source = $4, instance_type = $5, nodes = $6, slots = $7,
            parameters = $8, runtime_s = $9, flaw = $10, input_mb = $11 WHERE identity = $1)",
               identity, row.identity, row.job, row.source, row.instance_type, row.nodes, row.slots,
               encode(row.parameters), row.runtime.count(), row.flaw, row.input_mb);
      // A fit knows its runs by their identities, which a correction may keep.
      sql.exec("DELETE FROM fits WHERE job = $1", row.job);
    }
    change.finish();
  });
}

void History::refile(const std::vector<PastRun>& runs, const Filing& filing) {
  database_.write(Durability::Synced, [&](Sql& sql) {
    HistoryChange change{sql};
    for (const PastRun& run : runs) {
      change.touch_run(run.identity);
      change.touch(run.job);
      refile_run(sql, run, filing);
    }
    change.finish();
  });
}

int History::move(const std::string& job, const std::string& to) {
  size_t moved = 0;
  database_.write(Durability::Synced, [&](Sql& sql) {
    HistoryChange change{sql};
    moved = sql.rows("UPDATE history SET job = $1 WHERE job = $2 RETURNING 1", to, job).size();
    sql.exec("UPDATE applications SET job = $1 WHERE job = $2", to, job);
    sql.exec(
        "UPDATE documents SET job = $1 WHERE job = $2 AND kind NOT IN (SELECT kind FROM documents WHERE job "
        "= $1)",
        to, job);
    sql.exec("DELETE FROM documents WHERE job = $1 AND job != $2", job, to);
    sql.exec("UPDATE runs SET job = $1 WHERE job = $2", to, job);
    sql.exec("DELETE FROM fits WHERE job = $1", job);
    change.touch(job);
    change.touch(to);
    change.finish();
  });
  return static_cast<int>(moved);
}

int History::forget(const std::string& job) {
  size_t forgotten = 0;
  database_.write(Durability::Synced, [&](Sql& sql) {
    HistoryChange change{sql};
    sql.exec("DELETE FROM fits WHERE job = $1", job);
    sql.exec("DELETE FROM documents WHERE job = $1", job);
    forgotten = sql.rows("DELETE FROM history WHERE job = $1 RETURNING 1", job).size();
    change.touch(job);
    change.finish();
  });
  return static_cast<int>(forgotten);
}

void History::remember_job_of(const std::string& application, const std::string& job) {
  database_.write_soon("", Durability::Synced, [application, job](Sql& sql) {
    sql.exec(
        "INSERT INTO applications VALUES ($1, $2) ON CONFLICT (application) DO UPDATE SET job = excluded.job",
        application, job);
  });
}

void History::keep_fit(const std::string& job, const std::string& model, const std::string& key,
                       const std::vector<double>& numbers) {
  database_.write(Durability::Lazy, [&](Sql& sql) {
    sql.exec(R"(
        INSERT INTO fits VALUES ($1, $2, $3, $4)
        ON CONFLICT (job, model) DO UPDATE SET key = excluded.key, numbers = excluded.numbers)",
             job, model, key, encode(numbers));
  });
}

void History::keep_document(const std::string& job, const std::string& kind, const std::string& text) {
  database_.write(Durability::Synced, [&](Sql& sql) { set_document(sql, job, kind, text); });
}

void History::keep_documents(const std::string& kind, const std::map<std::string, std::string>& texts) {
  database_.write(Durability::Lazy, [&](Sql& sql) {
    for (const auto& [job, text] : texts) set_document(sql, job, kind, text);
  });
}

}  // namespace pacer
