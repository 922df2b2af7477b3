#pragma once

#include <set>
#include <string>

namespace pacer {

/// The files of a place that is imported again and again. A log only grows, so one is known by its name and
/// size.
class SeenFiles {
 public:
  /// From an earlier `text`, or from none.
  explicit SeenFiles(const std::string& text);

  /// From the next time on, it is seen. A log that is still being written is never new.
  [[nodiscard]] bool is_new(const std::string& name, size_t bytes);
  /// It could not be fetched.
  void forget(const std::string& name, size_t bytes);

  /// Of those that were there this time.
  [[nodiscard]] std::string text() const;

 private:
  std::set<std::string> before_;
  std::set<std::string> now_;
};

}  // namespace pacer
