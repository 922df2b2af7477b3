#include "attach/served_run.h"

#include <fmt/core.h>

#include "core/clock.h"

namespace pacer {
namespace {

constexpr Seconds served_poll{0.5};

/// With no command to ask, the driver's own events tell how it ended.
std::optional<JobEnding> verdict_of_driver(const ReportedJob& job, UnixTime origin) {
  const DriverSight& sight = job.sight();
  if (job.status() == nullptr) return std::nullopt;
  if (!job.status()->ended) {
    if (!job.refusal().empty())
      return JobEnding{Outcome::Unfinished, "pacer let go of it: " + job.refusal(), sight.reported_at};
    if (Seconds{unix_now() - origin} - sight.reported_at < patience_with_a_driver) return std::nullopt;
    return JobEnding{Outcome::Unfinished, "its driver stopped reporting", sight.reported_at};
  }
  if (sight.trace == nullptr)
    return JobEnding{Outcome::Failed, "its application did not start", sight.reported_at};
  const Seconds ended = sight.began + Seconds{sight.trace->end_s};
  if (sight.trace->outcome == Outcome::Succeeded) return JobEnding{Outcome::Succeeded, "", ended};
  if (sight.trace->outcome == Outcome::Failed)
    return JobEnding{Outcome::Failed, "its application failed", ended};
  return JobEnding{Outcome::Unfinished, "its last events were lost", sight.reported_at};
}

}  // namespace

ServedRun::ServedRun(AttachTerms terms, AttachedJob job, const RunRecord& record, const DriverStatus& status,
                     Services& services)
    : terms_(std::move(terms)),
      server_log_(services.reporter()),
      label_(fmt::format("{} ({}): ", record.job, record.id)),
      home_(services.home()),
      leases_(services.leases()) {
  const auto verdict = [origin = record.started_at](const ReportedJob& reported) {
    return verdict_of_driver(reported, origin);
  };
  // The run's lease comes first: only its holder may touch the spool.
  run_ = std::make_unique<AttachedRun>(terms_, std::move(job), record, verdict,
                                       services.for_another_thread(*this), Operator{*this, *this});
  term_ = run_->lease().term();
  std::unique_ptr<Spool> spool = open_spool(services, record.id);
  const std::unique_ptr<Stream> earlier = spool->take_found();
  mailbox_ = std::make_shared<Mailbox>(record.id, status, std::move(spool), Mailbox::Limits{});
  run_->drivers().add_driver(mailbox_, earlier.get());
  thread_ = std::jthread{[this] { work(); }};
}

ServedRun::~ServedRun() { leave(); }

void ServedRun::compare_with(Leases::Term drivers_term) {
  if (term_ && drivers_term > *term_) leases_->give_up(*term_);
}

void ServedRun::end(const JobEnding& ending) {
  const ClusterReport report = run_->conclude(ending).report;
  const JobReport& job = report.jobs.front();
  const std::string verdict = job.on_time() ? "finished on time" : "finished late";
  note(fmt::format("{}: {} of {}, for {}", ending.outcome == Outcome::Succeeded ? verdict : ending.failure,
                   format_duration(job.ended), format_duration(job.deadline),
                   format_cost(report.usage.cost, terms_.tariff.unit)));
  if (!report.why.empty()) note(report.why);
  remove_spool_file(home_, report.run_id);
}

void ServedRun::work() {
  JobEnding ending;
  try {
    ending = run_->steer_to_the_end(served_poll);
  } catch (const std::exception& error) {
    ending = {Outcome::Unfinished, std::string{"pacer let go of it: "} + error.what(),
              last_step_.value_or(Seconds{})};
  }
  if (is_lost()) {
    was_lost_ = true;
    server_log_.warn(label_ + "another server has taken it over");
    mailbox_->close({ReportRefused::Why::Busy, {.cause = "another server has taken this job over"}});
  } else if (!is_leaving_ || ending.outcome != Outcome::Unfinished) {
    try {
      end(ending);
    } catch (const std::exception& error) {
      warn(std::string{"its end cannot be recorded: "} + error.what());
    }
    mailbox_->close({ReportRefused::Why::Gone, {.cause = "the run is over: " + ending.failure}});
  }
  run_.reset();
  is_over_ = true;
}

/// A driver whose end was acknowledged calls no other server, so its run is seen through.
bool ServedRun::has_come() const { return is_leaving_ && !mailbox_->has_ended(); }

void ServedRun::note(const std::string& text) {
  server_log_.note(label_ + text);
  if (mailbox_) mailbox_->post(Notice{false, text});
}

void ServedRun::warn(const std::string& text) {
  server_log_.warn(label_ + text);
  if (mailbox_) mailbox_->post(Notice{true, text});
}

void ServedRun::snapshot(const Snapshot& snapshot, const RunSpec& /*spec*/) {
  if (last_step_)
    longest_delay_s_ = std::max<double>(longest_delay_s_, (snapshot.now - *last_step_ - served_poll).count());
  last_step_ = snapshot.now;
}

}  // namespace pacer
