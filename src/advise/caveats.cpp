#include "advise/caveats.h"

#include <fmt/core.h>

#include <algorithm>

namespace pacer {
namespace {

/// Inputs further than this from every past one are more often a slip than a fact.
constexpr double absurd_input_ratio = 20;

std::string caveat_of_type(const Experience& experience, const InstanceType& type) {
  if (experience.has_run_on(type.name)) return "";
  if (experience.latest().type.vcpus > 0) {
    return fmt::format("'{}' never ran on {}: it is judged by its vCPUs and memory, with a wider bound",
                       experience.job(), type.name);
  }
  return fmt::format(
      "the history of '{}' names no listed type, so a vCPU of {} is taken for one of its cores, with a wider "
      "bound",
      experience.job(), type.name);
}

std::string caveat_of_input(const Experience& experience, const Setup& setup) {
  if (!setup.input_mb) return "";
  std::vector<double> known_mb;
  for (const Configuration& configuration : experience.configurations()) {
    if (configuration.setup.input_mb) known_mb.push_back(*configuration.setup.input_mb);
  }
  if (known_mb.empty()) {
    return fmt::format(
        "no past run of '{}' has a known input size, so the time is not scaled to this one; say how it "
        "compares, "
        "as in --input 2x, or give a past run's with 'pacer import --input'",
        experience.job());
  }
  const auto [least_mb, most_mb] = std::ranges::minmax(known_mb);
  const bool is_huge = *setup.input_mb > absurd_input_ratio * most_mb;
  if (!is_huge && *setup.input_mb * absurd_input_ratio >= least_mb) return "";
  return fmt::format(
      "an input of {} is far from those of '{}', the {} of which was {}. If the two measure different "
      "things, "
      "say how it compares, as in --input 2x, or correct the history with 'pacer import --input'",
      format_size(*setup.input_mb), experience.job(), is_huge ? "largest" : "smallest",
      format_size(is_huge ? most_mb : least_mb));
}

std::string caveat_of_parallelism(const Workload& workload, const Setup& setup) {
  if (setup.slots == workload.shape.slots ||
      std::ranges::count(workload.stages, Partitioning::FollowsCluster, &StageWork::partitioning) == 0)
    return "";
  return "spark.default.parallelism matched the recorded cluster; this assumes that you set it to match the "
         "new one";
}

std::string caveat_of_cache(const Rehearsal& rehearsal) {
  const Workload& workload = rehearsal.workload;
  const double storage_mb = rehearsal.capacity.slots * rehearsal.capacity.storage_mb_per_slot;
  if (storage_mb >= workload.shape.slots * workload.shape.storage_mb_per_slot) return "";
  for (const StageWork& stage : workload.stages) {
    if (stage.stretch.miss <= 0 || stage.stretch.miss_rate(storage_mb) == 0) continue;
    return "the job caches more than a smaller cluster holds. One log cannot tell what the misses cost, so "
           "the "
           "bound is wider there";
  }
  return "";
}

}  // namespace

std::vector<std::string> caveats(const Predictor& predictor, const Setup& setup) {
  const Experience& experience = predictor.experience();
  std::vector<std::string> notes = {caveat_of_type(experience, setup.type),
                                    caveat_of_input(experience, setup)};
  if (const std::optional<Rehearsal> rehearsal = predictor.rehearsal(setup)) {
    if (predictor.follows_cluster()) notes.push_back(caveat_of_parallelism(rehearsal->workload, setup));
    if (experience.configurations().size() == 1) notes.push_back(caveat_of_cache(*rehearsal));
  }
  std::erase(notes, "");
  return notes;
}

}  // namespace pacer
