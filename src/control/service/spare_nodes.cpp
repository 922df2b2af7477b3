#include "control/service/spare_nodes.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace pacer {
namespace {

/// Of a node or a client: a sensor's means over a period are not exact.
constexpr double sensor_rounding = 0.01;

/// Whole ones, if the work that was sensed fell within this share of the period.
int idle_nodes(const Service& service, double share) {
  if (!service.busy_nodes) return 0;
  const double busy = share > 0 ? *service.busy_nodes / share : 0;
  return static_cast<int>(std::max(0.0, service.ready_nodes - busy + sensor_rounding));
}

}  // namespace

std::optional<int> nodes_of_use(const SmallCluster& cluster, const Service& service, SpareState& state) {
  const SpareState before = std::exchange(state, {});
  if (!cluster.is_on_target) return std::nullopt;
  const double clients = std::ceil(service.clients - sensor_rounding);
  const double busy = service.busy_nodes.value_or(0);
  const bool is_ample =
      before.ample_for_clients >= clients && before.ample_for_busy >= busy - sensor_rounding;
  if (is_ample)
    state = {.ample_for_clients = before.ample_for_clients, .ample_for_busy = before.ample_for_busy};

  if (const int idle = idle_nodes(service, 1); idle > 0) {
    // A lull tells nothing of what a job can use, and a job that has every node for half of the period needs
    // them all. Such a step only counts against, as a sensor of the moment sees the same at any job's start.
    const double with_jobs = std::min(1.0, service.clients);
    const int idle_under_jobs = idle_nodes(service, with_jobs);
    const double weight = idle_under_jobs > 0 ? with_jobs : -with_jobs;
    state.steps_idle = std::max(0.0, before.steps_idle.value_or(0) + weight);
    state.fewest_idle = std::min(std::max(1, idle_under_jobs), before.fewest_idle.value_or(idle));
    state.most_clients = std::max(clients, before.most_clients.value_or(clients));
    state.most_busy = std::max(busy, before.most_busy.value_or(busy));
    if (*state.steps_idle >= cluster.idle_steps) {
      // Under advice that nobody follows, the nodes that are ready are not those that were wanted.
      const int at_work = static_cast<int>(std::lround(service.ready_nodes)) - *state.fewest_idle;
      state = {.ample_for_clients = state.most_clients, .ample_for_busy = state.most_busy};
      return std::min(cluster.nodes, at_work);
    }
  }

  if (cluster.has_room) state.steps_spare = before.steps_spare.value_or(0) + 1;
  if (state.steps_spare >= cluster.room_steps) {
    state = {};
    return cluster.nodes - 1;
  }

  // Else the PI would buy the idle nodes back, for a margin that they cannot give.
  return is_ample ? std::optional{cluster.nodes} : std::nullopt;
}

}  // namespace pacer
