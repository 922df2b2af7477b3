#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "advise/services.h"

namespace pacer {

struct ServerState {
  Seconds decision_delay{};
  size_t heavy_requests = 0;
  std::map<std::string, bool> failing_imports;
};

/// In Prometheus's text format: the server, and unless the store is away, its jobs and each run that has not
/// ended.
[[nodiscard]] std::string metrics_text(Services& services,
                                       const std::function<std::vector<JobSummary>()>& read_jobs,
                                       const ServerState& server);

}  // namespace pacer
