#pragma once

#include <string>
#include <vector>

#include "plan/plan.h"

namespace pacer {

struct TypeFilter {
  std::vector<std::string> families;
  std::string architecture;
};

/// The listed types that pass the filter, that the jobs' platform offers and that hold their executors.
/// Burstable types, whose speed lasts only while they have credit, are left out unless a job has run on them
/// or their family is named.
[[nodiscard]] std::vector<InstanceType> suitable_types(const Catalog& catalog,
                                                       const std::vector<PlannedJob>& jobs,
                                                       const TypeFilter& filter);

/// Where the job is to run.
[[nodiscard]] Platform platform_of(const PlannedJob& job);

/// Why the job's executors cannot start on that type; empty if they can, or if there is no telling.
[[nodiscard]] std::string why_unfit(const InstanceType& type, const PlannedJob& job);

/// Whether the job is not known to run on that type's architecture. A log that names none is taken for
/// x86_64.
[[nodiscard]] bool is_foreign(const InstanceType& type, const Experience& experience);

}  // namespace pacer
