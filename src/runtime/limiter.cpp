#include "runtime/limiter.h"

#include <fmt/core.h>

#include <algorithm>

namespace pacer {
namespace {

/// How long from now the `rank`th node is kept: until the schedule first goes below it.
Seconds kept_for(int rank, const Decision& decision, Seconds now, Seconds left) {
  if (!decision.intent) return left;
  const std::vector<PlannedSize>& sizes = decision.intent->sizes;
  const auto below = std::find_if(sizes.begin() + 1, sizes.end(),
                                  [&](const PlannedSize& size) { return size.nodes < rank; });
  return below == sizes.end() ? left : std::clamp(below->at - now, Seconds{}, left);
}

/// The most nodes, up to those decided, that the budget pays for. Later growth is judged when it comes.
int affordable_nodes(const Decision& decision, const Observation& seen, const RunSpec& spec, double budget) {
  // A policy with no forecast is assumed to keep what it buys until the deadline.
  const Seconds left =
      std::max(spec.join, (decision.finish ? decision.finish->time : spec.deadline) - seen.now);
  // What is held already has been charged its minimum.
  const Bill by_the_second{.minimum = {},
                           .master_type = spec.bill.master_type,
                           .surcharge = spec.bill.surcharge,
                           .spot = spec.bill.spot};
  double total = seen.spent + (seen.wanted == 0 ? spec.bill : by_the_second).master_cost(spec.type, left);
  for (int rank = 1; rank <= decision.nodes; ++rank) {
    const Bill& bill = rank <= seen.wanted ? by_the_second : spec.bill;
    total += bill.worker_cost(spec.type, kept_for(rank, decision, seen.now, left));
    if (total > budget) return std::max({rank - 1, seen.wanted, spec.min_nodes});
  }
  return decision.nodes;
}

}  // namespace

Decision limited(Decision decision, const Observation& seen, const RunSpec& spec) {
  const auto hold_to = [&](int nodes, std::string_view limit) {
    decision.reason += fmt::format(" (held to {} by {})", nodes, limit);
    decision.nodes = nodes;
  };
  if (decision.nodes > spec.max_nodes) hold_to(spec.max_nodes, "the largest size");
  if (decision.nodes < spec.min_nodes) hold_to(spec.min_nodes, "the smallest size");

  if (spec.budget && decision.nodes > seen.wanted) {
    const int nodes = affordable_nodes(decision, seen, spec, *spec.budget);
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
