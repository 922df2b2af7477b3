#include "predict/predictor.h"

#include "core/abandon.h"
#include "core/errors.h"
#include "core/statistics.h"
#include "predict/change.h"

namespace pacer {
namespace {

constexpr int calibration_folds = 8;
constexpr double longest_s = 1e12;

Estimate on_unseen_type(Estimate estimate) {
  return {estimate.time_s, std::hypot(estimate.spread, doubt_of_unseen_type)};
}

std::vector<HeldOut> cross_validate(const Experience& experience, const ModelKind& kind, FitOptions options) {
  options.cache = nullptr;
  std::vector<HeldOut> held_out;
  for (const std::vector<int>& fold : folds_of(experience, calibration_folds)) {
    try {
      const auto model = kind.fit(experience.without(fold), options);
      for (const int index : fold)
        held_out.push_back({index, model->estimate(experience.configurations()[index].setup)});
    } catch (const InputError&) {
      continue;  // Too little is left without this fold; the bound then stays wide.
    }
  }
  return held_out;
}

}  // namespace

std::vector<std::vector<int>> folds_of(const Experience& experience, int count) {
  const int configurations = count_of(experience.configurations());
  if (configurations < 2) return {};
  std::vector<std::vector<int>> folds(std::min(count, configurations));
  for (int index = 0; index < configurations; ++index) folds[index % folds.size()].push_back(index);
  return folds;
}

Predictor::Predictor(Experience experience, const PredictorOptions& options)
    : experience_(std::move(experience)),
      model_name_(model_kind(options.model).name),
      confidence_(options.confidence),
      follows_cluster_(options.fit.parallelism_follows_cluster) {
  const ModelKind& kind = model_kind(options.model);
  if (kind.fit == fit_auto && !experience_.change()) {
    if (const auto change = find_change(experience_)) experience_.mark_change(change->first, change->second);
  }
  model_ = kind.fit(experience_, options.fit);
  const auto own = model_->held_out();
  const Calibration calibration{experience_, own ? *own : cross_validate(experience_, kind, options.fit)};
  multiplier_ = calibration.multiplier(confidence_);
  scale_ = calibration.scale();
}

/// Logs that name no type may well be of the one that is asked about. Their runs then say the most about it.
std::optional<Setup> Predictor::on_recorded_machines(const Setup& setup) const {
  const InstanceType& own = experience_.latest().type;
  if (own.vcpus > 0 || experience_.exemplar() == nullptr || experience_.has_run_on(setup.type.name))
    return std::nullopt;
  Setup recorded = setup;
  recorded.type = own;
  const int per_node = experience_.slots_per_node(own);
  recorded.nodes = (setup.slots + per_node - 1) / per_node;
  return recorded;
}

Estimate Predictor::estimate(const Setup& setup) const {
  stop_if_abandoned();
  const std::optional<Setup> recorded = on_recorded_machines(setup);
  return recorded ? on_unseen_type(model_->estimate(*recorded)) : model_->estimate(setup);
}

Forecast Predictor::floor(const Setup& setup) const {
  stop_if_abandoned();
  const std::optional<Setup> recorded = on_recorded_machines(setup);
  return bounded(recorded ? on_unseen_type(model_->floor(*recorded)) : model_->floor(setup));
}

Forecast Predictor::bounded(Estimate estimate) const {
  const double time_s = std::clamp(estimate.time_s, 1e-3, longest_s);
  return {Seconds{time_s}, Seconds{std::min(longest_s, time_s * std::exp(multiplier_ * estimate.spread))}};
}

}  // namespace pacer
