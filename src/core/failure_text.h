#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/environment.h"

// What engines and jobs print when they fail.

namespace pacer {

/// Stored by number.
enum class MemoryFault {
  None,
  Heap,
  Container,  ///< The cluster killed it for what it used beside its heap.
};

[[nodiscard]] MemoryFault memory_fault_in(std::string_view text);

/// The values of variables and of options whose names speak of a secret.
[[nodiscard]] std::vector<std::string> secrets_in(const Environment& environment,
                                                  const std::vector<std::string>& command);

/// `text` without those secrets, without all else that is named or shaped like one, and with long lines cut.
[[nodiscard]] std::string masked(std::string_view text, const std::vector<std::string>& secrets = {});

/// The line of a job's output that best says why it failed; empty if none does.
[[nodiscard]] std::string error_line_in(std::string_view output);

}  // namespace pacer
