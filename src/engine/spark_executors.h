#pragma once

#include <optional>
#include <string>

#include "core/catalog.h"
#include "core/platform.h"
#include "engine/spark_command.h"

namespace pacer {

/// What decides the part of an executor's shape that the job's owner left open.
struct ExecutorSizing {
  InstanceType node;  ///< Its memory is zero where that is not known.
  InstanceType
      part;  ///< What an executor that pacer sizes is to fill: a node, or a part that other types hold too.
  int logged_slots = 0;  ///< Of an executor in the job's history; zero with none.
  int most_nodes = 1;
};

enum class Scheduler {
  Standalone,
  OwnYarn,
  SiteYarn,  ///< Its operator's defaults stand.
  EmrYarn,   ///< Likewise, and they are known.
};

/// An executor as a command will have it.
struct SizedExecutor : ExecutorShape {
  Scheduler scheduler = Scheduler::Standalone;
  SparkCommand::Settings chosen;  ///< What Spark must be told, since it would choose otherwise.

  /// How many a node of that type holds, by its cores, its GPUs and its memory.
  [[nodiscard]] int count_on(const InstanceType& type) const;
  [[nodiscard]] int slots_on(const InstanceType& type) const { return count_on(type) * slots(); }
};

/// Throws InputError for a size that Spark would refuse.
[[nodiscard]] SizedExecutor executor_shape(const SparkCommand& command, const ExecutorSizing& sizing,
                                           Scheduler scheduler);

/// Throws InputError if no task could start on a node of that type.
void check_fits(const SizedExecutor& shape, const InstanceType& type);

/// The YARN container of the application master, which in cluster mode is the driver.
[[nodiscard]] int application_master_mb(const SparkCommand& command, bool in_cluster);

}  // namespace pacer
