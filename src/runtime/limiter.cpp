#include "runtime/limiter.h"

#include <fmt/core.h>

#include <algorithm>

namespace pacer {

Decision limited(Decision decision, const Observation& seen, const RunSpec& spec) {
  const auto hold_to = [&](int nodes, std::string_view limit) {
    decision.reason += fmt::format(" (held to {} by {})", nodes, limit);
    decision.nodes = nodes;
  };
  if (decision.nodes > spec.max_nodes) hold_to(spec.max_nodes, "the largest size");
  if (decision.nodes < spec.min_nodes) hold_to(spec.min_nodes, "the smallest size");

  // A schedule has priced its own releases.
  if (spec.budget && decision.nodes > seen.wanted &&
      !(decision.intent && decision.intent->cost <= *spec.budget)) {
    // A policy with no forecast is assumed to keep what it buys until the deadline.
    const Seconds left =
        std::max(spec.join, (decision.finish ? decision.finish->time : spec.deadline) - seen.now);
    const auto total = [&](int nodes) {
      if (seen.wanted == 0) return seen.spent + spec.bill.cost(spec.type, nodes, left);
      const Bill by_the_second{.minimum = {},
                               .master_type = spec.bill.master_type,
                               .surcharge = spec.bill.surcharge,
                               .spot = spec.bill.spot};
      return seen.spent + by_the_second.cost(spec.type, seen.wanted, left) +
             (nodes - seen.wanted) * spec.bill.worker_cost(spec.type, left);
    };
    int nodes = decision.nodes;
    while (nodes > std::max(seen.wanted, spec.min_nodes) && total(nodes) > *spec.budget) --nodes;
    if (nodes < decision.nodes) hold_to(nodes, "the budget");
  }

  const auto pinned = static_cast<int>(std::ranges::count_if(
      seen.nodes, [](const NodeView& node) { return node.pinned && node.state == NodeState::Working; }));
  if (decision.nodes < std::min(pinned, seen.wanted))
    hold_to(std::min(pinned, seen.wanted), "nodes that the job still needs");

  const bool lets_nodes_go = decision.nodes < seen.wanted || !decision.retire.empty();
  // Shuffle blocks move to the nodes that stay, and Spark gives up on a stage after four failed fetches.
  const bool too_soon = seen.now - seen.last_change < 2 * spec.period;
  if (lets_nodes_go && (too_soon || !seen.can_drain)) {
    hold_to(std::max(decision.nodes, seen.wanted),
            seen.can_drain ? "the rate of change" : "an engine that cannot drain");
    decision.retire.clear();
  }
  return decision;
}

}  // namespace pacer
