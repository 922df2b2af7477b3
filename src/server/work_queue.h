#pragma once

#include <condition_variable>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <vector>

#include "core/errors.h"

namespace pacer {

/// There is no room, or the server is stopping.
class Overloaded : public ServiceError {
 public:
  using ServiceError::ServiceError;
};

/// Where the requests that compute for long take turns, so that the others always find a core. Any thread may
/// call.
class WorkQueue {
 public:
  static constexpr int at_once = 2;
  static constexpr size_t most_waiting = 64;
  static constexpr size_t most_of_a_caller = 32;

  WorkQueue();
  ~WorkQueue();

  /// Does the work on this thread when its turn comes. Throws Overloaded, and Abandoned as soon as
  /// `has_gone`.
  void run(const std::string& caller, const std::function<bool()>& has_gone,
           const std::function<void()>& work);

  /// Those that wait, and those at work.
  [[nodiscard]] size_t size() const;

 private:
  class Bench;

  [[nodiscard]] std::unique_ptr<Bench> await_a_bench(const std::string& caller,
                                                     const std::function<bool()>& has_gone);

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::list<std::string> waiting_;  ///< Their callers.
  std::vector<std::unique_ptr<Bench>> free_;
};

}  // namespace pacer
