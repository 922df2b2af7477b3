#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "savings/subject.h"

namespace pacer::savings {

inline const std::string heap_key = "spark.executor.memory";
inline const std::string shuffle_partitions = "spark.sql.shuffle.partitions";
inline const std::string default_parallelism = "spark.default.parallelism";

/// A finding, and what mending it does to the job.
struct Remedy {
  Finding finding;  ///< Without settings, it takes a change of code, and is never advised.
  std::function<void(Proposal&)> apply;
  bool is_needed = false;  ///< Whatever it costs.
  std::string type;        ///< The nodes that it moves the job to, if any.
  std::string action;      ///< The end of its text, where that may be left unsaid.
  bool enlarges_heap = false;
};

using Remedies = std::vector<const Remedy*>;

[[nodiscard]] Proposal proposal_of(const Subject& subject, const Remedies& remedies);

/// For skew, and for stages with too few or too many tasks.
[[nodiscard]] std::vector<Remedy> partition_remedies(const Subject& subject);

/// For out-of-memory losses, a cache that does not fit, spill and garbage collection.
[[nodiscard]] std::vector<Remedy> memory_remedies(const Subject& subject);

/// Less memory, on that many executors; or what to record, if the logs cannot tell.
[[nodiscard]] std::optional<Remedy> memory_to_spare(const Subject& subject, int executors);

/// A finding about those stages of the workload, which names the first. Its text starts with their place.
[[nodiscard]] Finding finding_in(const Subject& subject, const std::vector<int>& stages, std::string kind,
                                 const std::string& text);

/// The stages for which `measure` is above zero, the largest first.
[[nodiscard]] std::vector<int> stages_by(const Subject& subject,
                                         const std::function<double(const StageWork&)>& measure);

/// The setting that gave the stage its number of tasks; empty if its files or its code did.
[[nodiscard]] std::string key_that_divides(const Subject& subject, const StageWork& work);

/// Whatever the cluster's size.
void fix_count(StageWork& stage, int count);

/// "its one run", or "its last 3 runs".
[[nodiscard]] std::string its_runs(int count);
[[nodiscard]] std::string in_percent(double share);

}  // namespace pacer::savings
