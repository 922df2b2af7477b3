#pragma once

#include <sys/types.h>

#include <map>
#include <string>
#include <vector>

#include "attach/wrapped_run.h"
#include "cli/output_tap.h"

namespace pacer {

/// The user's command, run as a shell would: with pacer's own streams, terminal and process group. Signals
/// that are sent to pacer go on to it. There is one at a time, and it outlives a pacer that is killed.
class WrappedCommand : public Command {
 public:
  enum class Stdout { Shared, ToStderr };

  /// `environment` is all that it gets. Throws InputError if there is no such program.
  WrappedCommand(const std::vector<std::string>& words, const Environment& environment, Stdout output);
  ~WrappedCommand() override;

  [[nodiscard]] std::optional<int> exit_status() override;
  [[nodiscard]] bool was_told_to_end() const override;
  void tell_to_end() override;
  [[nodiscard]] std::string last_output() override;

  [[nodiscard]] int wait();

 private:
  [[nodiscard]] std::optional<int> reap(int options);

  OutputTap errors_;
  std::optional<OutputTap> output_;  ///< Nothing if it goes where the errors do.
  pid_t process_;
  std::optional<int> exit_status_;
};

/// Throws InputError if there is no such program.
[[nodiscard]] std::filesystem::path program_of(const std::vector<std::string>& words,
                                               const Environment& environment);

}  // namespace pacer
