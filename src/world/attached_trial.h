#pragma once

#include <functional>

#include "cluster/executors/executor_cluster.h"
#include "world/trial.h"
#include "world/virtual_driver.h"

namespace pacer {

/// One pacer's life with a driver in a world. It takes over from the world's journal.
class SimulatedAttachment {
 public:
  SimulatedAttachment(World& world, DriverLink& driver, const PolicyInputs& inputs, const Tariff& tariff);

  [[nodiscard]] TrialResult steer_by(MakePolicy* make, std::function<void(const Snapshot&)> on_step = {});
  [[nodiscard]] const Cluster& cluster() const { return cluster_; }

 private:
  PolicyInputs inputs_;
  Logbook logbook_;
  ExecutorCluster cluster_;
};

}  // namespace pacer
