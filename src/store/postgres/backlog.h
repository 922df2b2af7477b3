#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <thread>

namespace pacer {

/// Writes that wait for the database, and the thread that makes them, in order. Any thread may call.
class Backlog {
 public:
  /// Throws StoreAway if it is to be tried again.
  using Write = std::function<void()>;

  Backlog();

  /// False if there is no room.
  [[nodiscard]] bool add(const std::string& run, Write write);
  [[nodiscard]] bool has_any_of(const std::string& run) const;
  [[nodiscard]] size_t size() const;

 private:
  void work(const std::stop_token& stop);

  mutable std::mutex mutex_;
  std::condition_variable_any added_;
  std::deque<std::pair<std::string, Write>> writes_;
  std::map<std::string, int> counts_;  ///< By run.
  std::jthread thread_;
};

}  // namespace pacer
