#include "store/schema.h"

#include <fmt/core.h>

#include <array>
#include <boost/algorithm/string/replace.hpp>

namespace pacer {
namespace {

/// What a released step does never changes. A step only adds, so that pacers which are running go on.
struct Migration {
  const char* both;  ///< With SQLite's names of types.
  const char* sqlite = "";
  const char* postgres = "";
};

constexpr Migration to_format_1 = {
    .both = R"(
  CREATE TABLE store (id TEXT NOT NULL, revision INTEGER NOT NULL);

  CREATE TABLE history (
    id INTEGER PRIMARY KEY, identity TEXT NOT NULL UNIQUE, job TEXT NOT NULL, source TEXT NOT NULL,
    started_at REAL NOT NULL, position REAL NOT NULL, instance_type TEXT NOT NULL, nodes INTEGER NOT NULL,
    slots INTEGER NOT NULL, input_mb REAL, parameters TEXT NOT NULL, runtime_s REAL NOT NULL,
    resized INTEGER NOT NULL, flaw TEXT NOT NULL, completeness REAL NOT NULL);
  CREATE INDEX history_by_job ON history (job, position);
  CREATE TABLE traces (run INTEGER PRIMARY KEY REFERENCES history ON DELETE CASCADE, trace BLOB NOT NULL);
  CREATE TABLE applications (application TEXT PRIMARY KEY, job TEXT NOT NULL);
  CREATE TABLE fits (job TEXT, model TEXT, key TEXT NOT NULL, numbers TEXT NOT NULL, PRIMARY KEY (job, model));

  CREATE TABLE runs (
    id TEXT PRIMARY KEY, job TEXT NOT NULL, target TEXT NOT NULL, policy TEXT NOT NULL,
    instance_type TEXT NOT NULL, started_at REAL NOT NULL, deadline_s REAL NOT NULL, state TEXT NOT NULL,
    elapsed_s REAL NOT NULL, cost REAL NOT NULL, service_time_s REAL NOT NULL, mission TEXT NOT NULL, ui TEXT NOT NULL);
  CREATE INDEX runs_by_start ON runs (started_at);
  CREATE INDEX holds_by_start ON runs (started_at) WHERE service_time_s > 0;
  CREATE INDEX runs_by_state ON runs (state);
  CREATE TABLE samples (run TEXT NOT NULL, at_s REAL NOT NULL, numbers TEXT NOT NULL);
  CREATE INDEX samples_by_run ON samples (run, at_s);
  CREATE TABLE documents (job TEXT, kind TEXT, text TEXT NOT NULL, PRIMARY KEY (kind, job));
  CREATE TABLE journal (
    id INTEGER PRIMARY KEY, run TEXT NOT NULL, what INTEGER NOT NULL, at_s REAL NOT NULL, subject TEXT NOT NULL,
    text TEXT NOT NULL, count INTEGER NOT NULL, role INTEGER NOT NULL, memory TEXT NOT NULL);
  CREATE INDEX journal_by_run ON journal (run);
)",
    .sqlite = R"(
  INSERT INTO store VALUES (lower(hex(randomblob(8))), 0);
  CREATE TRIGGER added AFTER INSERT ON history BEGIN UPDATE store SET revision = revision + 1; END;
  CREATE TRIGGER changed AFTER UPDATE ON history BEGIN UPDATE store SET revision = revision + 1; END;
  CREATE TRIGGER removed AFTER DELETE ON history BEGIN UPDATE store SET revision = revision + 1; END;
)",
    .postgres = "INSERT INTO store VALUES (left(md5(gen_random_uuid()::text), 16), 0);"};

constexpr Migration to_format_2 = {R"(
  ALTER TABLE history ADD COLUMN input_measure INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE runs ADD COLUMN cost_unit TEXT NOT NULL DEFAULT '';
)"};

constexpr Migration to_format_3 = {R"(
  CREATE TABLE digests (
    run INTEGER PRIMARY KEY REFERENCES history ON DELETE CASCADE, core_s REAL NOT NULL, digest TEXT NOT NULL);
  CREATE TABLE endings (
    run TEXT PRIMARY KEY, why TEXT NOT NULL, error TEXT NOT NULL, exit_status INTEGER, output TEXT NOT NULL);
  CREATE TABLE pipelines (run TEXT PRIMARY KEY, key TEXT NOT NULL, progress TEXT NOT NULL);
  CREATE INDEX pipelines_by_key ON pipelines (key);
  CREATE INDEX history_by_own_run ON history (source) WHERE source LIKE 'run %';
  CREATE INDEX runs_by_job ON runs (job, started_at);
)"};

