#include "run/share.h"

#include "control/pipeline_steps.h"

namespace pacer {

std::unique_ptr<Policy> Share::policy(
    PolicyInputs inputs, UnixTime origin,
    std::function<std::unique_ptr<Policy>(const PolicyInputs&)> make) const {
  inputs.spec.confidence = confidence;
  inputs.spec.nodes_handed_on = nodes_handed_on;
  return pipeline::with_moving_deadline(
      [due = due, origin] { return Seconds{due() - origin}; },
      [inputs = std::move(inputs), make = std::move(make)](Seconds deadline) mutable {
        inputs.spec.deadline = deadline;
        return make(inputs);
      });
}

}  // namespace pacer
