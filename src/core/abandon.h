#pragma once

#include <functional>

// Long computing for a client that may go away. Nothing happens on a thread that has no WantedWhile.

namespace pacer {

/// It is no std::exception, so that nothing takes it for a failure and keeps that as a result.
struct Abandoned {};

/// For long loops: throws Abandoned if this thread's result is wanted no more.
void stop_if_abandoned();

/// While it lasts, this thread's result is wanted only while the function says so.
class WantedWhile {
 public:
  /// The function must outlive this. It is asked a few times a second at most.
  explicit WantedWhile(const std::function<bool()>& is_wanted);
  WantedWhile(const WantedWhile&) = delete;
  WantedWhile& operator=(const WantedWhile&) = delete;
  ~WantedWhile();

 private:
  const std::function<bool()>* outer_;
};

}  // namespace pacer
