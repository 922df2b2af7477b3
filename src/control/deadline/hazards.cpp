#include "control/deadline/hazards.h"

#include <algorithm>

#include "control/deadline/tuning.h"

namespace pacer {
namespace {

/// `exposure` and `of_one_run` have the same unit, and the rate is for one of that.
double rate_of(double count, double exposure, double prior_per_run, double of_one_run) {
  const double runs = ForecastTuning::prior_runs;
  return (count + runs * prior_per_run) / std::max(1e-9, exposure + runs * of_one_run);
}

double mean_size_of(const Climate::Tally& tally) {
  const double weight = ForecastTuning::prior_surprises;
  return (tally.log_sizes + weight * ForecastTuning::surprise_size) / (tally.count + weight);
}

}  // namespace

Hazards hazards_of(const Climate& climate, const RunScale& run) {
  const double larger_inputs = ForecastTuning::larger_inputs_per_run *
                               (run.is_input_announced ? ForecastTuning::announced_discount : 1);
  const double losses = run.is_spot ? ForecastTuning::spot_losses_per_run : ForecastTuning::losses_per_run;
  return {
      .slowdowns_per_s = rate_of(climate.slowdowns.count, climate.run_time.count(),
                                 ForecastTuning::slowdowns_per_run, run.time.count()),
      .slowdown_size = mean_size_of(climate.slowdowns),
      .losses_per_node_s = rate_of(climate.losses, climate.node_time.count(), losses, run.node_time.count()),
      .larger_input_chance = rate_of(climate.larger_inputs.count, climate.runs, larger_inputs, 1),
      .larger_input_size = mean_size_of(climate.larger_inputs)};
}

}  // namespace pacer
