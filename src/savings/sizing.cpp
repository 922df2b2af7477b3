#include "savings/sizing.h"

#include <fmt/core.h>

#include "core/statistics.h"
#include "core/text.h"
#include "plan/search.h"

namespace pacer::savings {
namespace {

constexpr int most_growth_in_size = 8;
constexpr int sizes_sampled = 20;
constexpr int refinements = 2;
constexpr double fullest_cache = 0.7;
/// Of sizes that cost the same within this, the one nearest to today's is the safest.
constexpr double same_cost_within = 0.02;

/// Slots that share a GPU may be idle while the GPU is not.
bool can_be_resized(const Subject& subject) {
  const Trace& log = subject.log;
  const bool has_gpus = log.origin.uses_gpus || subject.as_it_is.executor.gpus > 0;
  return log.origin.platform != Platform::Local && !subject.typical.is_steered && log.other_shapes.empty() &&
         !has_gpus;
}

/// A log shows a cache's size only roughly, and one that overflows can cost many times the saving.
int fewest_for_the_cache(const Subject& subject, const Proposal& proposal) {
  double cached_mb = 0;
  for (const StageWork& stage : proposal.workload.stages)
    cached_mb = std::max(cached_mb, stage.stretch.cached_mb);
  const double each_mb = proposal.workload.shape.storage_mb_per_slot * subject.shape.slots_per_executor;
  const double needed =
      std::ceil(subject.heaviest_input() * cached_mb / fullest_cache / std::max(1.0, each_mb));
  return static_cast<int>(std::clamp<double>(needed, 1, subject.shape.executors));
}

const Prospect& best_among(const std::map<int, Prospect>& tried, const Prospect& unmoved) {
  const Prospect* best = &unmoved;
  for (const auto& [size, other] : tried) {
    const bool qualifies = other.is_in_time && is_better(other, unmoved);
    if (qualifies && (best == &unmoved || other.weight < best->weight)) best = &other;
  }
  const Prospect* cheapest = best;
  for (const auto& [size, other] : tried) {
    const bool is_nearer = std::abs(size - unmoved.executors) < std::abs(best->executors - unmoved.executors);
    if (is_nearer && other.is_in_time && other.weight <= (1 + same_cost_within) * cheapest->weight &&
        is_better(other, unmoved))
      best = &other;
  }
  return *best;
}

SparkSettings settings_for_size(const Subject& subject, const Proposal& proposal, int executors) {
  const Trace& log = subject.log;
  const Shape& shape = subject.shape;
  SparkSettings settings;
  const auto follows = [](const StageWork& stage) {
    return stage.partitioning == Partitioning::FollowsCluster;
  };
  if (std::ranges::any_of(proposal.workload.stages, follows)) {
    const double parallelism =
        log.number_setting("spark.default.parallelism").value_or(0) * executors / shape.executors;
    settings["spark.default.parallelism"] = std::to_string(std::max(1L, std::lround(parallelism)));
  }
  if (log.origin.platform == Platform::Databricks) return settings;

  const std::string count = std::to_string(executors);
  if (subject.is_elastic()) {
    settings["spark.dynamicAllocation.maxExecutors"] = count;
    // Spark refuses to start with any of these above the maximum.
    for (const char* key : {"spark.dynamicAllocation.minExecutors",
                            "spark.dynamicAllocation.initialExecutors", "spark.executor.instances"}) {
      if (log.number_setting(key).value_or(0) > executors || subject.typical.digest.lacks_newer_settings)
        settings[key] =
            std::string_view{key}.ends_with("minExecutors") && !log.settings.contains(key) ? "0" : count;
    }
  } else if (log.origin.platform == Platform::Standalone) {
    const int cores = subject.as_it_is.executor.cores;
    settings["spark.cores.max"] = std::to_string(1L * executors * cores);
    // Else the master would spread those cores over all workers.
    if (!log.settings.contains("spark.executor.cores"))
      settings["spark.executor.cores"] = std::to_string(cores);
  } else {
    settings["spark.executor.instances"] = count;
  }
  return settings;
}

double busy_share_of(const Trace& log) {
  double busy_s = 0;
  double held_slot_s = 0;
  for (const Stage& stage : log.stages) busy_s += stage.slots_per_task * task_time_s(stage);
  for (const Executor& executor : log.executors) held_slot_s += executor.slots * held_s(executor, log);
  return std::min(1.0, busy_s / std::max(1e-9, held_slot_s));
}

std::string evidence_for_size(const Subject& subject, const Prospect& sized) {
  const Prospect& now = subject.now();
  const std::string executors = counted(now.executors, "executor");
  if (sized.executors > now.executors) {
    if (!now.is_in_time)
      return fmt::format("On {} it may take {}, which is past its deadline.", executors,
                         format_duration(Seconds{now.upper_s}));
    if (sized.amount.core_hours < now.amount.core_hours)
      return fmt::format("On {} it works less efficiently, as when its cache does not fit.", executors);
    return fmt::format("It has work for more than its {}, and its driver is paid for as long as it runs.",
                       executors);
  }
  const auto had_that_size = [&](const PastRun& run) {
    return run.slots == sized.executors * subject.shape.slots_per_executor;
  };
  if (std::ranges::any_of(subject.predictor.experience().runs(), had_that_size))
    return fmt::format("Its runs on fewer than {} cost less.", executors);
  return fmt::format("The slots of its {} were busy for {} of the time that they were held.", executors,
                     in_percent(busy_share_of(subject.log)));
}

}  // namespace

bool is_better(const Prospect& changed, const Prospect& before) {
  if (changed.is_in_time != before.is_in_time) return changed.is_in_time;
  if (!changed.is_in_time) return changed.upper_s < (1 - least_saving) * before.upper_s;
  return changed.weight < (1 - least_saving) * before.weight && changed.upper_weight < before.upper_weight;
}

Prospect best_size_for(const Subject& subject, const Proposal& proposal) {
  const Prospect unmoved = subject.prospect(proposal, subject.shape.executors);
  if (!can_be_resized(subject)) return unmoved;
  const int step = subject.executor_step();
  std::map<int, Prospect> tried = {{unmoved.executors, unmoved}};
  const auto try_between = [&](int least, int most, int count) {
    for (const int steps : sample_sizes(std::max(1, least / step), std::max(1, most / step), count)) {
      if (!tried.contains(steps * step)) tried[steps * step] = subject.prospect(proposal, steps * step);
    }
  };
  try_between(fewest_for_the_cache(subject, proposal) + step - 1, unmoved.executors, sizes_sampled);
  try_between(unmoved.executors, most_growth_in_size * unmoved.executors, sizes_sampled / 2);
  for (int round = 0; round < refinements; ++round) {
    const auto best = tried.find(best_among(tried, unmoved).executors);
    try_between((best == tried.begin() ? best : std::prev(best))->first,
                (std::next(best) == tried.end() ? best : std::next(best))->first, sizes_sampled / 2);
  }
  return best_among(tried, unmoved);
}

Finding finding_of_size(const Subject& subject, const Proposal& proposal, const Prospect& sized) {
  return {.kind = sized.executors < subject.shape.executors ? "too_many_executors" : "too_few_executors",
          .text = fmt::format("{} On {}{} it would take about {}.", evidence_for_size(subject, sized),
                              subject.is_elastic() ? "at most " : "", sized.executors,
                              format_duration(Seconds{sized.time_s})),
          .settings = settings_for_size(subject, proposal, sized.executors)};
}

}  // namespace pacer::savings
