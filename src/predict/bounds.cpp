// "Automating Platform Selection for MapReduce Processing in the Cloud": the bounds-based model.
#include "predict/log_model.h"
#include "sim/makespan.h"

namespace pacer {
namespace {

class Bounds : public LogModel {
 public:
  using LogModel::LogModel;

 private:
  [[nodiscard]] double time_s(const Workload& workload, Capacity capacity) const override {
    const Makespan bounds = makespan(workload, capacity);
    return (bounds.lower_s + bounds.upper_s) / 2;
  }
};

}  // namespace

std::unique_ptr<Model> fit_bounds(const Experience& experience, const FitOptions& options) {
  return std::make_unique<Bounds>(experience, options, "bounds");
}

}  // namespace pacer
