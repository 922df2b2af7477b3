#pragma once

#include <sys/types.h>

#include <string>

namespace pacer {

/// Passes all that is written to it on to one of pacer's descriptors, and remembers the end. It is a process
/// of its own, so that a command which outlives pacer can still write.
class OutputRelay {
 public:
  /// Throws ServiceError.
  explicit OutputRelay(int destination);
  OutputRelay(const OutputRelay&) = delete;
  OutputRelay& operator=(const OutputRelay&) = delete;
  ~OutputRelay();

  /// For a child to write to. It is closed on exec.
  [[nodiscard]] int inlet() const { return inlet_; }

  /// Waits until all that has been written is passed on.
  void drain();
  [[nodiscard]] std::string tail() const;

 private:
  struct Shared;

  [[noreturn]] static void relay(int outlet, int destination, Shared& shared);

  Shared* shared_;
  int inlet_ = -1;
  pid_t process_ = 0;
};

}  // namespace pacer
