#pragma once

#include <string>
#include <vector>

#include "plan/plan.h"

namespace pacer {

/// Words that start a planned cluster. Each list is empty where it does not apply, or would not schedule.
struct SettingsToPaste {
  std::vector<std::string> spark_flags;
  std::vector<std::string> emr_groups;
};

/// `jobs` are those that run on the cluster.
[[nodiscard]] SettingsToPaste settings_for(const FixedCluster& cluster, const std::vector<PlannedJob>& jobs,
                                           const Bill& bill);

/// The flags of spark-submit for that many executors with the log's own memory.
[[nodiscard]] std::vector<std::string> spark_flags_for(const Trace& log, int executors, int cores,
                                                       Platform platform);

}  // namespace pacer
