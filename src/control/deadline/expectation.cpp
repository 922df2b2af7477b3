#include "control/deadline/expectation.h"

#include <algorithm>
#include <cmath>

#include "plan/search.h"
#include "sim/simulator.h"

namespace pacer {
namespace {

std::map<int, double> corrections_of(const PolicyInputs& inputs, const Expectation& expectation) {
  std::map<int, double> corrections;
  // With a single setup in the history, the predictor knows no more of other sizes than the replay does.
  if (!expectation.workload.stages.empty() && inputs.predictor->experience().configurations().size() < 2)
    return corrections;
  for (const int nodes : sample_sizes(1, inputs.spec.max_nodes, ForecastTuning::sizes_sampled)) {
    const Setup setup = inputs.setup_at(nodes);
    const double replayed_s =
        expectation.workload.stages.empty()
            ? expectation.serial_s + expectation.work_s / setup.slots
            : replay_s(expectation.workload, {setup.slots, expectation.storage_mb_per_slot});
    corrections[setup.slots] = inputs.predictor->forecast(setup).time.count() / std::max(1e-3, replayed_s);
  }
  return corrections;
}

}  // namespace

double Expectation::correction(int slots) const {
  if (corrections.empty()) return 1;
  const auto above = corrections.lower_bound(slots);
  if (above == corrections.begin()) return above->second;
  const auto below = std::prev(above);
  if (above == corrections.end()) return below->second;
  const double share = std::log(1.0 * slots / below->first) / std::log(1.0 * above->first / below->first);
  return std::lerp(below->second, above->second, share);
}

Expectation expect(const PolicyInputs& inputs, int nodes) {
  if (inputs.predictor == nullptr) return {};
  const Setup setup = inputs.setup_at(nodes);
  const Forecast here = inputs.predictor->forecast(setup);
  const Forecast doubled = inputs.predictor->forecast(inputs.setup_at(2 * nodes));
  const double parallel_s =
      std::clamp(2 * (here.time - doubled.time).count(),
                 ForecastTuning::least_parallel_share * here.time.count(), here.time.count());
  Expectation expectation{.work_s = parallel_s * setup.slots,
                          .serial_s = here.time.count() - parallel_s,
                          .doubt = inputs.predictor->spread(setup),
                          .is_input_announced = inputs.question.tells_the_input()};
  expectation.scatter = std::max(expectation.scatter, inputs.predictor->experience().scatter().first / 2);
  if (auto rehearsal = inputs.predictor->rehearsal(setup)) {
    expectation.workload = std::move(rehearsal->workload);
    expectation.storage_mb_per_slot = rehearsal->capacity.storage_mb_per_slot;
    expectation.habits = habits_of(inputs.predictor->experience());
  }
  expectation.corrections = corrections_of(inputs, expectation);
  return expectation;
}

}  // namespace pacer
