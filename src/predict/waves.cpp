// "BBQ: Elastic MapReduce over Cloud Platforms", equation 7.
#include <set>

#include "core/statistics.h"
#include "predict/features.h"
#include "predict/least_squares.h"
#include "predict/model.h"

namespace pacer {
namespace {

constexpr double block_mb = 134.217728;

/// T = b0 + b1·⌈M/m⌉ + b2·⌈R/r⌉·M/R + b3·⌈R/r⌉·(M/R)·log(M/R) + b4·M + b5·R, with no b negative.
class Waves : public Model {
 public:
  explicit Waves(const Experience& experience) : features_(experience) {
    if (const PastRun* log = experience.exemplar()) {
      for (const Stage& stage : log->trace->stages) {
        if (!stage.skipped)
          usual_maps_ = std::max<double>(usual_maps_, stage.parents.empty() ? stage.task_count : 0);
      }
      if (log->input_mb) mb_per_map_ = *log->input_mb / usual_maps_;
    } else {
      // With no log and no input size, many small maps stand for work that divides freely.
      usual_maps_ = 10'000;
    }
    std::vector<Numbers> rows;
    Numbers times_s;
    for (const Configuration& configuration : experience.configurations()) {
      rows.push_back(terms(configuration.setup));
      times_s.push_back(std::exp(configuration.log_time()));
    }
    coefficients_ = non_negative_least_squares(rows, times_s);
  }

  [[nodiscard]] Estimate estimate(const Setup& setup) const override {
    return {std::max(1e-3, dot(terms(setup), coefficients_)), features_.default_spread(setup)};
  }

 private:
  [[nodiscard]] Numbers terms(const Setup& setup) const {
    const double maps = setup.input_mb ? std::max(1.0, std::round(*setup.input_mb / mb_per_map_))
                                       : usual_maps_ * setup.input_factor;
    const auto given = setup.parameters.find(reducers_parameter);
    const double reduces = given == setup.parameters.end() ? setup.slots : std::max(1.0, given->second);
    const double reduce_load = std::ceil(reduces / setup.slots) * maps / reduces;
    return {1,           std::ceil(maps / setup.slots),
            reduce_load, reduce_load * std::max(0.0, std::log(maps / reduces)),
            maps,        reduces};
  }

  Features features_;
  double usual_maps_ = 1;
  double mb_per_map_ = block_mb;
  Numbers coefficients_;
};

}  // namespace

std::unique_ptr<Model> fit_waves(const Experience& experience, const FitOptions& /*options*/) {
  require_configurations(experience, 3, "waves");
  return std::make_unique<Waves>(experience);
}

}  // namespace pacer
