#pragma once

#include <optional>
#include <string>

#include "core/memory_advice.h"
#include "core/trace.h"
#include "store/store.h"

namespace pacer {

/// Why a run failed, as far as its log and its output tell.
struct Diagnosis {
  std::string error;
  std::optional<int> exit_status;
  std::string output;
  std::optional<int> stage;  ///< The one that did not end.
  std::optional<MemoryToTry> memory;
  std::string summary;  ///< One line.
};

/// `trace` may be null, and `ending` empty.
[[nodiscard]] Diagnosis diagnose(const Trace* trace, const RunEnding& ending);

}  // namespace pacer
