#include <algorithm>
#include <cmath>
#include <deque>

#include "core/clock.h"
#include "core/doubtful_runs.h"
#include "store/database.h"
#include "store/encoding.h"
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
void adopt_exported_row(SQLite::Database& db, const PastRun& log) {
  statement(db, R"(
      UPDATE OR IGNORE history SET identity = ?1, started_at = ?2, position = ?2
      WHERE identity > ?3 || '/' AND identity < ?3 || '0' AND nodes = ?4 AND runtime_s = ?5)",
            log.identity, log.started_at, "row@" + format_time(log.started_at), log.nodes,
            log.runtime.count())
      .exec();
}

void mark_earlier_attempts(SQLite::Database& db, const Trace& trace) {
  if (trace.attempt.empty()) return;
  auto query = statement(
      db,
      "SELECT identity, started_at, flaw FROM history WHERE identity > ?1 || '/' AND identity < ?1 || '0'",
      trace.app_id);
  std::deque<PastRun> attempts;
  std::vector<PastRun*> all;
  while (query.executeStep()) {
    all.push_back(&attempts.emplace_back(PastRun{.identity = query.getColumn(0).getString(),
                                                 .started_at = query.getColumn(1),
                                                 .flaw = query.getColumn(2).getString()}));
  }
  mark_superseded(all);
  for (const PastRun& attempt : attempts) {
    statement(db, "UPDATE history SET flaw = ?1 WHERE identity = ?2 AND flaw != ?1", attempt.flaw,
              attempt.identity)
        .exec();
  }
}

/// Format 1 did not record it. Its logs were counted, and pacer's own runs may have been told their input.
InputMeasure measure_before_format_2(const PastRun& run, bool is_a_log) {
  if (!run.was_run_by_pacer()) return is_a_log ? InputMeasure::Counted : InputMeasure::Unstated;
  if (!run.trace || !run.input_mb) return InputMeasure::Unstated;
  constexpr double within = 0.01;
  return std::abs(input_mb_of(*run.trace) / *run.input_mb - 1) < within ? InputMeasure::Counted
                                                                        : InputMeasure::Given;
}

void keep_trace(SQLite::Database& db, int64_t id, const Trace& trace) {
  const std::string bytes = encode_trace(trace);
  auto insert = statement(db, "INSERT OR REPLACE INTO traces VALUES (?, ?)", id);
  insert.bind(2, bytes.data(), static_cast<int>(bytes.size()));
  insert.exec();
  const RunDigest digest = digest_of(trace);
  statement(db, "INSERT OR REPLACE INTO digests VALUES (?,?,?)", id, digest.holding.core_s, encode(digest))
      .exec();
}

/// Before format 3, pacer took less from a log, so importing it again still tells something new.
void refresh_old_trace(SQLite::Database& db, const PastRun& run) {
  auto old = statement(db, R"(
      SELECT id FROM history LEFT JOIN digests ON run = id
      WHERE identity = ? AND digest IS NULL AND completeness = ? AND source NOT LIKE 'run %')",
                       run.identity, completeness(run));
  if (run.trace && old.executeStep()) keep_trace(db, old.getColumn(0).getInt64(), *run.trace);
}

/// Returns whether the run is new.
bool add_run(SQLite::Database& db, const PastRun& run, UnixTime now) {
  if (run.trace) adopt_exported_row(db, run);
  auto known = statement(db, "SELECT completeness FROM history WHERE identity = ?", run.identity);
  const bool fresh = !known.executeStep();
  if (!fresh && known.getColumn(0).getDouble() >= completeness(run)) {
    refresh_old_trace(db, run);
    return false;
  }
  // A better copy keeps the job, type, input and parameters that the first was filed under.
  auto insert = statement(db, R"(
      INSERT INTO history (identity, job, source, started_at, position, instance_type, nodes, slots, parameters,
                           runtime_s, resized, flaw, completeness, input_measure, input_mb)
      VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?,?,?)
      ON CONFLICT (identity) DO UPDATE SET source = excluded.source, nodes = excluded.nodes, slots = excluded.slots,
        runtime_s = excluded.runtime_s, resized = excluded.resized, flaw = excluded.flaw,
        completeness = excluded.completeness, input_measure = max(input_measure, excluded.input_measure),
        input_mb = CASE WHEN input_measure > excluded.input_measure THEN input_mb
                        WHEN input_measure NOT IN (0, excluded.input_measure) THEN excluded.input_mb
                        ELSE nullif(max(coalesce(input_mb, 0), coalesce(excluded.input_mb, 0)), 0) END
      RETURNING id)",
                          run.identity, run.job, run.source, run.started_at,
                          run.started_at > 0 ? run.started_at : now, run.instance_type, run.nodes, run.slots,
                          encode(run.parameters), run.runtime.count(), static_cast<int>(run.resized),
                          run.flaw, completeness(run), static_cast<int>(run.input_measure));
  if (run.input_mb) insert.bind(15, *run.input_mb);
  insert.executeStep();
  const int64_t id = insert.getColumn(0).getInt64();
  insert.reset();
  if (run.trace) keep_trace(db, id, *run.trace);
  return fresh;
}

