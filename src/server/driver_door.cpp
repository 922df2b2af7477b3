#include "server/driver_door.h"

#include "core/abandon.h"
#include "core/clock.h"
#include "io/secrets.h"
#include "server/driver_calls.h"

namespace pacer {
namespace {

constexpr Seconds replaying_period{1};
/// A driver that has ended waits only for moments.
constexpr Seconds patience_for_a_last_report{1};

HttpReply its_server_is_silent() {
  return failure(503, "the server that steers this job does not answer",
                 "another takes it over within seconds");
}

}  // namespace

DriverDoor::DriverDoor(const AttachTerms& terms, const Services& services)
    : services_(services), desk_(terms, services) {
  if (services.place().is_shared()) replaying_ = Routine{replaying_period, [this] { replay_last_reports(); }};
}

DriverAnswer DriverDoor::ask_the_desk(const DriverReport& report, const DriverSettings& settings,
                                      DriverCall call) {
  call.read_job = [&](UnixTime submitted) {
    return job_of_driver(settings, report.status.application, submitted);
  };
  return desk_.answer(report, call);
}

/// A driver that has ended calls no more, so its run could not be finished if its server died just then.
bool DriverDoor::keep(const LastReport& report) try {
  if (!services_.place().is_shared()) return false;
  return services_.place()
      .open(patience_for_a_last_report)
      ->spools()
      .keep(report, attached_handover(report.proof));
} catch (const ServiceError&) {
  return false;
}

HttpReply DriverDoor::answer(const std::string& driver, const HttpRequest& request, const Caller& caller) {
  const std::string proof = fingerprint_of(driver);
  const UnixTime came_at = unix_now();
  bool is_kept = false;
  const auto answer_here = [&](const IsGone& is_gone) {
    return reply_to_driver(driver, request, [&](const DriverReport& report, const DriverSettings& settings) {
      if (report.status.ended && !is_kept) is_kept = keep({run_id_of(proof), proof, came_at, request.body});
      return ask_the_desk(report, settings, {proof, came_at, caller.name, caller.ceiling, is_gone});
    });
  };
  if (std::optional<HttpReply> reply = relay_.answer(proof, request, answer_here)) return std::move(*reply);
  if (!is_kept) return its_server_is_silent();
  return reply_to_driver(driver, request,
                         [&](const DriverReport& report, const DriverSettings& /*settings*/) {
                           return last_answer(proof, report);
                         });
}

HttpReply DriverDoor::answer_where_it_is_steered(const HttpRequest& request,
                                                 const Relay::AnswerHere& answer_here) {
  return relay_.answer("", request, answer_here).value_or(its_server_is_silent());
}

void DriverDoor::replay_last_reports() {
  Services services = services_.for_another_thread(services_.reporter(), Seconds{});
  Spools spools = services.store().spools();
  for (const std::string& run : spools.runs_with_a_last_report()) {
    stop_if_abandoned();
    // One for a run of this server's own may have been kept by another, which could not pass it on.
    const std::optional<Holder> holder = RunLease::holder_of(services, run);
    if (holder && !holder->has_lapsed() && holder->id != services.leases()->own_id()) continue;
    const std::optional<LastReport> last = spools.last_report(run);
    if (!last) continue;
    const auto replay = [&](const DriverReport& report, const DriverSettings& settings) {
      return ask_the_desk(report, settings,
                          {.proof = last->proof,
                           .came_at = last->came_at,
                           .is_gone = [](const ServerAddress& /*lapsed*/) { return true; }});
    };
    try {
      const unsigned status = reply_to_driver("", {.body = last->body}, replay).status;
      if (status >= 400 && status < 429) spools.drop_last_report(run);
    } catch (const HeldElsewhere&) {
      // That server replays it.
    }
  }
}

}  // namespace pacer
