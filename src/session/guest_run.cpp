#include "session/guest_run.h"

#include "core/errors.h"
#include "core/variant.h"

namespace pacer {
namespace {

RunRecord record_for_job(std::string id, const RunRecord& host, const std::string& job, Seconds deadline,
                         Seconds came_at) {
  return {.id = std::move(id),
          .job = job,
          .target = host.target,
          .policy = host.policy,
          .instance_type = host.instance_type,
          .started_at = host.started_at + came_at.count(),
          .deadline = deadline,
          .cost_unit = host.cost_unit,
          .started_by = host.started_by};
}

}  // namespace

GuestRun::GuestRun(Session& host, Interruption& interruption, const std::string& job, Seconds deadline,
                   JobArrival arrival, std::string id)
    : host_(host),
      arrival_(arrival),
      record_(record_for_job(std::move(id), host.record(), job, deadline, arrival.at)),
      log_(host.services().store().run_log()),
      lease_(host.services(), record_.id),
      clock_(record_.started_at, interruption, lease_),
      journal_(log_.journal(record_.id)),
      logbook_(*journal_, clock_),
      sampled_at_(host.clock().now()) {
  save();
  host_.relay_to([this](const Entry& entry) { copy(entry); });
}

GuestRun::~GuestRun() {
  host_.relay_to({});
  if (record_.state == RunState::Running && !host_.lease().is_lost()) {
    record_.state = RunState::Interrupted;
    record_.ui.clear();
    save();
  }
}

/// Nothing of machines: cleaning up after this run must not release any.
void GuestRun::copy(const Entry& entry) {
  if (is<event::Decided>(entry.event) || is<event::Warned>(entry.event) || is<event::Switched>(entry.event))
    logbook_.record_at(entry.at - arrival_.at, entry.event);
}

void GuestRun::follow(const Snapshot& snapshot) {
  // The cluster may have had the right size already, so that the host's run records no change.
  if (logbook_.ledger().wanted() == 0 && snapshot.decision.nodes > 0)
    logbook_.record(event::Decided{snapshot.decision.nodes, snapshot.decision.reason});
  record_.elapsed = snapshot.now - arrival_.at;
  record_.cost = snapshot.cost - arrival_.spent_before;
  if (host_.samples().empty() || host_.samples().back().at <= sampled_at_) return;
  copy_sample();
  if (!snapshot.view.ui.empty()) record_.ui = host_.record().ui;
  save();
}

void GuestRun::copy_sample() try {
  Sample sample = host_.samples().back();
  sampled_at_ = sample.at;
  sample.at -= arrival_.at;
  sample.values["cost"] -= arrival_.spent_before;
  for (const char* forecast : {"finish_s", "upper_s"}) {
    if (sample.values.contains(forecast)) sample.values[forecast] -= forecasts_shift_.count();
  }
  log_.add_sample(record_.id, sample);
} catch (const ServiceError& error) {
  host_.logbook().warn_of_store(error.what());
}

void GuestRun::end(const JobEnding& ending, const Usage& usage) {
  if (ending.outcome == Outcome::Failed && !ending.failure.empty()) warn("the job failed: " + ending.failure);
  record_.state = state_after(ending.outcome);
  record_.elapsed = std::max(Seconds{}, ending.at - arrival_.at);
  record_.cost = usage.cost - arrival_.spent_before;
  record_.ui.clear();
  save();
}

/// A store that cannot be written must not cost the job its steering.
void GuestRun::save() try { log_.save(record_); } catch (const ServiceError& error) {
  host_.logbook().warn_of_store(error.what());
}

}  // namespace pacer
