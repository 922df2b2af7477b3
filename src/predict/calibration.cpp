#include "predict/calibration.h"

#include <boost/math/distributions/students_t.hpp>

#include "core/statistics.h"

namespace pacer {
namespace {

/// What makes the bound.
/// They were chosen on the public runs for which docs/results/accuracy.md gives its figures; by what score is
/// not recorded.
struct CalibrationTuning {
  /// The model's own spread counts for this many observed errors.
  static constexpr double prior_weight = 5;
  static constexpr double most_freedom = 12;
  /// In spreads: an error counts as no larger than this.
  static constexpr double wild_miss = 4;
  static constexpr int runs_per_configuration = 5;
};

}  // namespace

Calibration::Calibration(const Experience& experience, const std::vector<HeldOut>& held_out) {
  double squares = 0;
  for (const HeldOut& test : held_out) {
    const std::vector<double>& log_times = experience.configurations()[test.configuration].log_times;
    const int runs = std::min(CalibrationTuning::runs_per_configuration, count_of(log_times));
    for (auto log_time = log_times.end() - runs; log_time != log_times.end(); ++log_time) {
      errors_.push_back((*log_time - std::log(test.estimate.time_s)) / test.estimate.spread);
      squares += std::min(squared(errors_.back()), squared(CalibrationTuning::wild_miss)) / runs;
    }
  }
  const int repeats = experience.scatter().second;
  // Errors beyond the model's spread are believed sooner than errors well within it.
  const double weight = squares > count_of(held_out) ? 1 : CalibrationTuning::prior_weight;
  scale_ = std::sqrt((weight + squares) / (weight + count_of(held_out)));
  freedom_ = std::min(CalibrationTuning::most_freedom,
                      CalibrationTuning::prior_weight + count_of(held_out) / 2.0 + repeats / 4.0);
}

double Calibration::multiplier(double confidence) const {
  if (confidence <= 0.5) return 0;
  const double assumed = scale_ * boost::math::quantile(boost::math::students_t{freedom_}, confidence);
  // One wild run must not set the quantile.
  const bool enough = (1 - confidence) * count_of(errors_) >= 2;
  return enough ? std::max(assumed, quantile(errors_, confidence)) : assumed;
}

}  // namespace pacer
