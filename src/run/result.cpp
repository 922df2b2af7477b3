#include "run/result.h"

#include "plan/search.h"
#include "sim/profile.h"
#include "sim/simulator.h"

namespace pacer {

void estimate_fixed(ClusterReport& report, const Trace& trace, const RunSpec& spec, Seconds ended) {
  const Workload workload = workload_of(trace);
  const Seconds outside = ended - Seconds{trace.end_s};
  for (const int nodes : distinct_sizes(spec.min_nodes, spec.max_nodes)) {
    const Capacity capacity{nodes * spec.slots_per_node, workload.shape.storage_mb_per_slot};
    const Seconds time = outside + Seconds{replay_s(workload, capacity)};
    const FixedEstimate fixed{nodes, time, spec.bill.cost(spec.type, nodes, time)};
    if (time <= spec.deadline && (!report.cheapest_fixed || fixed.cost < report.cheapest_fixed->cost))
      report.cheapest_fixed = fixed;
    report.largest_fixed = fixed;
  }
}

std::vector<JobReport> RunResult::jobs() const {
  std::vector<JobReport> all;
  for (const ClusterReport& cluster : clusters)
    all.insert(all.end(), cluster.jobs.begin(), cluster.jobs.end());
  return all;
}

Usage RunResult::usage() const {
  Usage total;
  for (const ClusterReport& cluster : clusters) {
    total.cost += cluster.usage.cost;
    total.node_time += cluster.usage.node_time;
  }
  return total;
}

bool RunResult::any(Outcome outcome) const {
  return std::ranges::count(jobs(), outcome, &JobReport::outcome) > 0;
}

}  // namespace pacer
