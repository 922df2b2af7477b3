#pragma once

#include "run/runs.h"

namespace pacer {

/// Whether tonight is all right.
struct Overview {
  std::vector<RunSummary> live;      ///< Also the crashed ones. The gravest first.
  std::vector<RunSummary> troubled;  ///< In the last day, newest first.
  bool has_more_troubled = false;
};

[[nodiscard]] Overview overview_of(Services& services);

}  // namespace pacer
