#pragma once

#include <memory>
#include <string>
#include <vector>

#include "predict/calibration.h"
#include "predict/model.h"

namespace pacer {

struct PredictorOptions {
  std::string model = "auto";
  double confidence = 0.95;
  FitOptions fit;
};

/// A fitted and calibrated model of one job. Any thread may ask.
class Predictor {
 public:
  /// Throws InputError if the history is too little for the model.
  Predictor(Experience experience, const PredictorOptions& options);

  [[nodiscard]] const Experience& experience() const { return experience_; }
  [[nodiscard]] const std::string& model_name() const { return model_name_; }
  [[nodiscard]] double confidence() const { return confidence_; }
  [[nodiscard]] bool follows_cluster() const { return follows_cluster_; }

  /// Finite and positive, with the bound never below the median.
  [[nodiscard]] Forecast forecast(const Setup& setup) const { return bounded(estimate(setup)); }

  /// Never above `forecast` in either field, and far cheaper.
  [[nodiscard]] Forecast floor(const Setup& setup) const;

  /// The calibrated standard deviation of log time.
  [[nodiscard]] double spread(const Setup& setup) const { return scale_ * estimate(setup).spread; }

  [[nodiscard]] std::optional<Rehearsal> rehearsal(const Setup& setup) const {
    return model_->rehearsal(setup);
  }

 private:
  [[nodiscard]] Estimate estimate(const Setup& setup) const;
  [[nodiscard]] std::optional<Setup> on_recorded_machines(const Setup& setup) const;
  [[nodiscard]] Forecast bounded(Estimate estimate) const;

  Experience experience_;
  std::string model_name_;
  double confidence_;
  bool follows_cluster_;
  std::unique_ptr<Model> model_;
  double multiplier_ = 0;
  double scale_ = 1;
};

/// Divides the configurations into at most `count` folds, each spread over the job's history.
[[nodiscard]] std::vector<std::vector<int>> folds_of(const Experience& experience, int count);

}  // namespace pacer
