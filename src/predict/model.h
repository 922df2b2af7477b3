#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "predict/experience.h"
#include "sim/simulator.h"

namespace pacer {

/// A model's answer before calibration.
struct Estimate {
  double time_s = 0;  ///< The median; above zero.
  double spread = 0;  ///< The standard deviation of one run's log time, as the model sees it.
};

/// The spread that a type adds which the job has not run on.
inline constexpr double doubt_of_unseen_type = 0.2;

/// What a model said of a configuration that it was not fitted on.
struct HeldOut {
  int configuration = 0;
  Estimate estimate;
};

/// A job's tasks as they would be on one setup, ready for the simulator.
struct Rehearsal {
  Workload workload;
  Capacity capacity;
};

/// Fitted on a job's runs, and immutable after that: any thread may ask.
class Model {
 public:
  virtual ~Model() = default;

  [[nodiscard]] virtual Estimate estimate(const Setup& setup) const = 0;

  /// Never above the estimate in either field, and far cheaper: searches prune by it.
  [[nodiscard]] virtual Estimate floor(const Setup& setup) const { return estimate(setup); }

  /// Nothing from a model that knows no tasks.
  [[nodiscard]] virtual std::optional<Rehearsal> rehearsal(const Setup& /*setup*/) const {
    return std::nullopt;
  }

  /// From a model that gets these without being fitted again.
  [[nodiscard]] virtual std::optional<std::vector<HeldOut>> held_out() const { return std::nullopt; }
};

struct FitOptions {
  /// False when the job's command is fixed, so that its parallelism will not be set anew for each size.
  bool parallelism_follows_cluster = true;

  /// Gives the numbers kept under a name for these very runs, or computes and keeps them. May be empty.
  std::function<std::vector<double>(const std::string& name,
                                    const std::function<std::vector<double>()>& compute)>
      cache;
};

/// Each throws InputError, saying what is missing, if the history is too little for it.
using Fit = std::unique_ptr<Model>(const Experience&, const FitOptions&);
Fit fit_auto, fit_replay, fit_bounds, fit_waves, fit_capacity, fit_ernest, fit_gp;

struct ModelKind {
  std::string name;
  std::string summary;
  Fit* fit;
};

/// The default first.
[[nodiscard]] const std::vector<ModelKind>& model_kinds();

/// Throws InputError for an unknown name.
[[nodiscard]] const ModelKind& model_kind(const std::string& name);

/// Throws InputError unless the job has run on that many different setups.
void require_configurations(const Experience& experience, int needed, const std::string& model);

}  // namespace pacer
