#pragma once

#include <limits>
#include <map>

#include "cluster/executors/driver_link.h"
#include "world/world.h"

namespace pacer {

/// A driver with pacer's plugin, and its cluster manager, in a world whose machines are its executors. It
/// outlives any pacer, as a real one does.
class VirtualDriver : public DriverLink {
 public:
  struct Options {
    Reservation driver;
    double executor_memory_gib = 0;
    double cores_per_slot = 1;
    int quota = std::numeric_limits<int>::max();  ///< The most executors that are granted at once.
    Seconds quota_until = Seconds::max();
    bool orders_are_binding = false;
  };

  VirtualDriver(World& world, Options options) : world_(world), options_(options) {}

  [[nodiscard]] DriverSight look() override;
  void tell(const ExecutorOrder& order) override;

 private:
  void manage(const JobStatus& status);

  World& world_;
  Options options_;
  ExecutorOrder order_;
  DriverSight sight_;
  int launches_ = 0;
};

}  // namespace pacer
