// "MarVeLScaler": the Scale Controller's trigger and Algorithm 1.
#include <fmt/core.h>

#include "control/deadline/lateness.h"
#include "control/deadline/outlook.h"

namespace pacer {
namespace {

constexpr double trigger_ratio = 1.1;
constexpr double wait_share = 60.0 / 1700;  // The paper's minute, as a share of its deadline.

/// Grows when the predicted time has been a tenth over the deadline for a while, to the fewest nodes that
/// are on time after their boot. It never shrinks. It gets the same predictor as `forecast`.
class Threshold : public Policy {
 public:
  explicit Threshold(const PolicyInputs& inputs)
      : spec_(inputs.spec),
        start_(inputs.start_nodes.value_or(inputs.median_size())),
        expectation_(expect(inputs, start_)) {}

  [[nodiscard]] Decision decide(const Observation& seen) const override {
    if (seen.wanted == 0) return {.nodes = start_, .reason = "the size that the median forecast needs"};
    if (seen.trace == nullptr) return {.nodes = seen.wanted, .reason = "the job has not started"};
    const Outlook outlook{expectation_, spec_, seen, Outlook::SlowNodes::Keep};
    const double ratio = outlook.finish_at(seen.wanted) / spec_.deadline;
    if (ratio <= trigger_ratio)
      return {.nodes = seen.wanted, .reason = "the predicted time is within the threshold"};
    const Seconds since = restored<Lateness>(seen.state).since.value_or(seen.now);
    if (seen.now - since < wait_share * spec_.deadline) {
      return {.nodes = seen.wanted,
              .reason = "waiting to see whether it stays late",
              .state = saved(Lateness{since})};
    }
    int nodes = std::min(seen.wanted + 1, spec_.max_nodes);
    while (nodes < spec_.max_nodes && outlook.finish_at(nodes) > spec_.deadline) ++nodes;
    return {.nodes = nodes, .reason = fmt::format("the predicted time is {:.2f} times the deadline", ratio)};
  }

 private:
  RunSpec spec_;
  int start_;
  Expectation expectation_;
};

}  // namespace

std::unique_ptr<Policy> make_threshold(const PolicyInputs& inputs) {
  return std::make_unique<Threshold>(inputs);
}

}  // namespace pacer
