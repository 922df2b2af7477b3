#pragma once

#include <filesystem>
#include <string>

namespace pacer {

/// Held by the pacer that steers a run. The kernel lets go of it when that pacer dies, however it dies,
/// so a run whose lock can be taken is dead.
class RunLock {
 public:
  RunLock(const std::filesystem::path& home, const std::string& run);
  RunLock(const RunLock&) = delete;
  RunLock& operator=(const RunLock&) = delete;
  ~RunLock();

  /// Only looks, so that two who look at once do not take each other for the run's pacer.
  [[nodiscard]] static bool is_free(const std::filesystem::path& home, const std::string& run);

  /// The run was started from this folder, and has not ended in good order.
  [[nodiscard]] static bool was_left(const std::filesystem::path& home, const std::string& run);

  /// So that `was_left` still holds afterwards.
  void leave_file(bool leaves = true) { leaves_file_ = leaves; }

  [[nodiscard]] bool held() const { return held_; }

  /// A word that outlasts the holder. Empty if there is none.
  [[nodiscard]] static std::string note_in(const std::filesystem::path& home, const std::string& run);
  void leave_note(const std::string& note);

 private:
  std::filesystem::path path_;
  int descriptor_ = -1;
  bool held_ = false;
  bool leaves_file_ = false;
};

}  // namespace pacer
