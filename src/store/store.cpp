#include "store/store.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>

#include "store/database.h"

namespace pacer {
namespace {

constexpr const char* file_name = "pacer.db";

/// Step N brings `user_version` N to N + 1. A released step never changes.
constexpr std::array migrations = {R"(
  CREATE TABLE store (id TEXT NOT NULL, revision INTEGER NOT NULL);
  INSERT INTO store VALUES (lower(hex(randomblob(8))), 0);

  CREATE TABLE history (
    id INTEGER PRIMARY KEY, identity TEXT NOT NULL UNIQUE, job TEXT NOT NULL, source TEXT NOT NULL,
    started_at REAL NOT NULL, position REAL NOT NULL, instance_type TEXT NOT NULL, nodes INTEGER NOT NULL,
    slots INTEGER NOT NULL, input_mb REAL, parameters TEXT NOT NULL, runtime_s REAL NOT NULL,
    resized INTEGER NOT NULL, flaw TEXT NOT NULL, completeness REAL NOT NULL);
  CREATE INDEX history_by_job ON history (job, position);
  CREATE TRIGGER added AFTER INSERT ON history BEGIN UPDATE store SET revision = revision + 1; END;
  CREATE TRIGGER changed AFTER UPDATE ON history BEGIN UPDATE store SET revision = revision + 1; END;
  CREATE TRIGGER removed AFTER DELETE ON history BEGIN UPDATE store SET revision = revision + 1; END;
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
                                   R"(
  ALTER TABLE history ADD COLUMN input_measure INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE runs ADD COLUMN cost_unit TEXT NOT NULL DEFAULT '';
)",
                                   R"(
  CREATE TABLE digests (
    run INTEGER PRIMARY KEY REFERENCES history ON DELETE CASCADE, core_s REAL NOT NULL, digest TEXT NOT NULL);
  CREATE TABLE endings (
    run TEXT PRIMARY KEY, why TEXT NOT NULL, error TEXT NOT NULL, exit_status INTEGER, output TEXT NOT NULL);
  CREATE TABLE pipelines (run TEXT PRIMARY KEY, key TEXT NOT NULL, progress TEXT NOT NULL);
  CREATE INDEX pipelines_by_key ON pipelines (key);
  CREATE INDEX history_by_own_run ON history (source) WHERE source LIKE 'run %';
  CREATE INDEX runs_by_job ON runs (job, started_at);
)"};

/// Step N makes a store of format N + 1 that cannot be written read as one of format N + 2.
constexpr std::array disguises = {R"(
  CREATE TEMP VIEW history AS SELECT *, 0 AS input_measure FROM main.history;
  CREATE TEMP VIEW runs AS SELECT *, '' AS cost_unit FROM main.runs;
)",
                                  R"(
  CREATE TEMP VIEW digests AS SELECT 0 AS run, 0 AS core_s, '' AS digest WHERE 0;
  CREATE TEMP VIEW pipelines AS SELECT '' AS run, '' AS key, '' AS progress WHERE 0;
  CREATE TEMP VIEW endings AS SELECT '' AS run, '' AS why, '' AS error, 0 AS exit_status, '' AS output WHERE 0;
)"};
static_assert(disguises.size() + 1 == migrations.size());

int format_of(SQLite::Database& connection) {
  const int version = connection.execAndGet("PRAGMA user_version").getInt();
  if (version > static_cast<int>(migrations.size())) {
    throw ServiceError({connection.getFilename(),
                        fmt::format("a newer pacer wrote this store (format {})", version),
                        "upgrade pacer, or set PACER_HOME to another folder"});
  }
  return std::max(version, 0);
}

/// SQLite does not wait for another process while it turns a new file to WAL, so openers take turns.
class FolderLock {
 public:
  explicit FolderLock(const std::filesystem::path& folder)
      : descriptor_(open(folder.c_str(), O_RDONLY | O_CLOEXEC)) {
    flock(descriptor_, LOCK_EX);
  }
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock() { close(descriptor_); }

 private:
  int descriptor_;
};

}  // namespace

void migrate(SQLite::Database& connection) {
  for (size_t step = format_of(connection); step < migrations.size(); ++step) {
    SQLite::Transaction transaction{connection, SQLite::TransactionBehavior::IMMEDIATE};
    connection.exec(migrations[step]);
    connection.exec(fmt::format("PRAGMA user_version = {}", step + 1));
    transaction.commit();
  }
}

void migrate_in_memory(SQLite::Database& connection) {
  const size_t format = format_of(connection);
  if (format == 0) return migrate(connection);  // There is nothing to read, and this says why.
  connection.exec("PRAGMA temp_store = MEMORY");
  for (size_t step = format - 1; step < disguises.size(); ++step) connection.exec(disguises.at(step));
}

Store::Store(const std::filesystem::path& folder) {
  std::error_code reported_on_opening;
  if (std::filesystem::create_directories(folder, reported_on_opening)) chmod(folder.c_str(), S_IRWXU);
  const FolderLock lock{folder};
  database_ = std::make_unique<Database>(folder / file_name, disk_of(folder));
  id_ =
      database_->use([](SQLite::Database& db) { return db.execAndGet("SELECT id FROM store").getString(); });
}

Store::~Store() = default;

bool Store::exists_in(const std::filesystem::path& folder) {
  std::error_code unreadable;
  return std::filesystem::exists(folder / file_name, unreadable);
}

void Store::check() const { database_->check(); }

}  // namespace pacer
