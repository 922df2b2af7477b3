#pragma once

#include <filesystem>
#include <vector>

#include "advise/plan.h"
#include "config/form.h"

namespace pacer {

/// The `[[jobs]]` of a workload file. Their deadlines are added to `deadlines`.
[[nodiscard]] std::vector<WorkloadJob> read_workload(const std::filesystem::path& file, Deadlines& deadlines);

[[nodiscard]] std::vector<OptionKind> workload_keys();

}  // namespace pacer
