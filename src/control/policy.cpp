#include "control/policy.h"

#include "plan/search.h"

namespace pacer {

Setup PolicyInputs::setup_at(int nodes) const {
  const Experience& experience = predictor->experience();
  Setup setup = experience.setup_for(question.on(spec.type, nodes));
  setup.slots = nodes * spec.slots_per_node;
  return setup;
}

int PolicyInputs::median_size() const {
  if (predictor == nullptr) return spec.min_nodes;
  int fastest = spec.min_nodes;
  Seconds least = Seconds::max();
  for (const int nodes : distinct_sizes(spec.min_nodes, spec.max_nodes)) {
    const Seconds time = predictor->forecast(setup_at(nodes)).time;
    if (spec.boot + time <= spec.deadline) return nodes;
    // More nodes must be clearly faster.
    if (time < 0.99 * least) {
      fastest = nodes;
      least = time;
    }
  }
  return fastest;
}

}  // namespace pacer
