#pragma once

#include <SQLiteCpp/SQLiteCpp.h>

#include <filesystem>
#include <optional>

#include "store/database.h"

namespace pacer {

/// SQLite's write-ahead log keeps its index in shared memory, which two computers do not share.
enum class Disk { Local, Network };

[[nodiscard]] Disk disk_of(const std::filesystem::path& folder);

/// One file. One that cannot be written is opened to be read.
class SqliteDatabase : public Database, private Sql {
 public:
  SqliteDatabase(std::filesystem::path file, Disk disk);

  void read(const Action& action) override;
  void write(Durability durability, const Action& action) override;
  void check() override;
  using Database::rows;

 private:
  std::vector<SqlRow> run(const std::string& statement, const std::vector<SqlValue>& values) override;
  void script(const std::string& statements) override { connection_->exec(statements); }

  [[nodiscard]] int format();
  void migrate();
  void open_to_write(Disk disk);
  void open_to_read();
  [[nodiscard]] Problem problem_of(const SQLite::Exception& error) const;

  std::filesystem::path file_;
  std::unique_ptr<SQLite::Database> connection_;
  /// Without the write-ahead log, a commit that is not synced can damage the file.
  bool writes_ahead_ = false;
  std::optional<Problem> unwritable_;  ///< Why it was opened only to be read.
};

}  // namespace pacer
