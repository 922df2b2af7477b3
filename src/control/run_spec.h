#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "control/climate.h"
#include "core/bill.h"

namespace pacer {

/// What a run has agreed to. Times count from its start.
struct RunSpec {
  Seconds deadline{};
  std::optional<double> budget;
  double confidence = 0.95;
  int min_nodes = 1;
  int max_nodes = 1;
  InstanceType type;
  int slots_per_node = 1;
  Bill bill;
  Seconds boot{};                       ///< From ordering a cluster to the start of the application.
  Seconds join{};                       ///< From ordering a node mid-job to its first task.
  Seconds exit_lag{};                   ///< From the end of the application to the end of its command.
  Seconds period{};                     ///< Between decisions.
  std::vector<InstanceType> fallbacks;  ///< For when `type` runs out, best first.
  int bundled_nodes = 0;                ///< Workers that come and go with the master, as EMR's core nodes do.
  std::optional<double> vcpu_quota;     ///< Of the whole cluster, with its master.
  Seconds drain{};  ///< From a leaving node's last task to its release; zero if none was seen.
  bool drain_awaits_readers =
      false;                        ///< A leaving node also outlasts the tasks that may still fetch from it.
  bool orders_are_binding = false;  ///< A node that was asked for comes, and can be let go only then.
  Climate climate;
  int nodes_handed_on = 0;  ///< What the next job of a batch starts with.

  /// The fallback of that name, else `type`.
  [[nodiscard]] const InstanceType& type_named(const std::string& name) const {
    const auto fallback = std::ranges::find(fallbacks, name, &InstanceType::name);
    return fallback == fallbacks.end() ? type : *fallback;
  }
};

/// After that, the job is taken to run unseen.
[[nodiscard]] inline Seconds longest_wait_for_an_application(const RunSpec& spec) {
  return 3 * spec.boot + Seconds{60};
}

/// The time between decisions, where nothing makes it longer.
[[nodiscard]] inline Seconds usual_period(Seconds deadline) {
  constexpr int decisions_within_a_deadline = 100;
  return std::clamp(deadline / decisions_within_a_deadline, Seconds{1}, Seconds{5});
}

}  // namespace pacer
