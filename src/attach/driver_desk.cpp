#include "attach/driver_desk.h"

#include <fmt/core.h>

#include <condition_variable>
#include <map>

#include "attach/served_run.h"
#include "core/clock.h"
#include "run/runs.h"

namespace pacer {
namespace {

constexpr size_t most_drivers = 1000;
constexpr size_t run_id_length = 12;
constexpr Seconds longest_wait_for_a_first_size{7};
constexpr Seconds longest_wait_for_an_estimate{3};
constexpr Seconds tidying_period{10};
/// It may only have lost the database, and still steer.
constexpr Seconds patience_with_a_holder{3600};
/// For a database that restarts.
constexpr Seconds patience_of_a_drivers_call{5};
constexpr Seconds reviewing_period{1};

/// A few drivers can be asked to call more often, which shortens the way from an event to its answer.
constexpr size_t few_drivers = 20;

/// No server has heard from these for too long, so their drivers have ended unseen.
void close_abandoned_runs(Services& services) {
  RunLog log = services.store().run_log();
  for (const RunRecord& listed : log.unfinished()) {
    const Seconds silence = Seconds{unix_now() - listed.started_at} - listed.elapsed;
    if (!is_attached(listed) || silence < patience_with_a_driver || !RunLease::is_free(services, listed.id))
      continue;
    const std::optional<Holder> holder = RunLease::holder_of(services, listed.id);
    if (holder && holder->silence < patience_with_a_holder) continue;
    const RunLease lease{services, listed.id};
    std::optional<RunRecord> record = log.find(listed.id);
    if (!lease.held() || !record || record->state != RunState::Running) continue;
    record->state = RunState::Interrupted;
    log.save(*record);
    remove_spool_file(services.home(), record->id);
  }
}

}  // namespace

std::string run_id_of(const std::string& proof) { return proof.substr(0, run_id_length); }

DriverAnswer last_answer(const std::string& proof, const DriverReport& report) {
  const std::string_view events = report.events;
  const long count = std::ranges::count(events, '\n') + (events.empty() || events.ends_with('\n') ? 0 : 1);
  return {.next = report.status.first + count, .run = run_id_of(proof)};
}

class DriverDesk::Runs {
 public:
  Runs(AttachTerms terms, const Services& services)
      : terms_(std::move(terms)),
        services_(services),
        pipelines_(terms_, services),
        tidier_([this](const std::stop_token& stop) { keep_tidy(stop); }),
        reviewer_([this](const std::stop_token& stop) { keep_reviewing(stop); }) {}

  [[nodiscard]] PipelineDesk& pipelines() { return pipelines_; }

  ~Runs() {
    tidier_ = {};
    reviewer_ = {};
    for (const auto& [proof, seat] : seats_) {
      if (seat->run) seat->run->leave();
    }
  }

  DriverAnswer answer(const DriverReport& report, const DriverCall& call) {
    const UnixTime now = call.came_at;
    const auto [seat, is_among_few] = seat_of(call.proof);
    {
      const std::scoped_lock lock{seat->opening};
      if (seat->run)
        seat->run->compare_with(report.status.term);
      else
        seat->run = open(report.status, call);
    }
    // The driver may not have got the answer to its last call.
    if (!seat->run && report.status.ended) return last_answer(call.proof, report);
    if (!seat->run) throw ReportRefused(ReportRefused::Why::Gone, {.cause = "the run is over"});
    if (seat->run->is_lost())
      throw ReportRefused(ReportRefused::Why::Busy, {.cause = "another server has taken this job over"});

    Mailbox& mailbox = seat->run->mailbox();
    mailbox.receive(report, now);
    // Opening the run may have used some of the driver's patience.
    const Seconds waited{unix_now() - now};
    if (!report.status.ended) mailbox.await_first_order(longest_wait_for_a_first_size - waited);
    if (report.status.ended && report.status.only_watches)
      mailbox.await_closing(longest_wait_for_an_estimate);
    DriverAnswer answer = mailbox.answer(report.status.heard);
    if (is_among_few) answer.pause /= 2;
    answer.term = seat->run->term();
    return answer;
  }

  Seconds longest_delay() {
    const std::scoped_lock lock{mutex_};
    for (const auto& [proof, seat] : seats_) {
      const std::unique_lock opened{seat->opening, std::try_to_lock};
      if (opened && seat->run) longest_delay_ = std::max(longest_delay_, seat->run->longest_delay());
    }
    return longest_delay_;
  }

 private:
  struct Seat {
    std::mutex opening;
    std::unique_ptr<ServedRun> run;  ///< Never changes once it is set.
  };

  static bool is_vacated(Seat& seat) {
    const std::unique_lock opened{seat.opening, std::try_to_lock};
    return opened && seat.run && seat.run->is_over() && seat.run->is_lost();
  }

