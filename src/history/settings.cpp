#include "history/settings.h"

#include <map>
#include <set>

namespace pacer {

void keep_if_allowed(Trace& trace, const std::string& key, const std::string& value) {
  static const std::set<std::string> allowed = {"spark.cores.max",
                                                "spark.default.parallelism",
                                                "spark.driver.cores",
                                                "spark.driver.memory",
                                                "spark.driver.memoryOverhead",
                                                "spark.dynamicAllocation.enabled",
                                                "spark.dynamicAllocation.executorIdleTimeout",
                                                "spark.dynamicAllocation.initialExecutors",
                                                "spark.dynamicAllocation.maxExecutors",
                                                "spark.dynamicAllocation.minExecutors",
                                                "spark.executor.cores",
                                                "spark.executor.instances",
                                                "spark.executor.memory",
                                                "spark.executor.memoryOverhead",
                                                "spark.executor.memoryOverheadFactor",
                                                "spark.executor.minMemoryOverhead",
                                                "spark.executor.pyspark.memory",
                                                "spark.executor.resource.gpu.amount",
                                                "spark.kubernetes.executor.request.cores",
                                                "spark.kubernetes.memoryOverheadFactor",
                                                "spark.memory.fraction",
                                                "spark.memory.offHeap.enabled",
                                                "spark.memory.offHeap.size",
                                                "spark.pacer.deadline",
                                                "spark.speculation",
                                                "spark.sql.adaptive.advisoryPartitionSizeInBytes",
                                                "spark.sql.adaptive.coalescePartitions.enabled",
                                                "spark.sql.adaptive.coalescePartitions.minPartitionSize",
                                                "spark.sql.adaptive.coalescePartitions.parallelismFirst",
                                                "spark.sql.adaptive.enabled",
                                                "spark.sql.adaptive.skewJoin.enabled",
                                                "spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes",
                                                "spark.sql.files.maxPartitionBytes",
                                                "spark.sql.files.minPartitionNum",
                                                "spark.sql.shuffle.partitions",
                                                "spark.submit.deployMode",
                                                "spark.task.cpus",
                                                "spark.task.resource.gpu.amount",
                                                "spark.yarn.am.memory",
                                                "spark.yarn.executor.memoryOverhead",
                                                "spark.yarn.executor.memoryOverheadFactor",
                                                "mapreduce.job.reduce.slowstart.completedmaps",
                                                "mapreduce.job.reduces",
                                                "mapreduce.map.memory.mb",
                                                "mapreduce.reduce.memory.mb"};
  static const std::set<std::string> naming_the_type = {
      "spark.databricks.clusterUsageTags.clusterNodeType", "spark.databricks.workerNodeTypeId",
      "spark.kubernetes.executor.node.selector.node.kubernetes.io/instance-type",
      "spark.kubernetes.node.selector.node.kubernetes.io/instance-type"};
  constexpr size_t longest_value = 64;
  if (value.size() > longest_value) return;
  if (allowed.contains(key)) trace.settings[key] = value;
  if (naming_the_type.contains(key)) trace.instance_type = type_name_of(value);
  if (key == "mapred.reduce.slowstart.completed.maps") {
    trace.settings.emplace("mapreduce.job.reduce.slowstart.completedmaps", value);
  }
}

}  // namespace pacer
