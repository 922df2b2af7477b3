// "MarVeLScaler", equation 2.
#include "core/statistics.h"
#include "predict/features.h"
#include "predict/least_squares.h"
#include "predict/model.h"

namespace pacer {
namespace {

/// The priors of `capacity`, as logarithms.
/// They were chosen on the public runs for which docs/results/accuracy.md gives its figures; by what score is
/// not recorded.
struct CapacityTuning {
  /// How far a run is believed to stray from the model, and a coefficient from where it starts.
  static constexpr double run_deviation = 0.1;
  static constexpr double coefficient_deviation = 4;
  /// Where the serial time starts, below the quickest run.
  static constexpr double serial_below_quickest = 1.5;
  /// Until the runs say otherwise capacity is the vCPUs', so a node's own and the other resources' start
  /// below it.
  static constexpr double node_below_vcpu = 3;
  static constexpr double others_below_vcpu = 4;
};

/// T = b0 + w / (n·(b2 + b3·vCPUs + b4·memory + b5·disk + b6·Arm)). The paper's b1 cannot be told apart
/// from the others, and is 1. Coefficients are kept as logarithms, so that no capacity is negative.
class CapacityModel : public Model {
 public:
  explicit CapacityModel(const Experience& experience) : features_(experience) {
    std::vector<Row> data;
    Numbers log_times;
    Numbers log_work;
    for (const Configuration& configuration : experience.configurations()) {
      const Setup& setup = configuration.setup;
      const Row row{input_of(setup), resources(setup), configuration.log_time()};
      log_times.push_back(row.log_time);
      log_work.push_back(row.log_time - std::log(row.input / setup.slots));
      data.push_back(row);
    }
    const double serial = std::ranges::min(log_times) - CapacityTuning::serial_below_quickest;
    const double per_vcpu = -median(log_work);
    const double per_node = per_vcpu - CapacityTuning::node_below_vcpu;
    const double per_other = per_vcpu - CapacityTuning::others_below_vcpu;
    const Numbers start = {serial, per_node, per_vcpu, per_other, per_other, per_other};
    const auto misfit = [&](const Numbers& b, Numbers& gradient) {
      double total = 0;
      for (const auto& [input, have, log_time] : data) {
        const double capacity = capacity_of(b, have);
        const double time_s = std::exp(b[0]) + input / capacity;
        const double error = (std::log(time_s) - log_time) / CapacityTuning::run_deviation;
        const double slope = error / CapacityTuning::run_deviation;
        total += squared(error) / 2;
        gradient[0] += slope * std::exp(b[0]) / time_s;
        for (size_t j = 0; j < have.size(); ++j)
          gradient[j + 1] -= slope / time_s * input / squared(capacity) * std::exp(b[j + 1]) * have[j];
      }
      for (size_t j = 0; j < b.size(); ++j) {
        total += squared((b[j] - start[j]) / CapacityTuning::coefficient_deviation) / 2;
        gradient[j] += (b[j] - start[j]) / squared(CapacityTuning::coefficient_deviation);
      }
      return total;
    };
    coefficients_ = minimise(misfit, start, /*reach=*/12, /*evaluations=*/300);
  }

  [[nodiscard]] Estimate estimate(const Setup& setup) const override {
    return {floor(setup).time_s, features_.default_spread(setup)};
  }

  [[nodiscard]] Estimate floor(const Setup& setup) const override {
    return {std::exp(coefficients_[0]) + input_of(setup) / capacity_of(coefficients_, resources(setup)), 0};
  }

 private:
  struct Row {
    double input;
    Numbers resources;
    double log_time;
  };

  [[nodiscard]] double input_of(const Setup& setup) const {
    return std::exp(features_.of(setup)[Features::Input]);
  }

  static Numbers resources(const Setup& setup) {
    const double slots = setup.slots;
    return {1.0 * setup.nodes, slots, setup.nodes * setup.type.memory_gib / 4,
            setup.type.local_disk_gb > 0 ? slots : 0, setup.type.architecture == "arm64" ? slots : 0};
  }

  static double capacity_of(const Numbers& b, const Numbers& have) {
    double capacity = 0;
    for (size_t j = 0; j < have.size(); ++j) capacity += std::exp(b[j + 1]) * have[j];
    return capacity;
  }

  Features features_;
  Numbers coefficients_;
};

}  // namespace

std::unique_ptr<Model> fit_capacity(const Experience& experience, const FitOptions& /*options*/) {
  require_configurations(experience, 2, "capacity");
  return std::make_unique<CapacityModel>(experience);
}

}  // namespace pacer
