#pragma once

#include <memory>
#include <string>
#include <vector>

#include "advise/pricing.h"
#include "advise/sources.h"
#include "predict/predictor.h"

namespace pacer {

struct Modelling {
  std::string model = PredictorOptions{}.model;
  double confidence = PredictorOptions{}.confidence;
  /// False for a command that pacer runs as it is, so that no stage's task count follows the size.
  bool parallelism_follows_cluster = true;
};

/// Fits one model at one confidence. A stored job's fit is kept for as long as its runs stay the same.
class Fitter {
 public:
  using Fitted = std::shared_ptr<const Predictor>;

  Fitter(Services& services, PriceList& prices, Modelling modelling)
      : services_(services), prices_(prices), modelling_(std::move(modelling)) {}

  [[nodiscard]] Fitted fit(JobHistory job);

  /// For a job of the store, without reading its runs again; null if it has none to learn from.
  [[nodiscard]] Fitted stored(const std::string& name);
  /// That, if one job of the store is all of the sources; else null.
  [[nodiscard]] Fitted stored_if_lone(const Sources& sources);

 private:
  Services& services_;
  PriceList& prices_;
  Modelling modelling_;
};

}  // namespace pacer
