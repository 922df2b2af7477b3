#include <fmt/core.h>

#include "core/memory_advice.h"
#include "core/statistics.h"
#include "core/text.h"
#include "savings/remedy.h"

namespace pacer::savings {
namespace {

constexpr double mb_per_mib = mb_per_gib / 1024;

// Spark gives tasks and caches this share of the heap beyond a reserve.
constexpr double reserved_mb = 300;
constexpr double usual_fraction = 0.6;

constexpr double memory_margin = 1.5;
constexpr int most_growth = 4;
constexpr int most_shrinkage = 4;
constexpr int least_heap_mb = 1024;
constexpr int least_heap_mb_per_slot = 512;
/// A smaller cut is not worth its risk.
constexpr double least_cut = 0.25;
constexpr double least_read_share = 0.8;
/// Nobody need measure less than this.
constexpr int large_heap_mb = 4096;
/// YARN's default limit.
constexpr int usual_largest_container_mb = 8192;

/// Writing and reading it again, on a slow disk.
constexpr double spill_mb_per_s = 100;
constexpr double most_spilling_share = 0.5;
constexpr double most_division = 20;
constexpr double usual_gc_share = 0.05;
constexpr double high_gc_share = 0.15;

double fraction_of(const Trace& log) {
  return std::clamp(log.number_setting("spark.memory.fraction").value_or(usual_fraction), 0.05, 1.0);
}

/// In MiB, for tasks and caches that need `mb`.
double heap_for(const Subject& subject, double mb) {
  return reserved_mb + mb / mb_per_mib / fraction_of(subject.log);
}

void set_heap(const Subject& subject, Proposal& proposal, int heap_mb) {
  ExecutorShape& executor = proposal.executor;
  const auto room_mb = [&] {
    return std::max(1.0, executor.heap_mb - reserved_mb) * fraction_of(subject.log) + executor.off_heap_mb;
  };
  const double before_mb = room_mb();
  if (heap_mb > executor.heap_mb)
    executor.overhead_mb = std::max(executor.overhead_mb, static_cast<int>(usual_overhead_factor * heap_mb));
  executor.heap_mb = heap_mb;
  proposal.workload.shape.storage_mb_per_slot *= room_mb() / before_mb;
}

bool can_set_memory(const Subject& subject) {
  const Platform platform = subject.log.origin.platform;
  return platform != Platform::Local && platform != Platform::Databricks && subject.log.other_shapes.empty();
}

/// An executor that no node holds never starts.
bool fits_its_nodes(const Subject& subject, const ExecutorShape& executor) {
  const int per_node = subject.shape.executors_per_node;
  if (const std::optional<InstanceType>& node = subject.as_it_is.rates.node())
    return executors_on(*node, executor, subject.log.origin.platform) >= per_node;
  return executor.container_mb() <=
         std::max(usual_largest_container_mb, per_node * subject.as_it_is.executor.container_mb());
}

/// A larger heap, and what that does to the tasks. It is advised only where the setting alone brings it
/// about.
Remedy with_heap(const Subject& subject, Finding finding, double wanted_mb,
                 std::function<void(Proposal&)> effect) {
  const int now_mb = subject.as_it_is.executor.heap_mb;
  const int heap_mb =
      round_size_mb(std::clamp<double>(wanted_mb, memory_margin * now_mb, most_growth * now_mb));
  Proposal grown = subject.as_it_is;
  set_heap(subject, grown, heap_mb);
  Remedy remedy{std::move(finding), [&subject, heap_mb, effect = std::move(effect)](Proposal& proposal) {
                  set_heap(subject, proposal, std::max(heap_mb, proposal.executor.heap_mb));
                  if (effect) effect(proposal);
                  proposal.changes_tasks = true;
                }};
  remedy.enlarges_heap = true;
  if (subject.log.origin.platform == Platform::Local) {
    remedy.action = " Raise spark.driver.memory.";
  } else if (can_set_memory(subject) && fits_its_nodes(subject, grown.executor)) {
    remedy.action =
        fmt::format(" Raise {} from {} to {}.", heap_key, spark_size(now_mb), spark_size(heap_mb));
    remedy.finding.settings[heap_key] = spark_size(heap_mb);
  } else {
    remedy.action = fmt::format(" Raise its heap from {} to {}, on nodes that have room for that.",
                                spark_size(now_mb), spark_size(heap_mb));
  }
  return remedy;
}

std::optional<Remedy> against_memory_deaths(const Subject& subject) {
  const KnownRun& first = *subject.current.front();
  MemoryFault fault = MemoryFault::None;
  int runs = 0;
  for (const KnownRun& known : subject.evidence.runs) {
    const bool has_this_memory = &known >= &first && differ_only_in_size(known, first);
    if (!has_this_memory || known.digest.memory_fault == MemoryFault::None) continue;
    fault = std::max(fault, known.digest.memory_fault);
    ++runs;
  }
  if (runs == 0) return std::nullopt;
  const bool is_heap = fault == MemoryFault::Heap;
  Finding finding{
      .kind = "out_of_memory",
      .text = fmt::format("In {}, executors {}.", runs == 1 ? "one run" : counted(runs, "run"),
                          is_heap ? "ran out of heap" : "were killed for what they used beside their heap")};
  const MemoryToTry more = memory_to_try(fault, subject.as_it_is.executor);
  Remedy remedy = with_heap(subject, finding, more.mb, {});
  if (!is_heap) {
    ExecutorShape grown = subject.as_it_is.executor;
    grown.overhead_mb = more.mb;
    finding.text +=
        fmt::format(" Raise {} from {} to {}.", more.key, spark_size(more.now_mb), spark_size(more.mb));
    if (can_set_memory(subject) && fits_its_nodes(subject, grown))
      finding.settings[more.key] = spark_size(more.mb);
    remedy = {finding, [mb = more.mb](Proposal& proposal) { proposal.executor.overhead_mb = mb; }};
  }
  remedy.is_needed = true;
  return remedy;
}

std::optional<Remedy> against_cache_misses(const Subject& subject) {
  const double storage_mb = subject.shape.storage_mb_per_slot * subject.shape.slots;
  const std::vector<int> stages = stages_by(subject, [&](const StageWork& work) {
    return work.stretch.miss * work.stretch.miss_rate(storage_mb) * work.work_s();
  });
  if (stages.empty()) return std::nullopt;
  double cached_mb = 0;
  for (const int index : stages)
    cached_mb = std::max(cached_mb, subject.as_it_is.workload.stages[index].stretch.cached_mb);
  Finding finding = finding_in(
      subject, stages, "cache",
      fmt::format("computes cached data again: the cache needs about {}, and the executors have {} for it.",
                  format_size(cached_mb), format_size(storage_mb)));
  // The room that the log shows is what this JVM really gave.
  const double beyond_reserve_mb = std::max(1.0, subject.as_it_is.executor.heap_mb - reserved_mb);
  return with_heap(subject, std::move(finding),
                   reserved_mb + beyond_reserve_mb * memory_margin * cached_mb / storage_mb, {});
}

/// On a fast disk spill costs next to nothing, so only time that tasks spent off the CPU can be won back.
void stop_spilling(const Subject& subject, StageWork& work) {
  const Stage& stage = subject.stage_of(work);
  const double waiting_s = std::max(0.0, task_time_s(stage) - stage.totals.cpu_s - stage.totals.gc_s);
  const double spilling_s = std::min(stage.totals.spill_mb / spill_mb_per_s, most_spilling_share * waiting_s);
  work.scale *= 1 - std::min(most_spilling_share, spilling_s / std::max(1e-3, work.work_s()));
}

/// Smaller partitions cost nothing, so they come before a larger heap.
Remedy with_partitions_that_fit(const Subject& subject, Finding finding, std::vector<int> stages) {
  const std::vector<StageWork>& all = subject.as_it_is.workload.stages;
  const StageWork& worst = all[stages.front()];
  const std::string key = key_that_divides(subject, worst);
  std::erase_if(stages, [&](int index) { return key_that_divides(subject, all[index]) != key; });
  const MemoryPeaks& peaks = subject.stage_of(worst).peaks;
  const double room_mb = subject.shape.storage_mb_per_slot;
  const double growth = std::clamp(memory_margin * (room_mb + peaks.spill_mb) / room_mb, 2.0, most_division);
  const int slots = subject.shape.slots;
  const int count = slots * static_cast<int>(std::ceil(growth * worst.tasks.count() / slots));
  std::string action =
      fmt::format(" Raise {} from {} to {}, so that a task's data fits.", key, worst.tasks.count(), count);
  finding.settings[key] = std::to_string(count);
  const auto apply = [&subject, stages, count](Proposal& proposal) {
    for (const int index : stages) {
      stop_spilling(subject, proposal.workload.stages[index]);
      fix_count(proposal.workload.stages[index], count);
    }
    proposal.changes_tasks = true;
  };
  return {.finding = std::move(finding), .apply = apply, .action = std::move(action)};
}

std::optional<Remedy> against_spill(const Subject& subject) {
  const std::vector<int> stages =
      stages_by(subject, [&](const StageWork& work) { return subject.stage_of(work).totals.spill_mb; });
  if (stages.empty()) return std::nullopt;
  const StageWork& worst = subject.as_it_is.workload.stages[stages.front()];
  Finding finding =
      finding_in(subject, stages, "spill",
                 fmt::format("spills {} to disk.", format_size(subject.stage_of(worst).totals.spill_mb)));
  // More partitions do not divide one key's rows.
  const bool is_even = worst.tasks.longest_s() < 2 * worst.tasks.mean_s();
  if (is_even && subject.shape.storage_mb_per_slot > 0 && !key_that_divides(subject, worst).empty())
    return with_partitions_that_fit(subject, std::move(finding), stages);

  const auto heap_needed_by = [&subject](const StageWork& work) {
    const MemoryPeaks& peaks = subject.stage_of(work).peaks;
    return heap_for(subject, subject.shape.slots_per_executor * (peaks.task_mb + peaks.spill_mb));
  };
  return with_heap(subject, std::move(finding), heap_needed_by(worst),
                   [&subject, stages, heap_needed_by](Proposal& proposal) {
                     for (const int index : stages) {
                       // What does not fit is spilled whole, in fewer pieces.
                       StageWork& work = proposal.workload.stages[index];
                       if (heap_needed_by(work) <= proposal.executor.heap_mb) stop_spilling(subject, work);
                     }
                   });
}

std::optional<Remedy> against_collection(const Subject& subject) {
  const auto share_in = [&subject](const StageWork& work) {
    return std::min(1.0,
                    subject.stage_of(work).totals.gc_s / std::max(1e-3, task_time_s(subject.stage_of(work))));
  };
  const std::vector<int> stages = stages_by(subject, [&](const StageWork& work) {
    return share_in(work) > high_gc_share ? share_in(work) * work.work_s() : 0;
  });
  if (stages.empty()) return std::nullopt;
  Finding finding =
      finding_in(subject, stages, "garbage_collection",
                 fmt::format("spends {} of its time collecting garbage.",
                             in_percent(share_in(subject.as_it_is.workload.stages[stages.front()]))));
  // Twice the heap is collected half as often.
  return with_heap(subject, std::move(finding), 2.0 * subject.as_it_is.executor.heap_mb,
                   [stages, share_in](Proposal& proposal) {
                     for (const int index : stages) {
                       StageWork& work = proposal.workload.stages[index];
                       work.scale *= 1 - (share_in(work) - usual_gc_share) / 2;
                     }
                   });
}

/// The heap, in MiB, that would have held all recent runs on that many executors.
double heap_needed(const Subject& subject, const MemoryPeaks& peaks, int executors) {
  const int slots = subject.shape.slots_per_executor;
  double cached_mb = 0;
  for (const Stage& stage : subject.log.stages) cached_mb = std::max(cached_mb, stage.cached_mb);
  cached_mb *= subject.heaviest_input();
  double heap_mb = peaks.heap_mb;
  if (executors < subject.shape.executors) {
    // Each now keeps more of the cache, and may run more tasks at once than any did.
    const int busiest = std::max(1, std::ranges::max(peak_concurrency(subject.log)));
    heap_mb = heap_mb * std::max(1.0, 1.0 * slots / busiest) + cached_mb / executors -
              cached_mb / subject.shape.executors;
  }
  return memory_margin *
         std::max(heap_mb / mb_per_mib, heap_for(subject, slots * peaks.task_mb + cached_mb / executors));
}

/// Zero if no run has died of memory, whatever its settings.
int largest_fatal_container_mb(const Subject& subject) {
  int largest_mb = 0;
  for (const KnownRun& known : subject.evidence.runs) {
    if (known.digest.memory_fault != MemoryFault::None)
      largest_mb = std::max(largest_mb, shape_set_in({.settings = known.digest.settings}).container_mb());
  }
  return largest_mb;
}

/// The same generation and vCPUs with less memory, as m5.xlarge is to r5.xlarge.
std::optional<InstanceType> cheaper_sibling(const Subject& subject, const InstanceType& node,
                                            const ExecutorShape& executor) {
  std::optional<InstanceType> best;
  for (const InstanceType& type : subject.catalog.types) {
    const bool is_sibling = type.vcpus == node.vcpus && type.vendor() == node.vendor() &&
                            !type.is_burstable() && !type.name.empty() &&
                            type.family().substr(1) == node.family().substr(1) && type.gpus == node.gpus;
    if (is_sibling && type.price_per_hour < best.value_or(node).price_per_hour &&
        executors_on(type, executor, subject.log.origin.platform) >= subject.shape.executors_per_node)
      best = type;
  }
  return best;
}

Remedy with_less_memory(const Subject& subject, const MemoryPeaks& peaks, int heap_mb) {
  ExecutorShape executor = subject.as_it_is.executor;
  Finding finding{
      .kind = "unused_memory",
      .text = fmt::format(
          "In {}, no executor was seen to use more than {:.1f}g of its heap of {}; {} leaves a margin",
          its_runs(count_of(subject.current)), std::ceil(10 * peaks.heap_mb / mb_per_gib) / 10,
          spark_size(executor.heap_mb), spark_size(heap_mb))};
  if (can_set_memory(subject)) finding.settings[heap_key] = spark_size(heap_mb);
  // The overhead would shrink with the heap, and nothing shows that Python or native code can spare it.
  const bool has_fixed_overhead = subject.log.settings.contains("spark.executor.memoryOverhead") ||
                                  subject.log.settings.contains("spark.yarn.executor.memoryOverhead");
  const bool keeps_overhead = has_fixed_overhead || subject.log.origin.platform != Platform::Standalone;
  const auto none_set = [](const std::string& /*key*/) { return std::optional<std::string>{}; };
  const int least_overhead_mb = overhead_mb_of(none_set, "spark.executor", heap_mb);
  if (!keeps_overhead ||
      (!has_fixed_overhead && executor.overhead_mb < (1 + usual_overhead_factor) * least_overhead_mb))
    executor.overhead_mb = least_overhead_mb;
  if (can_set_memory(subject) && !has_fixed_overhead && executor.overhead_mb > least_overhead_mb)
    finding.settings["spark.executor.memoryOverhead"] = spark_size(executor.overhead_mb);
  executor.heap_mb = heap_mb;

  const std::optional<InstanceType>& node = subject.as_it_is.rates.node();
  const std::optional<InstanceType> sibling = node ? cheaper_sibling(subject, *node, executor) : std::nullopt;
  if (sibling)
    finding.text += fmt::format(", and fits {} in place of {}.", sibling->name, node->name);
  else
    finding.text += node || !can_set_memory(subject) ? ", which pays only on nodes with less memory." : ".";
  const auto apply = [&subject, executor, sibling](Proposal& proposal) {
    set_heap(subject, proposal, executor.heap_mb);
    proposal.executor = executor;
    if (sibling) proposal.rates = proposal.rates.on(*sibling);
  };
  return {.finding = std::move(finding), .apply = apply, .type = sibling ? sibling->name : ""};
}

}  // namespace

std::vector<Remedy> memory_remedies(const Subject& subject) {
  std::vector<Remedy> remedies;
  for (const std::optional<Remedy>& remedy : {against_memory_deaths(subject), against_cache_misses(subject),
                                              against_spill(subject), against_collection(subject)}) {
    if (remedy) remedies.push_back(*remedy);
  }
  return remedies;
}

std::optional<Remedy> memory_to_spare(const Subject& subject, int executors) {
  if (subject.log.origin.platform == Platform::Local || !subject.log.other_shapes.empty())
    return std::nullopt;
  MemoryPeaks peaks;
  double read_share = 0;
  for (const KnownRun* known : subject.current) {
    const RunDigest& digest = known->digest;
    if (digest.spill_mb > 0 || digest.gc_share > 2 * usual_gc_share) return std::nullopt;
    peaks.raise_to(digest.peaks);
    read_share = std::max(read_share, digest.heap_read_share);
  }
  const int now_mb = subject.as_it_is.executor.heap_mb;
  const int least_mb = std::max({least_heap_mb, least_heap_mb_per_slot * subject.shape.slots_per_executor,
                                 now_mb / most_shrinkage, 2 * largest_fatal_container_mb(subject)});
  const int heap_mb = round_size_mb(std::max<double>(least_mb, heap_needed(subject, peaks, executors)));
  if (heap_mb > (1 - least_cut) * now_mb) return std::nullopt;
  if (read_share >= least_read_share) return with_less_memory(subject, peaks, heap_mb);
  if (now_mb < large_heap_mb) return std::nullopt;
  return Remedy{{.kind = "memory_not_measured",
                 .text = fmt::format(
                     "The logs do not show how much of its heap of {} an executor uses. From Spark 3.0 on, "
                     "spark.executor.metrics.pollingInterval=1s records it.",
                     spark_size(now_mb))}};
}

}  // namespace pacer::savings
