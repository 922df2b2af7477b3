#pragma once

#include <optional>

#include "core/service.h"

namespace pacer {

/// Each is empty while it does not apply.
struct SpareState {
  std::optional<int> steps_spare;  ///< In a row, in which the model says that a node fewer would do.

  // Of the latest steps in a row in which a whole node had no work:
  std::optional<double> steps_idle;  ///< their number, each by the share of it that had jobs;
  std::optional<int> fewest_idle;
  std::optional<double> most_clients;
  std::optional<double> most_busy;

  // The load that left idle the nodes which were last let go.
  std::optional<double> ample_for_clients;
  std::optional<double> ample_for_busy;

  void stored_as(auto& fields) {
    fields.number("steps_spare", steps_spare);
    fields.number("steps_idle", steps_idle);
    fields.number("fewest_idle", fewest_idle);
    fields.number("most_clients", most_clients);
    fields.number("most_busy", most_busy);
    fields.number("ample_for_clients", ample_for_clients);
    fields.number("ample_for_busy", ample_for_busy);
  }
};

struct SmallCluster {
  int nodes = 0;
  bool is_on_target = false;
  bool has_room = false;  ///< By the model, a node fewer would keep it so, with its margin.
  double room_steps = 0;  ///< For how long the model must say that.
  double idle_steps = 0;  ///< For how long nodes must be idle.
};

/// The PI's margins are parts of a node, which add up to most of a small cluster, and its model takes an idle
/// node for one that helps. So a small cluster is asked directly how many nodes are of use to it. Takes this
/// step into `state`. Nothing if that is left to the PI.
[[nodiscard]] std::optional<int> nodes_of_use(const SmallCluster& cluster, const Service& service,
                                              SpareState& state);

}  // namespace pacer
