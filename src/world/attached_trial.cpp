#include "world/attached_trial.h"

namespace pacer {
namespace {

constexpr int looks_per_decision = 4;

}  // namespace

SimulatedAttachment::SimulatedAttachment(World& world, DriverLink& driver, const PolicyInputs& inputs,
                                         const Tariff& tariff)
    : inputs_(inputs),
      logbook_(world.journal(), world.clock()),
      cluster_(driver, logbook_,
               {.spec = inputs.spec,
                .tariff = tariff,
                .has_history = inputs.predictor != nullptr,
                .least_grace = inputs.spec.join}) {}

TrialResult SimulatedAttachment::steer_by(MakePolicy* make, std::function<void(const Snapshot&)> on_step) {
  std::unique_ptr<Policy> policy;
  const auto plan_policy = [&](const RunSpec& spec, int /*nodes*/) -> const Policy& {
    inputs_.spec = spec;
    policy = make(inputs_);
    return *policy;
  };
  const Seconds deadline = inputs_.spec.deadline;
  const JobEnding ending = steer(cluster_, plan_policy(cluster_.spec(), 0), logbook_,
                                 {.poll = cluster_.spec().period / looks_per_decision,
                                  .on_step = std::move(on_step),
                                  .alarms = {.deadline = deadline},
                                  .replan = plan_policy});
  return {.met = ending.outcome == Outcome::Succeeded && ending.at <= deadline,
          .finish = ending.at,
          .cost = cluster_.usage().cost,
          .decisions = logbook_.ledger().decisions()};
}

}  // namespace pacer
