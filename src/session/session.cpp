#include "session/session.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/errors.h"
#include "core/store_errors.h"
#include "core/text.h"
#include "core/variant.h"
#include "io/files.h"
#include "io/http.h"
#include "session/monitor.h"

namespace pacer {
namespace {

constexpr int run_id_digits = 12;
constexpr size_t samples_in_memory = 20'000;

/// The journal must not be read while another pacer may still write it.
std::unique_ptr<Journal> own_journal(const RunLease& lease, const RunLog& log, const RunRecord& run) {
  if (!lease.held())
    throw RunIsHeld({run.id, "a pacer is still steering it", "stop that one first, with 'pacer cancel'"});
  const std::optional<RunRecord> stored = lease.term() ? log.find(run.id) : std::nullopt;
  if (stored && stored->state != RunState::Running && run.state == RunState::Running)
    throw RunIsHeld({run.id, "another pacer has just ended it", "see 'pacer runs'"});
  return log.journal(run.id);
}

}  // namespace

std::string new_run_id() { return random_id(run_id_digits); }

RunRecord crashed_or(RunRecord fresh, Services& services) {
  for (const RunRecord& record : services.store().run_log().unfinished()) {
    if (record.job != fresh.job || record.target != fresh.target || !record.handover.empty()) continue;
    if (!RunLease::is_free(services, record.id)) {
      throw InputError({.cause = fmt::format("run {} is already steering this cluster", record.id),
                        .remedy = "stop it with: pacer cancel " + record.id});
    }
    services.reporter().note(fmt::format("taking over run {}, whose pacer died", record.id));
    fresh.id = record.id;
    fresh.started_at = record.started_at;
    fresh.instance_type = record.instance_type;
  }
  return fresh;
}

Session::Session(const Services& services, Operator user, RunRecord record)
    : services_(services.for_another_thread(services.reporter())),
      display_(user.display),
      record_(std::move(record)),
      log_(services_.store().run_log()),
      lease_(services_, record_.id),
      clock_(record_.started_at, user.interruption, lease_),
      journal_(own_journal(lease_, log_, record_)),
      logbook_(*journal_, clock_, [this](const Entry& entry) { announce(entry); }),
      samples_(log_.samples(record_.id)) {
  logbook_.write_under([this] { return lease_.is_lost(); }, record_.id);
  // So that its story tells of the gap.
  if (!samples_.empty() && record_.state == RunState::Running) {
    logbook_.record(event::Noted{fmt::format("taken over from a pacer that died or stopped at about {}",
                                             format_duration(samples_.back().at))});
  }
}

void Session::announce(const Entry& entry) {
  if (relay_) relay_(entry);
  const std::string at = format_duration(entry.at) + ": ";
  Reporter& reporter = services_.reporter();
  std::visit(Cases{[&](const event::Decided& decided) {
                     reporter.note(at + counted(decided.nodes, "node") + ": " + decided.reason);
                   },
                   [&](const event::Warned& warned) { reporter.warn(at + warned.text); },
                   [&](const event::Noted& noted) { reporter.note(noted.text); },
                   [&](const event::Switched& switched) { reporter.warn(at + switched.reason); },
                   [](const auto& /*routine*/) {}},
             entry.event);
}

LoopOptions Session::loop_options(const RunSpec& spec, const Watching& watching) {
  const auto on_step = [this, spec, watching](const Snapshot& snapshot) {
    display_.snapshot(snapshot, spec);
    if (is_sample_due(snapshot.now, watching)) take_sample(snapshot, watching);
  };
  return {.poll = watching.poll, .on_step = on_step, .samples = &samples_};
}

/// Half a poll early rather than a whole one late.
bool Session::is_sample_due(Seconds now, const Watching& watching) const {
  const Seconds leeway = std::min(watching.sampling, watching.poll) / 2;
  return samples_.empty() || now - samples_.back().at >= watching.sampling - leeway;
}

void Session::take_sample(const Snapshot& snapshot, const Watching& watching) {
  Sample sample = sample_of(snapshot, clock_.origin());
  const ClusterView& view = snapshot.view;
  if (watching.loads && view.is_current && view.trace != nullptr) sample.values.merge(watching.loads());
  if (samples_.size() >= samples_in_memory)
    samples_.erase(samples_.begin(), samples_.end() - samples_in_memory / 2);
  samples_.push_back(std::move(sample));
  try {
    log_.add_sample(record_.id, samples_.back());
  } catch (const ServiceError& error) {
    logbook_.warn_of_store(error.what());
  }

  if (const std::optional<Problem> absence = services_.store().absence()) {
    logbook_.warn_once(Topic::Trouble,
                       "the database is away, so the run's records will catch up later: " + absence->cause,
                       "away");
  }

  record_.elapsed = snapshot.now;
  if (!view.ui.empty()) record_.ui = url_for_display(view.ui);
  save({.cost = snapshot.cost});
}

void Session::begin(const Usage& usage) {
  record_.cost = usage.cost;
  const bool is_new = record_.started_by.empty();
  if (is_new) {
    record_.started_by = services_.actor().name;
    record_.is_served = services_.actor().is_served;
  }
  log_.save(record_);
  if (is_new) services_.record_deed("started", record_.id, record_.job);
  services_.reporter().note(fmt::format("run {} on {}", record_.id, record_.target));
}

void Session::save(const Usage& usage) {
  record_.cost = usage.cost;
  try {
    log_.save(record_);
  } catch (const LeaseLost&) {
    if (record_.state != RunState::Running) throw;
  } catch (const ServiceError& error) {
    if (record_.state == RunState::Running) return logbook_.warn_of_store(error.what());
    services_.reporter().warn(fmt::format(
        "the end of run {} cannot be stored, so it will show as crashed: {}", record_.id, error.what()));
  }
}

void Session::end(RunState state, const Usage& usage) {
  record_.state = state;
  record_.ui.clear();
  save(usage);
}

}  // namespace pacer
