#include "control/registry.h"

#include <fmt/core.h>

#include "core/errors.h"
#include "core/text.h"

namespace pacer {

const std::vector<PolicyKind>& policy_kinds() {
  static const std::vector<PolicyKind> kinds = {
      {.name = "forecast",
       .summary = "simulates the rest of the job and takes the cheapest safe size",
       .make = make_forecast},
      {.name = "fixed",
       .summary = "the planned size, never changed",
       .make = make_fixed,
       .resizes = false,
       .keeps_planned_size = true},
      {.name = "headroom-10",
       .summary = "the size that the median needs plus 10%, never changed",
       .make = make_headroom_10,
       .resizes = false},
      {.name = "headroom-30",
       .summary = "the size that the median needs plus 30%, never changed",
       .make = make_headroom_30,
       .resizes = false},
      {.name = "backlog",
       .summary = "imitates dynamic allocation: doubles while tasks wait",
       .make = make_backlog},
      {.name = "threshold",
       .summary = "grows once the forecast has been 10% late for a while",
       .make = make_threshold},
      {.name = "multiview",
       .summary = "the same with a trained network for its forecast; see pacer train",
       .make = make_multiview,
       .in_every_backtest = false,
       .needs_network = true},
      {.name = "cores",
       .summary = "keeps its size, and caps each worker's CPU to what the deadline needs",
       .make = make_cores,
       .in_every_backtest = false,
       .resizes = false,
       .caps_cpu = true}};
  return kinds;
}

const PolicyKind& policy_kind(const std::string& name) {
  std::vector<std::string> names;
  for (const PolicyKind& kind : policy_kinds()) {
    if (kind.name == lower(name)) return kind;
    names.push_back(kind.name);
  }
  throw InputError(
      {.cause = fmt::format("there is no policy '{}'", name), .remedy = "use one of: " + join(names)});
}

}  // namespace pacer