constexpr Migration to_format_4 = {.both = R"(
  ALTER TABLE store ADD COLUMN summarised INTEGER NOT NULL DEFAULT -1;
  CREATE TABLE summaries (
    job TEXT PRIMARY KEY, runs INTEGER NOT NULL, learned_from INTEGER NOT NULL, min_nodes INTEGER NOT NULL,
    max_nodes INTEGER NOT NULL, last_run REAL NOT NULL, core_s REAL NOT NULL,
    last_time_s REAL, last_core_s REAL, usual_time_s REAL);
  CREATE INDEX history_by_start ON history (started_at);
  ALTER TABLE runs ADD COLUMN started_by TEXT NOT NULL DEFAULT '';
  ALTER TABLE runs ADD COLUMN is_served INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE runs ADD COLUMN is_thinned INTEGER NOT NULL DEFAULT 0;
  CREATE TABLE tokens (
    name TEXT PRIMARY KEY, hash TEXT NOT NULL, role TEXT NOT NULL, max_nodes INTEGER, max_cost REAL,
    made_at REAL NOT NULL, made_by TEXT NOT NULL, revoked_at REAL);
  CREATE TABLE actions (
    done_at REAL, who TEXT, what TEXT, subject TEXT, detail TEXT NOT NULL,
    PRIMARY KEY (done_at, who, what, subject));
  CREATE INDEX actions_by_subject ON actions (subject, done_at);
  CREATE TABLE spools (run TEXT, first INTEGER, count INTEGER NOT NULL, events BLOB NOT NULL, PRIMARY KEY (run, first));
  CREATE TABLE last_reports (run TEXT PRIMARY KEY, proof TEXT NOT NULL, came_at REAL NOT NULL, body BLOB NOT NULL);
)",
                                   .postgres = R"(
  CREATE SEQUENCE terms;
  CREATE TABLE leases (
    run TEXT PRIMARY KEY, term BIGINT NOT NULL UNIQUE, holder TEXT NOT NULL, url TEXT NOT NULL, key_pin TEXT NOT NULL,
    renewed_at TIMESTAMPTZ NOT NULL, stops BIGINT NOT NULL, last_write BIGINT NOT NULL);
)"};

constexpr std::array migrations = {to_format_1, to_format_2, to_format_3, to_format_4};

}  // namespace

int current_format() { return migrations.size(); }

std::string migration_from(int format, Dialect dialect) {
  const Migration& step = migrations.at(format);
  std::string both = step.both;
  if (dialect == Dialect::Sqlite) return both + step.sqlite;
  boost::replace_all(both, "id INTEGER PRIMARY KEY",
                     "id INTEGER GENERATED BY DEFAULT AS IDENTITY PRIMARY KEY");
  boost::replace_all(both, " INTEGER", " BIGINT");
  boost::replace_all(both, " REAL", " DOUBLE PRECISION");
  boost::replace_all(both, " BLOB", " BYTEA");
  // Identities are looked up by ranges of bytes.
  boost::replace_all(both, " TEXT", R"( TEXT COLLATE "C")");
  return both + step.postgres;
}

std::string disguise_of(int format) {
  std::string views;
  if (format < 2) views += "CREATE TEMP VIEW history AS SELECT *, 0 AS input_measure FROM main.history;";
  if (format < 3) {
    views += R"(
      CREATE TEMP VIEW digests AS SELECT 0 AS run, 0 AS core_s, '' AS digest WHERE 0;
      CREATE TEMP VIEW pipelines AS SELECT '' AS run, '' AS key, '' AS progress WHERE 0;
      CREATE TEMP VIEW endings AS SELECT '' AS run, '' AS why, '' AS error, 0 AS exit_status, '' AS output WHERE 0;)";
  }
  if (format < 4) {
    views += fmt::format(R"(
      CREATE TEMP VIEW runs AS SELECT *, {} '' AS started_by, 0 AS is_served FROM main.runs;
      CREATE TEMP VIEW store AS SELECT *, -1 AS summarised FROM main.store;
      CREATE TEMP VIEW tokens (name, hash, role, max_nodes, max_cost, made_at, made_by, revoked_at)
        AS SELECT 0, 0, 0, 0, 0, 0, 0, 0 WHERE 0;
      CREATE TEMP VIEW actions (done_at, who, what, subject, detail) AS SELECT 0, 0, 0, 0, 0 WHERE 0;)",
                         format < 2 ? "'' AS cost_unit," : "");
  }
  return views;
}

Problem newer_store(const std::string& where, int format, const std::string& other_way) {
  return {where, fmt::format("a newer pacer wrote this store (format {})", format),
          "upgrade pacer, or " + other_way};
}

}  // namespace pacer
