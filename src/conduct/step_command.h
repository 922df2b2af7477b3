#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "attach/wrapped_run.h"

namespace pacer::pipeline {

/// A step's command, beside others. It writes to files that pacer passes on, and leaves its exit status in
/// another, so it can outlive pacer and still be known to have ended.
class StepCommand : public Command {
 public:
  /// `status_file` must not exist. Throws ServiceError.
  StepCommand(const std::vector<std::string>& words, const Environment& environment,
              const std::filesystem::path& status_file, Operator user);
  StepCommand(const StepCommand&) = delete;
  StepCommand& operator=(const StepCommand&) = delete;
  ~StepCommand() override;

  /// It also passes on new output, and tells the command to end if the user wants to stop.
  [[nodiscard]] std::optional<int> exit_status() override;
  [[nodiscard]] bool was_told_to_end() const override { return was_told_to_end_; }
  void tell_to_end() override;
  [[nodiscard]] std::string last_output() override;

 private:
  struct Spool {
    int descriptor = -1;
    off_t passed_on = 0;
    OutputTail tail;
  };

  void pass_on(Spool& spool, bool to_the_end);

  Operator user_;
  Spool output_;
  Spool errors_;
  pid_t process_ = 0;
  std::optional<int> exit_status_;
  bool was_told_to_end_ = false;
};

[[nodiscard]] std::filesystem::path status_file_of(const std::filesystem::path& home, const std::string& run);

/// Of a command that an earlier pacer started.
struct LeftCommand {
  bool still_runs = false;
  std::optional<int> exit_status;  ///< Nothing if it was killed.
};

[[nodiscard]] LeftCommand look_at(const std::filesystem::path& status_file);

}  // namespace pacer::pipeline
