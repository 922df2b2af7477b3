#include "sim/partitioning.h"

#include <algorithm>
#include <cmath>

#include "core/text.h"

namespace pacer {
namespace {

// Spark's defaults.
constexpr double largest_split_mb = 134.2;
constexpr double smallest_split_mb = 4.2;
constexpr double advised_partition_mb = 67.1;
constexpr double smallest_partition_mb = 1.05;
constexpr double usual_shuffle_partitions = 200;

/// Files and partitions are packed into tasks, which never comes out at exactly one for each core.
constexpr double fewest_tasks_per_core = 0.75;
constexpr double most_tasks_per_core = 1.35;

std::string setting_in(const Trace& trace, const std::string& key) {
  const auto found = trace.settings.find(key);
  return found == trace.settings.end() ? "" : found->second;
}

double size_mb_in(const Trace& trace, const std::string& key, double otherwise) {
  return std::max(1.0, parse_size_mb(setting_in(trace, key), 1 / bytes_per_mb).value_or(otherwise));
}

}  // namespace

Partitioning partitioning_of(const Stage& stage, int count, const Trace& trace, const Shape& shape) {
  if (stage.kind == StageKind::Map || (stage.totals.input_mb > 0 && stage.totals.shuffle_read_mb == 0))
    return Partitioning::FollowsInput;
  const double parallelism = trace.number_setting("spark.default.parallelism").value_or(0);
  const double per_slot = parallelism / shape.slots;
  // The parallelism was set for this cluster if it is about 1, 2, 3 or 4 tasks for each slot.
  const bool set_to_match =
      per_slot > 0.9 && per_slot < 4.2 && std::abs(per_slot / std::round(per_slot) - 1) < 0.06;
  const bool uses_it = count == parallelism || 2 * count == parallelism;
  return set_to_match && uses_it ? Partitioning::FollowsCluster : Partitioning::Fixed;
}

Splitting splitting_of(const Stage& stage, int count, const Trace& trace, const Shape& shape,
                       double counted_mb) {
  const double cores = std::max(shape.slots, shape.executors * shape.cores_per_executor);
  const bool matches_cores =
      count > 1 && count >= fewest_tasks_per_core * cores && count <= most_tasks_per_core * cores;
  if (stage.sql.query < 0 || stage.cache_source >= 0 || !matches_cores ||
      trace.settings.contains("spark.default.parallelism"))
    return {};
  const StageTotals& totals = stage.totals;
  const auto between = [&](double mb, double largest_mb, double smallest_mb) {
    return Splitting{1.0 * count / shape.slots, std::min<double>(count, mb / largest_mb),
                     std::max<double>(count, mb / smallest_mb)};
  };
  if (totals.shuffle_read_mb == 0) {
    if (totals.input_mb == 0 || trace.settings.contains("spark.sql.files.minPartitionNum")) return {};
    // Spark goes by the files' sizes, of which tasks may count only a little.
    const double files_per_counted = trace.files_mb > 0 && counted_mb > 0 ? trace.files_mb / counted_mb : 1;
    return between(totals.input_mb * files_per_counted,
                   size_mb_in(trace, "spark.sql.files.maxPartitionBytes", largest_split_mb),
                   smallest_split_mb);
  }

  const double partitions =
      trace.number_setting("spark.sql.shuffle.partitions").value_or(usual_shuffle_partitions);
  if (count >= partitions ||
      lower(setting_in(trace, "spark.sql.adaptive.coalescePartitions.parallelismFirst")) == "false")
    return {};
  Splitting splitting =
      between(totals.shuffle_read_mb,
              size_mb_in(trace, "spark.sql.adaptive.advisoryPartitionSizeInBytes", advised_partition_mb),
              smallest_partition_mb);
  splitting.shuffle_partitions = partitions;
  return splitting;
}

}  // namespace pacer
