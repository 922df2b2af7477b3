#pragma once

#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "advise/services.h"

namespace pacer {

/// The end of what a job has printed. Any thread may call.
class OutputTail {
 public:
  /// Spark logs much as it shuts down, after the error.
  static constexpr size_t size = 64 << 10;

  void add(std::string_view text);
  [[nodiscard]] std::string text() const;

 private:
  mutable std::mutex mutex_;
  std::string text_;
};

/// Its last few lines, without stack frames and Spark's INFO lines.
[[nodiscard]] std::string last_words_of(std::string_view output);

/// As the job and pacer gave it, secrets and all.
struct RawEnding {
  std::string error;
  std::optional<int> exit_status;
  std::string output;
  std::vector<std::string> command;
};

/// Stores how a run ended, if it was late, failed or did not finish, and returns the first line of why; else
/// nothing. The run has its verdict, so it never throws.
std::string keep_ending(const RunRecord& record, const RawEnding& raw, Services& services);

}  // namespace pacer
