#pragma once

#include <SQLiteCpp/SQLiteCpp.h>

#include <filesystem>
#include <mutex>
#include <optional>

#include "core/errors.h"

namespace pacer {

/// SQLite's write-ahead log keeps its index in shared memory, which two computers do not share.
enum class Disk { Local, Network };

[[nodiscard]] Disk disk_of(const std::filesystem::path& folder);

/// What must outlast a power cut is synced, and with it all that was written before. Either outlasts a crash
/// of pacer.
enum class Durability { Synced, Lazy };

/// The open file, at the current schema. One that cannot be written is opened to be read.
class Database {
 public:
  Database(std::filesystem::path file, Disk disk);

  /// Runs `action` on the connection, and names the file, the cause and its remedy in any failure.
  template <class Action>
  auto use(const Action& action) try {
    return action(*connection_);
  } catch (const SQLite::Exception& error) {
    throw ServiceError(problem_of(error));
  }

  /// Likewise, for what many threads write. SQLite's own wait for a lock sleeps and tries again, which among
  /// hundreds leaves some waiting for seconds, so those of one process queue here.
  template <class Action>
  auto write(Durability durability, const Action& action) {
    const std::unique_lock<std::timed_mutex> queue = queue_to_write();
    return use([&](SQLite::Database& connection) {
      const Syncing syncing{connection, durability == Durability::Lazy && writes_ahead_};
      return action(connection);
    });
  }

  /// Throws ServiceError if it is damaged or cannot be written.
  void check();

 private:
  /// While it lasts, a lazy connection's commits are not synced.
  class Syncing {
   public:
    Syncing(SQLite::Database& connection, bool is_lazy);
    Syncing(const Syncing&) = delete;
    Syncing& operator=(const Syncing&) = delete;
    ~Syncing();

   private:
    SQLite::Database* lazy_;
  };

  [[nodiscard]] static std::unique_lock<std::timed_mutex> queue_to_write();
  void open_to_write(Disk disk);
  void open_to_read();
  [[nodiscard]] Problem problem_of(const SQLite::Exception& error) const;

  std::filesystem::path file_;
  std::optional<SQLite::Database> connection_;
  bool writes_ahead_ =
      false;  ///< Without the write-ahead log, a commit that is not synced can damage the file.
  std::optional<Problem> unwritable_;  ///< Why it was opened only to be read.
};

[[nodiscard]] Problem damaged_store(const std::string& file, const std::string& sign);

/// Brings the file to the current format. Throws ServiceError if it has a newer one.
void migrate(SQLite::Database& connection);
/// The same for as long as the connection lasts, for a file that cannot be written.
void migrate_in_memory(SQLite::Database& connection);

template <class... Values>
SQLite::Statement statement(SQLite::Database& connection, const char* sql, const Values&... values) {
  SQLite::Statement prepared{connection, sql};
  [[maybe_unused]] int index = 0;
  (prepared.bind(++index, values), ...);
  return prepared;
}

}  // namespace pacer
