#pragma once

#include <functional>
#include <mutex>

#include "store/store.h"

namespace pacer {

/// A shared store as the user named it. The URL may hold a password.
struct StoreUrl {
  std::string text;  ///< Empty for none.
  std::string where;
};

/// Where a process keeps its store, and what the Stores of its threads share. Any thread may call.
class StorePlace {
 public:
  /// `folder` has the SQLite file if there is no URL, and in any case what belongs to this computer alone.
  StorePlace(std::filesystem::path folder, StoreUrl url) : folder_(std::move(folder)), url_(std::move(url)) {}

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
  [[nodiscard]] const StoreUrl& url() const { return url_; }
  [[nodiscard]] bool is_shared() const { return !url_.text.empty(); }
  /// With no password.
  [[nodiscard]] std::string name() const;

  /// Throws InputError for a malformed URL.
  [[nodiscard]] std::unique_ptr<Store> open(Seconds patience);
  /// What the user should know of it; empty if there is nothing, and after the first call.
  [[nodiscard]] std::string take_warning();

  /// For a database that is away.
  [[nodiscard]] size_t writes_waiting();
  /// From now on, nobody waits for a database that is away.
  void stop_waiting();

 private:
  const std::filesystem::path folder_;
  const StoreUrl url_;
  std::mutex mutex_;
  std::shared_ptr<Postgres> postgres_;
  bool has_warned_ = false;
};

}  // namespace pacer