  std::pair<std::shared_ptr<Seat>, bool> seat_of(const std::string& proof) {
    const std::scoped_lock lock{mutex_};
    if (seats_.contains(proof) && is_vacated(*seats_.at(proof))) seats_.erase(proof);
    if (!seats_.contains(proof)) {
      clear_seats();
      if (seats_.size() >= most_drivers) {
        throw ReportRefused(ReportRefused::Why::Busy,
                            {.cause = fmt::format("this server already steers {} drivers", most_drivers)});
      }
      seats_.emplace(proof, std::make_shared<Seat>());
    }
    return {seats_.at(proof), seats_.size() <= few_drivers};
  }

  /// A call holds its seat, so one that only the map holds is not being opened.
  void clear_seats() {
    std::erase_if(seats_, [&](const auto& entry) {
      const std::shared_ptr<Seat>& seat = entry.second;
      if (seat.use_count() > 1) return false;
      const std::scoped_lock lock{seat->opening};
      if (seat->run) longest_delay_ = std::max(longest_delay_, seat->run->longest_delay());
      return !seat->run || seat->run->is_over();
    });
  }

  /// Null if the run is over.
  std::unique_ptr<ServedRun> open(const DriverStatus& status, const DriverCall& call) {
    const std::string id = run_id_of(call.proof);
    Services services = services_.for_another_thread(services_.reporter(), patience_of_a_drivers_call);
    services.act_as(call.caller);
    RunLease::defer_to_its_holder(services, id, call.is_gone);
    std::optional<RunRecord> record = services.store().run_log().find(id);
    const bool is_known = record && record->handover == attached_handover(call.proof);
    if (is_known && record->state != RunState::Running) return nullptr;
    if (!is_known && (record || status.first > 0))
      throw ReportRefused(ReportRefused::Why::Gone, {.cause = "this pacer does not know how the job began"});

    const UnixTime submitted = is_known ? record->started_at : call.came_at - (status.now - status.submitted);
    AttachedJob job = call.read_job(submitted);
    try {
      if (is_known && !RunLease::is_free(services, id)) throw RunIsHeld(Problem{});
      pipelines_.seat(job, id, submitted, call.is_gone);
      if (is_known) {
        job.deadline = record->deadline;
        services.reporter().note(fmt::format("taking over run {} of '{}'", id, record->job));
      } else {
        record = attached_record(id, terms_, job, submitted, call.proof);
      }
      return std::make_unique<ServedRun>(terms_within(call.ceiling), std::move(job), *record, status,
                                         services);
    } catch (const RunIsHeld&) {
      RunLease::defer_to_its_holder(services, id, call.is_gone);
      throw ReportRefused(ReportRefused::Why::Busy, {.cause = "another pacer still steers this job"});
    }
  }

  [[nodiscard]] AttachTerms terms_within(const Ceiling& ceiling) const {
    AttachTerms terms = terms_;
    terms.ceiling_nodes = ceiling.nodes;
    if (ceiling.cost) terms.budget = std::min(*ceiling.cost, terms.budget.value_or(*ceiling.cost));
    return terms;
  }

  void keep_tidy(const std::stop_token& stop) {
    const UnixTime opened_at = unix_now();
    std::unique_lock lock{mutex_};
    while (!never_signalled_.wait_for(lock, stop, tidying_period, [&] { return stop.stop_requested(); })) {
      clear_seats();
      if (Seconds{unix_now() - opened_at} < patience_with_a_driver) continue;
      lock.unlock();
      try {
        Services services = services_.for_another_thread(services_.reporter());
        close_abandoned_runs(services);
      } catch (const Error&) {
        // The runs that are steered tell of a store that fails, and the next round tries again.
      }
      lock.lock();
    }
  }

  void keep_reviewing(const std::stop_token& stop) {
    std::mutex idle;
    std::unique_lock lock{idle};
    while (!never_signalled_.wait_for(lock, stop, reviewing_period, [&] { return stop.stop_requested(); })) {
      try {
        pipelines_.review();
      } catch (const Error& error) {
        services_.reporter().warn(std::string{"a pipeline's time cannot be divided anew: "} + error.what());
      }
    }
  }

  const AttachTerms terms_;
  const Services& services_;
  PipelineDesk pipelines_;
  std::mutex mutex_;
  std::condition_variable_any never_signalled_;
  std::map<std::string, std::shared_ptr<Seat>> seats_;  ///< By the fingerprint of the driver's id.
  Seconds longest_delay_{};
  std::jthread tidier_;
  std::jthread reviewer_;
};

DriverDesk::DriverDesk(AttachTerms terms, const Services& services)
    : runs_(std::make_unique<Runs>(std::move(terms), services)) {}

DriverDesk::~DriverDesk() = default;

DriverAnswer DriverDesk::answer(const DriverReport& report, const DriverCall& call) {
  return runs_->answer(report, call);
}

PipelineDesk& DriverDesk::pipelines() { return runs_->pipelines(); }

Seconds DriverDesk::longest_delay() const { return runs_->longest_delay(); }

}  // namespace pacer
