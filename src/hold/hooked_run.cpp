#include "hold/hooked_run.h"

#include "core/errors.h"
#include "core/variant.h"

namespace pacer {
namespace {

RunRecord record_for_job(const RunRecord& hook, const std::string& job, Seconds deadline, Seconds came_at) {
  return {.id = new_run_id(),
          .job = job,
          .target = hook.target,
          .policy = hook.policy,
          .instance_type = hook.instance_type,
          .started_at = hook.started_at + came_at.count(),
          .deadline = deadline,
          .cost_unit = hook.cost_unit};
}

}  // namespace

HookedRun::HookedRun(Session& hook, Interruption& interruption, const std::string& job, Seconds deadline,
                     JobArrival arrival)
    : hook_(hook),
      arrival_(arrival),
      record_(record_for_job(hook.record(), job, deadline, arrival.at)),
      log_(hook.services().store().run_log()),
      lock_(hook.services().home(), record_.id),
      clock_(record_.started_at, interruption, stop_file_of(hook.services().home(), record_.id)),
      journal_(log_.journal(record_.id)),
      logbook_(*journal_, clock_),
      sampled_at_(hook.clock().now()) {
  save();
  hook_.relay_to([this](const Entry& entry) { copy(entry); });
}

HookedRun::~HookedRun() {
  hook_.relay_to({});
  if (record_.state == RunState::Running) {
    record_.state = RunState::Interrupted;
    record_.ui.clear();
    save();
  }
  std::error_code absent;
  std::filesystem::remove(stop_file_of(hook_.services().home(), record_.id), absent);
}

/// Nothing of machines: cleaning up after this run must not release any.
void HookedRun::copy(const Entry& entry) {
  if (is<event::Decided>(entry.event) || is<event::Warned>(entry.event) || is<event::Switched>(entry.event))
    logbook_.record_at(entry.at - arrival_.at, entry.event);
}

void HookedRun::follow(const Snapshot& snapshot) {
  // The cluster may have had the right size already, so that the hook's run records no change.
  if (logbook_.ledger().wanted() == 0 && snapshot.decision.nodes > 0)
    logbook_.record(event::Decided{snapshot.decision.nodes, snapshot.decision.reason});
  record_.elapsed = snapshot.now - arrival_.at;
  record_.cost = snapshot.cost - arrival_.spent_before;
  if (hook_.samples().empty() || hook_.samples().back().at <= sampled_at_) return;
  copy_sample();
  if (!snapshot.view.ui.empty()) record_.ui = hook_.record().ui;
  save();
}

void HookedRun::copy_sample() try {
  Sample sample = hook_.samples().back();
  sampled_at_ = sample.at;
  sample.at -= arrival_.at;
  sample.values["cost"] -= arrival_.spent_before;
  log_.add_sample(record_.id, sample);
} catch (const ServiceError& error) {
  hook_.logbook().warn_of_store(error.what());
}

void HookedRun::end(const JobEnding& ending, const Usage& usage) {
  if (ending.outcome == Outcome::Failed && !ending.failure.empty()) warn("the job failed: " + ending.failure);
  record_.state = state_after(ending.outcome);
  record_.elapsed = std::max(Seconds{}, ending.at - arrival_.at);
  record_.cost = usage.cost - arrival_.spent_before;
  record_.ui.clear();
  save();
}

/// A store that cannot be written must not cost the job its steering.
void HookedRun::save() try { log_.save(record_); } catch (const ServiceError& error) {
  hook_.logbook().warn_of_store(error.what());
}

void close_orphaned_runs(const std::string& target, Services& services) {
  RunLog log = services.store().run_log();
  for (RunRecord& record : log.unfinished()) {
    // A hold has no deadline, and `pacer run` leaves what it takes to resume.
    const bool is_hooked = record.deadline != Seconds{} && record.handover.empty();
    if (record.target != target || !is_hooked) continue;
    const RunLock lock{services.home(), record.id};
    // It may have ended since it was listed.
    if (!lock.held() || log.find(record.id)->state != RunState::Running) continue;
    log.journal(record.id)->append(
        {record.elapsed, event::Warned{.text = "pacer died, so the job went on unsteered"}});
    record.state = RunState::Interrupted;
    record.ui.clear();
    log.save(record);
  }
}

}  // namespace pacer
