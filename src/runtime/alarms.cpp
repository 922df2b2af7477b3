#include "runtime/alarms.h"

#include <fmt/format.h>

namespace pacer {
namespace {

constexpr int missed_readings_worth_a_warning = 10;

}  // namespace

void Alarms::check_view(const ClusterView& view) {
  if (!view.notice.empty() && view.notice != engine_notice_) logbook_.warn(view.notice);
  engine_notice_ = view.notice;

  if (view.sight == Sight::Clear) {
    missed_readings_ = 0;
    is_blind_ = false;
  }
  if (view.sight != Sight::Missed) return;
  if (missed_readings_ == 0) blind_since_ = logbook_.now();
  ++missed_readings_;
  if (missed_readings_ != (view.is_read_seldom ? 1 : missed_readings_worth_a_warning)) return;
  is_blind_ = true;
  logbook_.warn("the cluster cannot be seen, so its size is held: " + view.trouble);
}

void Alarms::raise_risk(const std::string& text) {
  const bool is_news = logbook_.warn_once(Topic::AtRisk, text, options_.job);
  if (is_news && options_.on_at_risk) options_.on_at_risk(text);
}

void Alarms::check_deadline(Seconds now, const std::optional<Forecast>& finish) {
  if (!options_.deadline) return;
  const Seconds deadline = *options_.deadline;
  if (now > deadline) {
    if (logbook_.ledger().has_warned(Topic::Late, options_.job)) return;
    const std::string text = "the deadline has passed; the job goes on";
    const bool is_first_sign = !logbook_.ledger().has_warned(Topic::AtRisk, options_.job);
    logbook_.warn_once(Topic::Late, text, options_.job);
    if (is_first_sign && options_.on_at_risk) options_.on_at_risk(text);
    return;
  }
  // For all that is known, the job has stood still since it was last seen.
  const Seconds unseen = logbook_.now() - blind_since_;
  is_unseen_past_its_margin_ = is_blind_ && finish && finish->time + unseen > deadline;
  if (is_unseen_past_its_margin_) {
    raise_risk(fmt::format("the deadline of {} is at risk: the job has not been seen for {}",
                           format_duration(deadline), format_duration(unseen)));
  }
}

void Alarms::note_that_the_budget_is_spent() {
  logbook_.warn_once(Topic::Budget, "the budget is spent; the job goes on, and no node will be added",
                     options_.job);
}

void Alarms::check_decision(const Decision& decision, const Observation& seen, Sight sight,
                            const RunSpec& spec) {
  if (!decision.warning.empty() && decision.warning != policy_warning_) logbook_.warn(decision.warning);
  policy_warning_ = decision.warning;

  const bool shows_nothing = sight == Sight::Clear && seen.trace == nullptr && !seen.service;
  if (shows_nothing && seen.now > longest_wait_for_an_application(spec)) {
    logbook_.warn_once(
        Topic::NoLog,
        "no application has shown up yet; a job that sets spark.eventLog in its code cannot be steered");
  }
  if (decision.at_risk && decision.finish && !logbook_.ledger().has_warned(Topic::Late, options_.job)) {
    raise_risk(fmt::format("the deadline of {} is at risk: the forecast is {}",
                           format_duration(spec.deadline), format_duration(decision.finish->time)));
  }
}

}  // namespace pacer