std::shared_ptr<const Trace> stored_trace(SQLite::Database& db, int64_t id) {
  auto query = statement(db, "SELECT trace FROM traces WHERE run = ?", id);
  if (!query.executeStep()) return nullptr;
  return std::make_shared<const Trace>(decode_trace(query.getColumn(0).getString()));
}

}  // namespace

int History::add(const std::vector<PastRun>& runs) {
  return database_.write(Durability::Synced, [&](SQLite::Database& db) {
    const UnixTime now = unix_now();
    SQLite::Transaction transaction{db, SQLite::TransactionBehavior::IMMEDIATE};
    int added = 0;
    for (const PastRun& run : runs) {
      added += add_run(db, run, now) ? 1 : 0;
      if (run.trace) mark_earlier_attempts(db, *run.trace);
    }
    transaction.commit();
    return added;
  });
}

void History::amend(const std::vector<Amendment>& amendments) {
  database_.use([&](SQLite::Database& db) {
    SQLite::Transaction transaction{db, SQLite::TransactionBehavior::IMMEDIATE};
    for (const auto& [identity, row] : amendments) {
      auto update = statement(db, R"(
          UPDATE history SET identity = ?2, job = ?3, source = ?4, instance_type = ?5, nodes = ?6, slots = ?7,
            parameters = ?8, runtime_s = ?9, flaw = ?10, input_mb = ?11 WHERE identity = ?1)",
                              identity, row.identity, row.job, row.source, row.instance_type, row.nodes,
                              row.slots, encode(row.parameters), row.runtime.count(), row.flaw);
      if (row.input_mb) update.bind(11, *row.input_mb);
      update.exec();
      // A fit knows its runs by their identities, which a correction may keep.
      statement(db, "DELETE FROM fits WHERE job = ?", row.job).exec();
    }
    transaction.commit();
  });
}

void History::refile(const std::vector<PastRun>& runs, const Filing& filing) {
  database_.use([&](SQLite::Database& db) {
    SQLite::Transaction transaction{db, SQLite::TransactionBehavior::IMMEDIATE};
    for (const PastRun& run : runs) {
      if (filing.job)
        statement(db, "UPDATE history SET job = ?1 WHERE identity = ?2 AND job != ?1", run.job, run.identity)
            .exec();
      if (filing.type)
        statement(db, "UPDATE history SET instance_type = ?1 WHERE identity = ?2 AND instance_type != ?1",
                  run.instance_type, run.identity)
            .exec();
      if (filing.parameters)
        statement(db, "UPDATE history SET parameters = json_patch(parameters, ?) WHERE identity = ?",
                  encode(run.parameters), run.identity)
            .exec();
      if (filing.input && run.input_mb)
        statement(db, "UPDATE history SET input_mb = ?, input_measure = ? WHERE identity = ?", *run.input_mb,
                  static_cast<int>(run.input_measure), run.identity)
            .exec();
      statement(db, "DELETE FROM fits WHERE job = (SELECT job FROM history WHERE identity = ?)", run.identity)
          .exec();
    }
    transaction.commit();
  });
}

std::vector<JobSummary> History::jobs() const {
  return database_.use([](SQLite::Database& db) {
    auto query = statement(db, R"(
        SELECT job, count(*), sum(flaw = ''), min(nodes), max(nodes), max(started_at),
               total(coalesce(core_s, slots * runtime_s))
        FROM history LEFT JOIN digests ON run = id GROUP BY job ORDER BY job)");
    std::vector<JobSummary> jobs;
    while (query.executeStep()) jobs.push_back(query.getColumns<JobSummary, 7>());
    return jobs;
  });
}

