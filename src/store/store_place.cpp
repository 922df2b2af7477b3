#include "store/store_place.h"

#include <utility>

#include "store/postgres/postgres.h"
#include "store/sqlite_database.h"

namespace pacer {

std::string StorePlace::name() const {
  return is_shared() ? parse_postgres_url(url_.text, url_.where).shown : folder_.string();
}

std::unique_ptr<Store> StorePlace::open(Seconds patience) {
  if (!is_shared()) return std::make_unique<Store>(folder_);
  const std::scoped_lock lock{mutex_};
  if (!postgres_) {
    postgres_ = std::make_shared<Postgres>(parse_postgres_url(url_.text, url_.where));
    make_private_folder(folder_);
  }
  return std::make_unique<Store>(postgres_, patience);
}

std::string StorePlace::take_warning() {
  const std::scoped_lock lock{mutex_};
  if (std::exchange(has_warned_, true) || is_shared() || disk_of(folder_) == Disk::Local) return "";
  return folder_.string() +
         " is on a network file system, where the store is slow and relies on that system's locks. To share "
         "it, use PostgreSQL: 'pacer migrate --to URL', then set PACER_STORE";
}

size_t StorePlace::writes_waiting() {
  const std::scoped_lock lock{mutex_};
  return postgres_ ? postgres_->writes_waiting() : 0;
}

void StorePlace::stop_waiting() {
  const std::scoped_lock lock{mutex_};
  if (postgres_) postgres_->pool().stop_waiting();
}

}  // namespace pacer
