#include "history/spark_cache.h"

#include <algorithm>

#include "core/statistics.h"

namespace pacer {
namespace {

/// A task that had to build its block anew from a shuffle, or from nothing, counts no input.
double mb_if_all_had_hit(const Stage& stage) {
  const auto hits = std::ranges::count_if(stage.tasks, [](const Task& task) { return task.read_mb > 0; });
  return hits == 0 ? stage.totals.input_mb
                   : stage.totals.input_mb * count_of(stage.tasks) / static_cast<double>(hits);
}

}  // namespace

void SparkCache::stage_submitted(int index, Stage& stage, const std::vector<PersistedRdd>& persisted) {
  for (const PersistedRdd& listed : persisted) {
    const Rdd& rdd =
        rdds_.try_emplace(listed.id, Rdd{index, listed.partitions, listed.in_memory}).first->second;
    if (!rdd.built || rdd.builder >= index) continue;
    // A miss goes back to the oldest ancestor; a hit reads the newest.
    stage.cache_source = stage.cache_source < 0 ? rdd.builder : std::min(stage.cache_source, rdd.builder);
    reread_by_stage_[index] = std::max(reread_by_stage_[index], listed.id);
  }
}

void SparkCache::stage_completed(int index, Stage& stage) {
  const auto reread = reread_by_stage_.extract(index);
  stage.cached_mb = 0;
  for (auto& [id, rdd] : rdds_) {
    rdd.built = rdd.built || rdd.builder == index;
    if (reread && reread.mapped() == id) rdd.read_mb = std::max(rdd.read_mb, mb_if_all_had_hit(stage));
    if (!rdd.in_memory) continue;
    stage.cached_mb += rdd.blocks_seen > 0 ? rdd.blocks_mb / rdd.blocks_seen * rdd.partitions : rdd.read_mb;
  }
}

void SparkCache::block_stored(const CachedBlock& block) {
  if (const auto rdd = rdds_.find(block.rdd); rdd != rdds_.end()) {
    ++rdd->second.blocks_seen;
    rdd->second.blocks_mb += block.memory_mb;
  }
}

void SparkCache::unpersisted(int rdd) { rdds_.erase(rdd); }

}  // namespace pacer
