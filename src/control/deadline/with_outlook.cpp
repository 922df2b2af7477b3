#include "control/deadline/findings.h"
#include "control/deadline/outlook.h"
#include "control/registry.h"

namespace pacer {
namespace {

class WithOutlook : public Policy {
 public:
  WithOutlook(std::unique_ptr<Policy> policy, const PolicyInputs& inputs)
      : policy_(std::move(policy)),
        spec_(inputs.spec),
        expectation_(expect(inputs, policy_->decide({}).nodes)) {}

  [[nodiscard]] Decision decide(const Observation& seen) const override {
    Decision decision = policy_->decide(seen);
    if (decision.finish || seen.trace == nullptr) return decision;
    const Outlook outlook{expectation_, spec_, seen, Outlook::SlowNodes::Keep};
    decision.finish = forecast_at(std::min(decision.nodes, spec_.max_nodes), outlook);
    decision.is_guess = expectation_.work_s == 0;
    decision.findings = findings_in(outlook.remainder());
    decision.progress = outlook.remainder().progress;
    decision.at_risk = decision.finish->time > spec_.deadline;
    return decision;
  }

 private:
  /// The other policies promise no rescue, so the bound is that of the size held.
  [[nodiscard]] Forecast forecast_at(int nodes, const Outlook& outlook) const {
    Timetable timetable = outlook.timetable();
    timetable.courses.emplace(nodes, outlook.course_at(nodes));
    const Schedule held = schedule_of(std::vector<int>(timetable.phases.size(), nodes), timetable, spec_);
    const Threats threats = outlook.threats();
    return {held.finish, Risk{held, timetable, threats, spec_}.unanswered_bound()};
  }

  std::unique_ptr<Policy> policy_;
  RunSpec spec_;
  Expectation expectation_;
};

}  // namespace

std::unique_ptr<Policy> with_outlook(std::unique_ptr<Policy> policy, const PolicyInputs& inputs) {
  return std::make_unique<WithOutlook>(std::move(policy), inputs);
}

}  // namespace pacer
