#include "store/store.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "store/postgres/postgres.h"
#include "store/sqlite_database.h"

namespace pacer {
namespace {

constexpr const char* file_name = "pacer.db";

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

void make_private_folder(const std::filesystem::path& folder) {
  std::error_code reported_on_use;
  if (std::filesystem::create_directories(folder, reported_on_use)) chmod(folder.c_str(), S_IRWXU);
}

Store::Store(const std::filesystem::path& folder) {
  make_private_folder(folder);
  const FolderLock lock{folder};
  database_ = std::make_unique<SqliteDatabase>(folder / file_name, disk_of(folder));
  id_ = database_->text("SELECT id FROM store").value_or("");
}

Store::Store(std::shared_ptr<Postgres> postgres, Seconds patience)
    : postgres_(std::move(postgres)),
      database_(database_in(postgres_, patience)),
      id_(postgres_->store_id()) {}

Store::~Store() = default;

bool Store::exists_in(const std::filesystem::path& folder) {
  std::error_code unreadable;
  return std::filesystem::exists(folder / file_name, unreadable);
}

Leases* Store::leases() const { return postgres_ ? &postgres_->leases() : nullptr; }

std::optional<Problem> Store::absence() const {
  return postgres_ ? postgres_->pool().absence() : std::nullopt;
}

void Store::check() const { database_->check(); }

}  // namespace pacer
