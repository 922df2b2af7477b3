#include "store/sqlite_database.h"

#include <fmt/core.h>
#include <linux/magic.h>
#include <sqlite3.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <mutex>

#include "core/variant.h"
#include "store/schema.h"

namespace pacer {
namespace {

constexpr int busy_timeout_ms = 60'000;
constexpr std::chrono::seconds longest_queueing{10};
/// With less than this free, a failure to open or write is put down to a full disk.
constexpr uintmax_t least_room_bytes = 64 << 10;

constexpr unsigned lustre_magic = 0x0BD00BD0;
constexpr unsigned gpfs_magic = 0x47504653;
/// FUSE may be local, but SSHFS, GlusterFS and the mounts of object stores are not.
constexpr std::array<unsigned, 11> network_file_systems = {
    NFS_SUPER_MAGIC, SMB_SUPER_MAGIC, CIFS_SUPER_MAGIC, SMB2_SUPER_MAGIC, CEPH_SUPER_MAGIC, AFS_SUPER_MAGIC,
    AFS_FS_MAGIC,    V9FS_MAGIC,      FUSE_SUPER_MAGIC, lustre_magic,     gpfs_magic};

Problem full_store(const std::string& file) {
  return {file, "the store's disk is full", "make room on it, or move the folder and set PACER_HOME"};
}

Problem read_only_store(const std::string& file, const std::string& sign) {
  return {file, fmt::format("the store is read-only ({})", sign),
          "make the folder and its files writable, or copy it and set PACER_HOME to the copy"};
}

/// Asked first, because SQLite would leave read-only side files, which outlast the remedy.
std::optional<Problem> write_protection_of(const std::filesystem::path& file) {
  for (const std::filesystem::path& path : {file.parent_path(), file}) {
    if (access(path.c_str(), W_OK) != 0 && (errno == EACCES || errno == EROFS || errno == EPERM))
      return read_only_store(file, std::strerror(errno));
  }
  return std::nullopt;
}

bool lacks_room(const SQLite::Exception& error, const std::filesystem::path& file) {
  const int code = error.getErrorCode();
  if (code == SQLITE_FULL || error.getExtendedErrorCode() == SQLITE_IOERR_SHMSIZE) return true;
  std::error_code unknown;
  return (code == SQLITE_IOERR || code == SQLITE_CANTOPEN) &&
         std::filesystem::space(file.parent_path(), unknown).available < least_room_bytes;
}

std::string uri_of(const std::filesystem::path& file, const std::string& query) {
  std::string uri = "file:";
  for (const unsigned char byte : file.string()) uri += fmt::format("%{:02X}", byte);
  return uri + "?" + query;
}

/// While it lasts, a lazy connection's commits are not synced.
class Syncing {
 public:
  Syncing(SQLite::Database& connection, bool is_lazy) : lazy_(is_lazy ? &connection : nullptr) {
    if (lazy_ != nullptr) lazy_->exec("PRAGMA synchronous = NORMAL");
  }
  Syncing(const Syncing&) = delete;
  Syncing& operator=(const Syncing&) = delete;
  ~Syncing() {
    if (lazy_ != nullptr) lazy_->tryExec("PRAGMA synchronous = FULL");
  }