std::optional<std::string> History::job_of_run(const std::string& identity) const {
  return database_.use([&](SQLite::Database& db) {
    auto query =
        statement(db, "SELECT job FROM history WHERE identity = ? AND flaw != ?", identity, log_has_no_end);
    return query.executeStep() ? std::optional{query.getColumn(0).getString()} : std::nullopt;
  });
}

std::vector<PastRun> History::runs(const std::string& job, int traces) const {
  return database_.use([&](SQLite::Database& db) {
    auto query = statement(db, "SELECT * FROM history WHERE job = ? ORDER BY position DESC, id DESC", job);
    std::vector<PastRun> runs;
    while (query.executeStep()) {
      const auto field = [&](const char* name) { return query.getColumn(name); };
      PastRun run{.job = job,
                  .identity = field("identity").getString(),
                  .source = field("source").getString(),
                  .started_at = field("started_at"),
                  .instance_type = field("instance_type").getString(),
                  .nodes = field("nodes"),
                  .slots = field("slots"),
                  .input_mb = field("input_mb").isNull() ? std::nullopt
                                                         : std::optional{field("input_mb").getDouble()},
                  .parameters = decode_map(field("parameters").getString()),
                  .runtime = Seconds{field("runtime_s").getDouble()},
                  .resized = field("resized").getInt() != 0,
                  .flaw = field("flaw").getString()};
      if (traces > 0 && run.flaw.empty()) run.trace = stored_trace(db, field("id").getInt64());
      if (run.trace) --traces;
      const int measure =
          std::clamp(field("input_measure").getInt(), 0, static_cast<int>(InputMeasure::Given));
      run.input_measure = measure > 0 ? static_cast<InputMeasure>(measure)
                                      : measure_before_format_2(run, field("completeness").getDouble() > 0);
      runs.push_back(std::move(run));
    }
    std::ranges::reverse(runs);
    return runs;
  });
}

std::shared_ptr<const Trace> History::trace(const std::string& identity) const {
  return database_.use([&](SQLite::Database& db) {
    auto query = statement(db, "SELECT id FROM history WHERE identity = ?", identity);
    return query.executeStep() ? stored_trace(db, query.getColumn(0).getInt64()) : nullptr;
  });
}

std::map<std::string, RunDigest> History::digests(const std::string& job) const {
  return database_.use([&](SQLite::Database& db) {
    auto query = statement(
        db, "SELECT identity, id, digest FROM history LEFT JOIN digests ON run = id WHERE job = ?", job);
    std::map<std::string, RunDigest> digests;
    while (query.executeStep()) {
      const std::string identity = query.getColumn(0).getString();
      if (!query.getColumn(2).isNull())
        digests[identity] = decode_digest(query.getColumn(2).getString());
      else if (const auto trace = stored_trace(db, query.getColumn(1).getInt64()))  // From before format 3.
        digests.emplace(identity, digest_of(*trace)).first->second.lacks_newer_settings = true;
    }
    return digests;
  });
}

std::optional<std::string> History::job_of_id(const std::string& id) const {
  return database_.use([&](SQLite::Database& db) {
    auto query = statement(db, R"(
        SELECT job FROM history WHERE source LIKE 'run %' AND source = 'run ' || ?1
        UNION ALL SELECT job FROM history WHERE identity > ?1 || '/' AND identity < ?1 || '0')",
                           id);
    return query.executeStep() ? std::optional{query.getColumn(0).getString()} : std::nullopt;
  });
}

std::map<std::string, std::string> History::fingerprints() const {
  return database_.use([](SQLite::Database& db) {
    auto query = statement(db, R"(
        SELECT job, identity || instance_type || parameters || flaw || nodes || (run IS NULL), runtime_s + completeness,
               coalesce(input_mb, 0) FROM history LEFT JOIN digests ON run = id)");
    std::map<std::string, size_t> sums;
    while (query.executeStep()) {
      size_t hash = std::hash<std::string>{}(query.getColumn(1).getString());
      for (const int column : {2, 3})
        hash = 31 * hash + std::hash<double>{}(query.getColumn(column).getDouble());
      sums[query.getColumn(0).getString()] += hash;
    }
    std::map<std::string, std::string> texts;
    for (const auto& [job, hash] : sums) texts[job] = std::to_string(hash);
    return texts;
  });
}

