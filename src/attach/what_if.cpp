#include "attach/what_if.h"

#include <fmt/core.h>

#include "sim/profile.h"
#include "sim/simulator.h"
#include "world/attached_trial.h"

namespace pacer {
namespace {

/// A replay decides less often than a real run, so that a job of hours takes it seconds.
constexpr int decisions_in_a_replay = 100;

/// The replay is not exact enough to claim less.
constexpr double least_saving_claimed = 0.05;

}  // namespace

SteeredEstimate if_steered(const Trace& trace, PolicyInputs inputs, const Tariff& tariff,
                           const DriverSight& driver) {
  RunSpec& spec = inputs.spec;
  const Seconds outside = std::exchange(spec.boot, {}) + std::exchange(spec.exit_lag, {});
  spec.deadline = std::max(spec.deadline - outside, spec.period);
  const Workload truth = workload_of(trace);
  const auto time_on = [&](int nodes) {
    return Seconds{replay_s(truth, {nodes * spec.slots_per_node, truth.shape.storage_mb_per_slot})};
  };
  const Seconds span = std::max(time_on(spec.max_nodes), std::min(spec.deadline, time_on(spec.min_nodes)));
  spec.period = std::max(spec.period, span / decisions_in_a_replay);

  World world{{.truth = truth,
               .slots_per_node = spec.slots_per_node,
               .boot = spec.join,
               .drain_awaits_readers = spec.drain_awaits_readers}};
  VirtualDriver replayed{world,
                         {.driver = driver.driver,
                          .executor_memory_gib = driver.executor_memory_gib,
                          .cores_per_slot = driver.cores_per_slot,
                          .orders_are_binding = spec.orders_are_binding}};
  const TrialResult result = SimulatedAttachment{world, replayed, inputs, tariff}.steer_by(make_forecast);
  return {result.finish + outside, result.cost, result.met};
}

std::string in_words(const SteeredEstimate& estimate, double real_cost, const Tariff& tariff) {
  const double saving = 1 - estimate.cost / real_cost;
  const std::string gain = saving >= least_saving_claimed ? fmt::format("{:.0f}%", 100 * saving) : "nothing";
  return fmt::format("estimate: steering would have saved {}. The job would have ended {} after {}, for {}",
                     gain, estimate.on_time ? "on time" : "late", format_duration(estimate.time),
                     format_cost(estimate.cost, tariff.unit));
}

}  // namespace pacer
