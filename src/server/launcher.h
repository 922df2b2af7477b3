#pragma once

#include <optional>
#include <string>

#include "config/commands.h"

namespace pacer {

/// As `pacer run --dry-run` would plan the job's registered command with these options; nothing if it has
/// none.
[[nodiscard]] std::optional<RunPlan> rehearse_registered(const std::string& job, const Settings& options,
                                                         const Ceiling& ceiling, Services& services);

/// The caller may not have that.
class Forbidden : public InputError {
 public:
  using InputError::InputError;
};

/// The options with which the job may be started under that ceiling. Throws InputError if it may not.
[[nodiscard]] Settings vet_registered(const std::string& job, Settings options, const Ceiling& ceiling,
                                      Services& services);

/// Starts a pacer of its own for the job, which outlives this one, and returns the run's id. What that pacer
/// prints goes to output/RUN.log in the store's folder.
[[nodiscard]] std::string start_registered(const std::string& job, const Settings& options,
                                           const ServeRequest& serve, Services& services);

/// Likewise, for a run whose pacer has died. It does not wait.
void start_resuming(const std::string& run_id, const ServeRequest& serve, const Services& services);

}  // namespace pacer
