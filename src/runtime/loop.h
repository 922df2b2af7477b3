#pragma once

#include <functional>
#include <vector>

#include "runtime/alarms.h"
#include "runtime/cluster.h"

namespace pacer {

/// The run as it stands, for a display. Valid during the call that it is given to.
struct Snapshot {
  Seconds now{};
  Headcount nodes;
  double cost = 0;
  const Decision& decision;  ///< The latest.
  const ClusterView& view;
  bool is_at_risk = false;
};

/// On a cluster that serves one job after another, a job's deadline and spending count from its arrival.
struct JobArrival {
  Seconds at{};
  double spent_before = 0;
};

struct LoopOptions {
  Seconds poll{1};
  std::function<void(const Snapshot&)> on_step;
  AlarmOptions alarms;
  /// The policy for a cluster of that size that goes on with another type.
  std::function<const Policy&(const RunSpec&, int nodes)> replan;
  const std::vector<Sample>* samples = nullptr;  ///< For the policy.
  JobArrival arrival;
};

/// The one loop: observe, decide, limit, journal, act, until the job ends or the user interrupts. It runs
/// alike against real clusters and against `world`, and takes over a job whose journal is not empty. A late
/// job is never stopped, and nothing is decided while the job cannot be seen. The cluster is left open.
[[nodiscard]] JobEnding steer(Cluster& cluster, const Policy& policy, Logbook& logbook,
                              const LoopOptions& options);

}  // namespace pacer
