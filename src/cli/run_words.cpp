#include "cli/run_words.h"

#include <fmt/core.h>

#include "core/text.h"

namespace pacer {
namespace {

std::string ending_in_words(const JobReport& job) {
  const std::string took = format_duration(job.ended);
  const std::string deadline = format_duration(job.deadline);
  if (job.outcome != Outcome::Succeeded) return fmt::format("stopped after {}: {}", took, job.failure);
  if (job.on_time()) return fmt::format("finished on time: {} of {}", took, deadline);
  const std::string lateness = format_duration(job.ended - job.deadline);
  if (job.deadline < Seconds{})
    return fmt::format("finished {} late: it started after its deadline, and took {}", lateness, took);
  return fmt::format("finished {} late: {} of {}", lateness, took, deadline);
}

}  // namespace

std::vector<std::string> verdict_lines(const JobReport& job) {
  if (job.ended == Seconds{} && job.failure.empty()) return {fmt::format("'{}' was not started.", job.name)};
  if (job.ended == Seconds{}) return {fmt::format("'{}' failed: {}.", job.name, job.failure)};
  std::vector<std::string> lines = {fmt::format("'{}' {}.", job.name, ending_in_words(job))};
  if (!job.flaw.empty()) lines.push_back(fmt::format("  The run is not learned from: {}.", job.flaw));
  return lines;
}

std::string sizes_in_words(const std::vector<SizeChange>& decisions) {
  std::vector<std::string> sizes;
  sizes.reserve(decisions.size());
  for (const SizeChange& decision : decisions) sizes.push_back(std::to_string(decision.nodes));
  return join(sizes, " > ");
}

std::vector<std::string> estimate_lines(const ClusterReport& cluster, const std::string& node) {
  const auto fixed_in_words = [&](const FixedEstimate& fixed) {
    return fmt::format("{} would have taken {} and cost {}", counted(fixed.nodes, node),
                       format_duration(fixed.time), format_cost(fixed.cost, cluster.type.cost_unit));
  };
  const std::optional<FixedEstimate>& cheapest = cluster.cheapest_fixed;
  const std::optional<FixedEstimate>& largest = cluster.largest_fixed;
  std::vector<std::string> lines;
  if (cheapest) {
    lines.push_back(
        fmt::format("  Estimate: the cheapest fixed cluster on time, known only in hindsight, of {}.",
                    fixed_in_words(*cheapest)));
  }
  if (largest && (!cheapest || cheapest->nodes != largest->nodes))
    lines.push_back(fmt::format("  Estimate: a fixed cluster of {}.", fixed_in_words(*largest)));
  return lines;
}

}  // namespace pacer