int History::move(const std::string& job, const std::string& to) {
  return database_.use([&](SQLite::Database& db) {
    SQLite::Transaction transaction{db, SQLite::TransactionBehavior::IMMEDIATE};
    const int moved = statement(db, "UPDATE history SET job = ? WHERE job = ?", to, job).exec();
    statement(db, "UPDATE applications SET job = ? WHERE job = ?", to, job).exec();
    statement(db, "UPDATE OR IGNORE documents SET job = ? WHERE job = ?", to, job).exec();
    statement(db, "DELETE FROM documents WHERE job = ? AND job != ?", job, to).exec();
    statement(db, "UPDATE runs SET job = ? WHERE job = ?", to, job).exec();
    statement(db, "DELETE FROM fits WHERE job = ?", job).exec();
    transaction.commit();
    return moved;
  });
}

int History::forget(const std::string& job) {
  return database_.use([&](SQLite::Database& db) {
    statement(db, "DELETE FROM fits WHERE job = ?", job).exec();
    statement(db, "DELETE FROM documents WHERE job = ?", job).exec();
    return statement(db, "DELETE FROM history WHERE job = ?", job).exec();
  });
}

std::optional<std::string> History::job_of(const std::string& application) const {
  return database_.use([&](SQLite::Database& db) {
    auto query = statement(db, "SELECT job FROM applications WHERE application = ?", application);
    return query.executeStep() ? std::optional{query.getColumn(0).getString()} : std::nullopt;
  });
}

void History::remember_job_of(const std::string& application, const std::string& job) {
  database_.use([&](SQLite::Database& db) {
    statement(db, "INSERT OR REPLACE INTO applications VALUES (?, ?)", application, job).exec();
  });
}

std::optional<std::vector<double>> History::fit(const std::string& job, const std::string& model,
                                                const std::string& key) const {
  return database_.use([&](SQLite::Database& db) {
    auto query =
        statement(db, "SELECT numbers FROM fits WHERE job = ? AND model = ? AND key = ?", job, model, key);
    return query.executeStep() ? std::optional{decode_list(query.getColumn(0).getString())} : std::nullopt;
  });
}

void History::keep_fit(const std::string& job, const std::string& model, const std::string& key,
                       const std::vector<double>& numbers) {
  database_.write(Durability::Lazy, [&](SQLite::Database& db) {
    statement(db, "INSERT OR REPLACE INTO fits VALUES (?, ?, ?, ?)", job, model, key, encode(numbers)).exec();
  });
}

std::optional<std::string> History::document(const std::string& job, const std::string& kind) const {
  return database_.use([&](SQLite::Database& db) {
    auto query = statement(db, "SELECT text FROM documents WHERE job = ? AND kind = ?", job, kind);
    return query.executeStep() ? std::optional{query.getColumn(0).getString()} : std::nullopt;
  });
}

std::map<std::string, std::string> History::documents(const std::string& kind) const {
  return database_.use([&](SQLite::Database& db) {
    auto query = statement(db, "SELECT job, text FROM documents WHERE kind = ?", kind);
    std::map<std::string, std::string> found;
    while (query.executeStep()) found[query.getColumn(0).getString()] = query.getColumn(1).getString();
    return found;
  });
}

void History::keep_document(const std::string& job, const std::string& kind, const std::string& text) {
  database_.use([&](SQLite::Database& db) {
    if (text.empty())
      statement(db, "DELETE FROM documents WHERE job = ? AND kind = ?", job, kind).exec();
    else
      statement(db, "INSERT OR REPLACE INTO documents VALUES (?,?,?)", job, kind, text).exec();
  });
}

void History::keep_documents(const std::string& kind, const std::map<std::string, std::string>& texts) {
  database_.write(Durability::Lazy, [&](SQLite::Database& db) {
    SQLite::Transaction transaction{db, SQLite::TransactionBehavior::IMMEDIATE};
    for (const auto& [job, text] : texts)
      statement(db, "INSERT OR REPLACE INTO documents VALUES (?,?,?)", job, kind, text).exec();
    transaction.commit();
  });
}

long History::revision() const {
  return database_.use(
      [](SQLite::Database& db) { return db.execAndGet("SELECT revision FROM store").getInt64(); });
}

}  // namespace pacer
