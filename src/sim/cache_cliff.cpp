#include "sim/cache_cliff.h"

#include <algorithm>

#include "core/statistics.h"

namespace pacer {
namespace {

constexpr double least_hit = 0.05;
constexpr double quick_quantile = 0.1;

/// With more misses than this, even the quick tasks may have been misses.
constexpr double nearly_all = 0.8;

}  // namespace

void add_cache_cliff(StageWork& work, double cached_mb, const StageWork& builder, const Shape& shape,
                     const ReplayPriors& priors) {
  const double mean_s = work.tasks.mean_s();
  const double storage_mb = shape.storage_mb_per_slot * shape.slots;
  if (mean_s <= 0 || storage_mb <= 0) return;
  const double rebuild_s = builder.tasks.total_s() / std::max(builder.tasks.count(), work.tasks.count());
  Stretch& stretch = work.stretch;
  stretch.cached_mb = cached_mb / priors.usable_storage;
  stretch.miss_steepness = priors.miss_steepness;
  stretch.miss = rebuild_s / mean_s;
  double misses = stretch.miss_rate(storage_mb);
  if (misses <= 0) return;

  const double quick_s = quantile(work.tasks.seconds(), quick_quantile);
  if (misses > nearly_all && quick_s > rebuild_s / 2) {
    stretch.hit = std::max(least_hit, 1 - misses * stretch.miss);
  } else {
    // The log shows which tasks missed, and so where the cliff lies.
    std::vector<float> hits_s = work.tasks.seconds();
    std::erase_if(hits_s, [&](float time_s) { return time_s > quick_s + rebuild_s / 2; });
    misses = 1 - 1.0 * count_of(hits_s) / work.tasks.count();
    stretch.cached_mb = storage_mb / (1 - misses / priors.miss_steepness);
    if (misses <= 0) return;
    stretch.hit = mean(hits_s) / mean_s;
  }
  stretch.miss = (1 - stretch.hit) / misses;
}

}  // namespace pacer
