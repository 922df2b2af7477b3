#include "advise/settings_to_paste.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <regex>

#include "core/text.h"
#include "plan/suitable_types.h"

namespace pacer {
namespace {

/// With its cores and its heap, these make an executor's shape.
constexpr std::array shaping_settings = {"spark.task.cpus",
                                         "spark.executor.memoryOverhead",
                                         "spark.executor.memoryOverheadFactor",
                                         "spark.yarn.executor.memoryOverhead",
                                         "spark.yarn.executor.memoryOverheadFactor",
                                         "spark.kubernetes.memoryOverheadFactor",
                                         "spark.executor.pyspark.memory",
                                         "spark.memory.offHeap.enabled",
                                         "spark.memory.offHeap.size",
                                         "spark.executor.resource.gpu.amount",
                                         "spark.task.resource.gpu.amount",
                                         "spark.kubernetes.executor.request.cores"};

/// The text comes from a log and goes into the user's shell.
std::optional<std::string> plain_setting(const Trace& log, const std::string& key) {
  static const std::regex plain{R"(\w[\w.]*)"};
  const auto found = log.settings.find(key);
  return found != log.settings.end() && std::regex_match(found->second, plain) ? std::optional{found->second}
                                                                               : std::nullopt;
}

bool starts_on_emr(const InstanceType& type, const PlannedJob& job) {
  const Experience& experience = job.predictor->experience();
  const Platform platform = platform_of(job);
  if (platform == Platform::Kubernetes || platform == Platform::Databricks) return false;
  return platform == Platform::Emr || experience.executors_per_node(type, Platform::Emr) >=
                                          experience.executors_per_node(type, job.platform);
}

std::vector<std::string> emr_groups_for(const FixedCluster& cluster, const Bill& bill) {
  const InstanceType master = bill.master_type.value_or(cluster.type);
  for (const InstanceType& type : {master, cluster.type}) {
    if (type.vendor() != Vendor::Amazon || !type.is_priced() || !is_offered_on(type, Platform::Emr))
      return {};
  }
  return {fmt::format("InstanceGroupType=MASTER,InstanceCount=1,InstanceType={}", master.name),
          fmt::format("InstanceGroupType=CORE,InstanceCount={},InstanceType={}{}", cluster.nodes,
                      cluster.type.name, bill.spot ? ",BidPrice=OnDemandPrice" : "")};
}

}  // namespace

std::vector<std::string> spark_flags_for(const Trace& log, int executors, int cores, Platform platform) {
  std::vector<std::string> flags = {"--num-executors", std::to_string(executors), "--executor-cores",
                                    std::to_string(cores)};
  if (const auto heap = plain_setting(log, "spark.executor.memory"); heap && spark_size_mb(*heap))
    flags.insert(flags.end(), {"--executor-memory", *heap});
  for (const std::string key : shaping_settings) {
    if (const auto value = plain_setting(log, key)) flags.insert(flags.end(), {"--conf", key + "=" + *value});
  }
  // Neither of these holds to --num-executors.
  if (lower(plain_setting(log, "spark.dynamicAllocation.enabled").value_or("")) == "true") {
    for (const char* limit : {"minExecutors", "maxExecutors"})
      flags.insert(flags.end(), {"--conf", fmt::format("spark.dynamicAllocation.{}={}", limit, executors)});
  }
  if (platform == Platform::Standalone)
    flags.insert(flags.end(), {"--total-executor-cores", std::to_string(1L * executors * cores)});
  return flags;
}

SettingsToPaste settings_for(const FixedCluster& cluster, const std::vector<PlannedJob>& jobs,
                             const Bill& bill) {
  SettingsToPaste settings;
  if (std::ranges::all_of(jobs, [&](const PlannedJob& job) { return starts_on_emr(cluster.type, job); }))
    settings.emr_groups = emr_groups_for(cluster, bill);
  if (jobs.size() != 1) return settings;

  const PlannedJob& job = jobs.front();
  const Experience& experience = job.predictor->experience();
  const PastRun* log = experience.exemplar();
  if (log == nullptr || log->trace->engine != EngineKind::Spark) return settings;
  const Platform platform = platform_of(job);
  const ExecutorShape shape = executor_shape_of(*log->trace);
  const int slots = job.slots_per_node(cluster.type);
  const int per_node = slots / std::max(1, shape_of(*log->trace).slots_per_executor);
  // In local mode the one executor was the whole machine, and a command may make smaller ones than the log's.
  if (experience.executor_shapes().empty() || (per_node == 0 && job.slots_by_command))
    settings.spark_flags = {"--num-executors", std::to_string(cluster.nodes), "--executor-cores",
                            std::to_string(slots * shape.cores_per_task)};
  else if (per_node > 0 &&
           experience.executors_per_node(cluster.type, job.platform).value_or(per_node) >= per_node)
    settings.spark_flags = spark_flags_for(*log->trace, cluster.nodes * per_node, shape.cores, platform);
  return settings;
}

}  // namespace pacer
