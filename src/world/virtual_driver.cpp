#include "world/virtual_driver.h"

#include <algorithm>

#include "core/errors.h"
#include "core/statistics.h"

namespace pacer {

DriverSight VirtualDriver::look() {
  const Seconds now = world_.clock().now();
  sight_.drivers = 1;
  sight_.driver_time = now;
  sight_.driver = options_.driver;
  sight_.executor_memory_gib = options_.executor_memory_gib;
  sight_.cores_per_slot = options_.cores_per_slot;
  try {
    world_.engine().submit();
    const JobStatus status = world_.engine().poll();
    sight_.contact = Contact::Heard;
    sight_.trace = status.trace;
    sight_.began = Seconds{status.trace->started_at};
    sight_.reported_at = now;
    if (status.outcome != Outcome::Unfinished) sight_.ending = {status.outcome, "", now};
  } catch (const TransientError&) {
    sight_.contact = Contact::Silent;
  }
  return sight_;
}

void VirtualDriver::tell(const ExecutorOrder& order) {
  if (sight_.contact == Contact::Silent) return;
  order_ = order;
  try {
    manage(world_.engine().poll());
  } catch (const ServiceError&) {
    return;  // A cluster manager tries again by itself, and tells the driver nothing.
  }
}

/// As in Spark, a lower total withdraws requests but ends no executor.
void VirtualDriver::manage(const JobStatus& status) {
  Provider& provider = world_.provider();
  std::vector<std::string> starting;
  int working = 0;
  int held = 0;
  for (const Machine& machine : provider.list("")) {
    if (machine.up) world_.engine().admit(machine);
    const auto found = status.workers.find(machine.id);
    const Worker worker = found == status.workers.end() ? Worker{} : found->second;
    if (worker.state == WorkerState::Drained) {
      provider.release({machine.id});
      continue;
    }
    ++held;
    if (!machine.up)
      starting.push_back(machine.id);
    else if (worker.executor >= 0 &&
             std::ranges::count(order_.retire, status.trace->executors[worker.executor].id) > 0)
      world_.engine().drain(machine);
    else
      ++working;
  }
  while (!options_.orders_are_binding && !starting.empty() && working + count_of(starting) > order_.total) {
    provider.release({starting.back()});
    starting.pop_back();
  }

  int missing = order_.total - working - count_of(starting);
  if (world_.clock().now() < options_.quota_until) missing = std::min(missing, options_.quota - held);
  if (missing > 0)
    (void)provider.launch({.token = std::to_string(++launches_), .role = Role::Worker, .count = missing});
}

}  // namespace pacer
