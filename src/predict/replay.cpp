#include "predict/log_model.h"

namespace pacer {
namespace {

class Replay : public LogModel {
 public:
  using LogModel::LogModel;

 private:
  [[nodiscard]] double time_s(const Workload& workload, Capacity capacity) const override {
    return replay_s(workload, capacity);
  }
};

}  // namespace

std::unique_ptr<Model> fit_replay(const Experience& experience, const FitOptions& options) {
  return std::make_unique<Replay>(experience, options, "replay");
}

}  // namespace pacer
