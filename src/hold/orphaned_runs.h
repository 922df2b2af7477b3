#pragma once

#include <string>

#include "advise/services.h"

namespace pacer {

/// Stores as interrupted the runs of jobs that a hook on that target was steering when it died.
void close_orphaned_runs(const std::string& target, Services& services);

}  // namespace pacer
