#include "plan/plan.h"

#include <algorithm>

namespace pacer {

int Market::most_nodes(const InstanceType& type) const {
  if (!vcpu_quota || type.vcpus <= 0) return max_nodes;
  const double for_workers = *vcpu_quota - bill.master_type.value_or(type).vcpus;
  return static_cast<int>(std::clamp(for_workers / type.vcpus, 0.0, 1.0 * max_nodes));
}

int PlannedJob::slots_per_node(const InstanceType& type) const {
  const int by_command = slots_by_command ? slots_by_command(type) : 0;
  return by_command > 0 ? by_command : predictor->experience().slots_per_node(type, platform);
}

Setup PlannedJob::setup_on(const FixedCluster& cluster) const {
  Setup setup = predictor->experience().setup_for(question.on(cluster.type, cluster.nodes));
  setup.slots = cluster.nodes * slots_per_node(cluster.type);
  return setup;
}

Seconds Plan::time() const { return std::ranges::max(clusters, {}, &ClusterPlan::time).time; }
Seconds Plan::upper() const { return std::ranges::max(clusters, {}, &ClusterPlan::upper).upper; }

double Plan::cost() const {
  double total = 0;
  for (const ClusterPlan& part : clusters) total += part.cost;
  return total;
}

}  // namespace pacer
