#pragma once

#include <map>
#include <vector>

#include "core/trace.h"
#include "history/spark_task.h"

namespace pacer {

struct PersistedRdd {
  int id = 0;
  int partitions = 0;
  bool in_memory = true;  ///< Else only on disk.
};

/// Works out how much a job keeps cached, and which stages read it again.
/// Sizes come from block updates where the log has them, else from the bytes that a later stage reads.
class SparkCache {
 public:
  void stage_submitted(int index, Stage& stage, const std::vector<PersistedRdd>& persisted);
  void stage_completed(int index, Stage& stage);
  void block_stored(const CachedBlock& block);
  void unpersisted(int rdd);

 private:
  struct Rdd {
    int builder = -1;
    int partitions = 0;
    bool in_memory = true;
    bool built = false;
    int blocks_seen = 0;
    double blocks_mb = 0;
    double read_mb = 0;
  };

  std::map<int, Rdd> rdds_;
  std::map<int, int> reread_by_stage_;
};

}  // namespace pacer