 private:
  SQLite::Database* lazy_;
};

/// SQLite's own wait for a lock sleeps and tries again, which among hundreds leaves some waiting for seconds,
/// so those of one process queue here. If another program keeps the store locked, each gives up in its own
/// time, not one after another.
std::unique_lock<std::timed_mutex> queue_to_write() {
  static std::timed_mutex writing;
  return {writing, std::chrono::system_clock::now() + longest_queueing};
}

void bind_value(SQLite::Statement& statement, size_t number, const SqlValue& value) {
  const int place = statement.getIndex(fmt::format("${}", number).c_str());
  std::visit(Cases{[](std::monostate /*null*/) {},
                   [&](const Blob& blob) {
                     statement.bindNoCopy(place, blob.bytes.data(), static_cast<int>(blob.bytes.size()));
                   },
                   [&](const auto& plain) { statement.bind(place, plain); }},
             value);
}

SqlValue value_in(const SQLite::Column& column) {
  if (column.isInteger()) return column.getInt64();
  if (column.isFloat()) return column.getDouble();
  if (column.isBlob()) return Blob{column.getString()};
  return column.isNull() ? SqlValue{} : column.getString();
}

}  // namespace

Disk disk_of(const std::filesystem::path& folder) {
  struct statfs mounted {};
  const bool is_remote = statfs(folder.c_str(), &mounted) == 0 &&
                         std::ranges::count(network_file_systems, static_cast<unsigned>(mounted.f_type)) > 0;
  return is_remote ? Disk::Network : Disk::Local;
}

Problem damaged_store(const std::string& file, const std::string& sign) {
  return {file, fmt::format("the store is damaged ({})", sign),
          "restore it from a backup, or move pacer.db* aside and import the logs again; "
          "'sqlite3 pacer.db .recover' prints what can be saved"};
}

SqliteDatabase::SqliteDatabase(std::filesystem::path file, Disk disk)
    : file_(std::move(file)), unwritable_(write_protection_of(file_)) {
  try {
    if (!unwritable_) open_to_write(disk);
    if (unwritable_) open_to_read();
  } catch (const SQLite::Exception& error) {
    throw ServiceError(problem_of(error));
  }
}

void SqliteDatabase::open_to_write(Disk disk) try {
  connection_ = std::make_unique<SQLite::Database>(
      file_.string(), SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE, busy_timeout_ms);
  connection_->exec(disk == Disk::Local ? "PRAGMA journal_mode = WAL" : "PRAGMA journal_mode = DELETE");
  connection_->exec("PRAGMA foreign_keys = ON");
  migrate();
  writes_ahead_ = disk == Disk::Local;
} catch (const SQLite::Exception& error) {
  if (!lacks_room(error, file_)) throw;
  unwritable_ = full_store(file_);
}

/// Even a reader makes the log and its index, unless it is told that they are there or not needed.
void SqliteDatabase::open_to_read() {
  connection_.reset();
  std::error_code absent;
  const bool has_log = std::filesystem::file_size(file_.string() + "-wal", absent) > 0 && !absent;
  connection_ = std::make_unique<SQLite::Database>(uri_of(file_, has_log ? "readonly_shm=1" : "immutable=1"),
                                                   SQLite::OPEN_READONLY | SQLite::OPEN_URI, busy_timeout_ms);
  if (format() == 0) return migrate();  // There is nothing to read, and this says why.
  script("PRAGMA temp_store = MEMORY");
  script(disguise_of(format()));
}

Problem SqliteDatabase::problem_of(const SQLite::Exception& error) const {
  const int code = error.getErrorCode();
  if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB) return damaged_store(file_, error.what());
  // An older format is read through views, and writing to one is a plain error.
  if (unwritable_ && (code == SQLITE_READONLY || code == SQLITE_CANTOPEN || code == SQLITE_ERROR))
    return *unwritable_;
  if (lacks_room(error, file_)) return full_store(file_);
  if (code == SQLITE_READONLY) return read_only_store(file_, error.what());
  if (code == SQLITE_BUSY)
    return {file_, "another program keeps the store locked", "let it finish, or end it, and try again"};
  if (code == SQLITE_CANTOPEN)
    return {file_, error.what(), "check its permissions, or set PACER_HOME to another folder"};
  return {file_, error.what(), "check the disk and your quota on it, or set PACER_HOME to another folder"};
}

int SqliteDatabase::format() {
  const int version = std::max(0, connection_->execAndGet("PRAGMA user_version").getInt());
  if (version > current_format())
    throw ServiceError(newer_store(file_, version, "set PACER_HOME to another folder"));
  return version;
}

void SqliteDatabase::migrate() {
  for (int from = format(); from < current_format(); ++from) {
    SQLite::Transaction transaction{*connection_, SQLite::TransactionBehavior::IMMEDIATE};
    script(migration_from(from, Dialect::Sqlite));
    script(fmt::format("PRAGMA user_version = {}", from + 1));
    transaction.commit();
  }
}

std::vector<SqlRow> SqliteDatabase::run(const std::string& statement, const std::vector<SqlValue>& values) {
  SQLite::Statement prepared{*connection_, statement};
  for (size_t index = 0; index < values.size(); ++index) bind_value(prepared, index + 1, values[index]);
  std::vector<SqlRow> found;
  while (prepared.executeStep()) {
    std::vector<SqlValue>& columns = found.emplace_back().values;
    columns.reserve(prepared.getColumnCount());
    for (int column = 0; column < prepared.getColumnCount(); ++column)
      columns.push_back(value_in(prepared.getColumn(column)));
  }
  return found;
}

void SqliteDatabase::read(const Action& action) try {
  action(*this);
} catch (const SQLite::Exception& error) {
  throw ServiceError(problem_of(error));
}

void SqliteDatabase::write(Durability durability, const Action& action) try {
  const std::unique_lock<std::timed_mutex> queue = queue_to_write();
  const Syncing syncing{*connection_, durability == Durability::Lazy && writes_ahead_};
  SQLite::Transaction transaction{*connection_, SQLite::TransactionBehavior::IMMEDIATE};
  action(*this);
  transaction.commit();
} catch (const SQLite::Exception& error) {
  throw ServiceError(problem_of(error));
}

void SqliteDatabase::check() {
  const std::string verdict = text("PRAGMA integrity_check(1)").value_or("");
  if (verdict != "ok") throw ServiceError(damaged_store(file_, verdict.substr(verdict.rfind('\n') + 1)));
  if (unwritable_) throw ServiceError(*unwritable_);
}

}  // namespace pacer
