#include "attach/attached_run.h"

#include <fmt/core.h>

#include <algorithm>

#include "advise/train.h"
#include "attach/turn.h"
#include "core/store_errors.h"
#include "core/text.h"
#include "run/runs.h"
#include "session/learning.h"
#include "session/target_market.h"

namespace pacer {
namespace {

class OwnSize : public Policy {
 public:
  explicit OwnSize(int nodes) : nodes_(nodes) {}

  [[nodiscard]] Decision decide(const Observation& /*seen*/) const override {
    return {.nodes = nodes_, .reason = reason_when_watching};
  }

 private:
  int nodes_;
};

/// A command shows only its first application before it must be sized, so the store remembers which job
/// began with that one.
std::string key_of_first_application(const std::string& name) { return "the drivers from " + name; }

Platform platform_of_manager(const std::string& manager) {
  if (manager == "standalone") return Platform::Standalone;
  if (manager == "kubernetes") return Platform::Kubernetes;
  if (manager == "local") return Platform::Local;
  return manager == "yarn" ? Platform::Yarn : Platform::Unknown;
}

std::string verdict_in_words(const JobReport& job) {
  if (job.outcome != Outcome::Succeeded) return job.failure;
  return job.on_time() ? "finished on time" : "finished late";
}

}  // namespace

RunRecord attached_record(std::string id, const AttachTerms& terms, const AttachedJob& job,
                          UnixTime started_at, const std::string& proof) {
  return {.id = std::move(id),
          .job = job.name.value_or("unnamed"),
          .target = attached_target,
          .policy = terms.policy,
          .instance_type = "",
          .started_at = started_at,
          .deadline = job.deadline,
          .handover = attached_handover(proof),
          .cost_unit = terms.tariff.unit};
}

AttachedRun::AttachedRun(const AttachTerms& terms, AttachedJob job, RunRecord record,
                         ReportedJob::Verdict verdict, const Services& services, Operator user)
    : terms_(terms),
      job_(std::move(job)),
      webhook_(terms.webhook, services),
      session_(services, user, std::move(record)),
      drivers_(session_.record().started_at, std::move(verdict)) {
  session_.begin({.cost = session_.record().cost});
}

std::optional<JobEnding> AttachedRun::await_a_driver(Seconds poll) {
  Alarms alarms{session_.logbook(), alarm_options()};
  for (Clock& clock = session_.clock(); !clock.interrupted(); clock.sleep(poll)) {
    session_.lease().confirm();
    const DriverSight sight = drivers_.look();
    if (sight.drivers > 0) return std::nullopt;
    if (sight.ending) return sight.ending;
    alarms.check_deadline(clock.now(), std::nullopt);
  }
  return JobEnding{Outcome::Unfinished, "interrupted", session_.clock().now()};
}

AlarmOptions AttachedRun::alarm_options() {
  return {.deadline = job_.deadline,
          .on_at_risk = [this](const std::string& text) { webhook_.at_risk(session_.record(), text); }};
}

std::string AttachedRun::name_of_application(const std::string& application) const {
  return job_name_of(is_default_name(application) ? job_.command_name : application);
}

void AttachedRun::warn_of_a_guessed_limit() {
  const DriverStatus& driver = *drivers_.status();
  if (terms_.max_nodes || driver.max_executors || driver.own_executors || known_.predictor) return;
  session_.logbook().warn_once(Topic::NoRoom,
                               fmt::format("the job has no size, maximum or history, so it gets {} at most; "
                                           "spark.pacer.maxExecutors or --max-nodes allows more",
                                           counted(inputs_.spec.max_nodes, "executor")));
}

void AttachedRun::recall_the_job() {
  Services& services = session_.services();
  const std::string application = name_of_application(drivers_.status()->application);
  known_ = {.planned = {.name = job_.name.value_or(application), .question = job_.question}};
  std::string& name = known_.planned.name;
  try {
    if (!job_.name)
      name = services.store().history().job_of(key_of_first_application(application)).value_or(name);
    PriceList prices;
    if (job_.is_anonymous)
      throw InputError({.cause = "other jobs may have the same name; set spark.pacer.job"});
    known_.predict_by(Fitter{services, prices, terms_.modelling}.stored(name));
    if (known_.predictor) (void)known_.predictor->experience().setup_for(job_.question);
  } catch (const Error& error) {
    known_.predict_by(nullptr);
    session_.logbook().warn(std::string{"its history cannot be used: "} + error.what());
  }
  session_.record().job = name;
  if (!known_.predictor && session_.ledger().wanted() == 0) {
    services.reporter().note(
        fmt::format("'{}' has no history, so there is no promise yet: pacer goes by the work that it shows, "
                    "and learns from it",
                    name));
  }
}

const Policy& AttachedRun::plan_policy(const RunSpec& spec, int nodes) {
  const bool obeys = drivers_.sight().obeys;
  const PolicyKind& kind = policy_kind(terms_.policy);
  PolicyInputs inputs = inputs_;
  inputs.spec = spec;
  if (nodes > 0 && !kind.resizes) inputs.start_nodes = nodes;
  if (obeys) {
    const auto make = [&kind](const PolicyInputs& given) { return with_outlook(kind.make(given), given); };
    policy_ = job_.share ? job_.share->policy(inputs, session_.record().started_at, make) : make(inputs);
  } else {
    inputs.spec.max_nodes = nodes > 0 ? nodes : own_size();
    policy_ = with_outlook(std::make_unique<OwnSize>(inputs.spec.max_nodes), inputs);
  }
  return *policy_;
}

int AttachedRun::own_size() const {
  const int size = drivers_.status()->own_executors.value_or(last_size_of(known_).value_or(1));
  return std::clamp(size, 1, most_executors_of(inputs_.spec));
}

void AttachedRun::warn_of_the_driver() {
  const DriverStatus& status = *drivers_.status();
  Logbook& logbook = session_.logbook();
  was_ever_steered_ = was_ever_steered_ || drivers_.sight().obeys;
  if (!status.why_watching.empty())
    logbook.warn_once(Topic::Refusal, "the job is only watched: " + status.why_watching);
  if (status.dropped > 0) {
    logbook.warn_once(Topic::NoLog,
                      "the plugin had to drop events, so the job keeps a safe size from here on", "dropped");
  }
  if (!drivers_.can_be_taken_over())
    logbook.warn_of_store("the driver's events cannot be written, so no other pacer could take it over");
}

JobEnding AttachedRun::steer_to_the_end(Seconds poll) {
  if (const std::optional<JobEnding> ending = await_a_driver(poll)) return *ending;
  std::optional<Turn> turn{std::in_place};
  recall_the_job();
  const Seconds began = session_.ledger().began().value_or(session_.clock().now());
  const Seconds due = job_.share ? Seconds{job_.share->due() - session_.record().started_at} : job_.deadline;
  inputs_ = inputs_for(terms_, known_, due, *drivers_.status(), began, session_.services().store().run_log());
  if (policy_kind(terms_.policy).needs_network)
    inputs_.network = trained_network(session_.services().store(), known_.planned.name);
  if (!drivers_.sight().obeys) session_.record().policy = watching_policy;
  if (drivers_.sight().obeys) warn_of_a_guessed_limit();

  cluster_.emplace(
      drivers_, session_.logbook(),
      ExecutorCluster::Options{.spec = inputs_.spec,
                               .tariff = terms_.tariff,
                               .has_history = known_.predictor != nullptr,
                               .own_size = own_size(),
                               .limits = [this] { return limits_for(terms_, known_, *drivers_.status()); }});
  LoopOptions options = session_.loop_options(inputs_.spec, {.poll = poll, .sampling = job_sampling});
  options.alarms = alarm_options();
  options.replan = [this](const RunSpec& spec, int nodes) -> const Policy& {
    return plan_policy(spec, nodes);
  };
  options.on_step = [this, monitor = options.on_step](const Snapshot& snapshot) {
    warn_of_the_driver();
    monitor(snapshot);
    if (job_.share) job_.share->follow(snapshot, session_.record().started_at);
  };
  const Policy& policy = plan_policy(inputs_.spec, session_.ledger().wanted());
  turn.reset();
  return steer(*cluster_, policy, session_.logbook(), options);
}

/// Several applications are another job than the first of them alone.
std::string AttachedRun::name_to_keep() {
  if (job_.name) return *job_.name;
  std::vector<std::string> names;
  for (const Trace& application : drivers_.applications())
    names.push_back(name_of_application(application.name));
  const std::string& first = names.front();
  std::string name = names.size() == 1 ? first : fmt::format("{} to {}", first, names.back());
  session_.services().store().history().remember_job_of(key_of_first_application(first), name);
  return name;
}

void AttachedRun::learn_from(Trace& trace, JobReport& job) {
  const Turn turn;
  if (job.outcome == Outcome::Failed) trace.outcome = Outcome::Failed;
  trace.origin.platform = platform_of_manager(drivers_.status()->manager);
  if (has_a_gap_) trace.damage = "pacer did not see all of it";
  if (job.outcome == Outcome::Succeeded) job.name = session_.record().job = name_to_keep();
  job.flaw = learn(session_.services().store(), session_.record(), trace, known_.planned, job.name);
}

void AttachedRun::add_estimates(const Trace& trace, AttachedResult& result) {
  const JobReport& job = result.report.jobs.front();
  PolicyInputs inputs = inputs_;
  inputs.spec.type = cluster_->spec().type;
  inputs.spec.slots_per_node = cluster_->spec().slots_per_node;
  if (terms_.estimates_fixed_sizes) estimate_fixed(result.report, trace, inputs.spec, job.ended);
  if (was_ever_steered_ || !drivers_.status()->why_watching.empty()) return;
  result.if_steered = if_steered(trace, inputs, terms_.tariff, drivers_.sight());
  session_.logbook().record(
      event::Noted{in_words(*result.if_steered, result.report.usage.cost, terms_.tariff)});
}

AttachedResult AttachedRun::conclude(const JobEnding& ending, RawEnding seen) {
  RunRecord& record = session_.record();
  record.elapsed = ending.at;
  AttachedResult result{.report = {.run_id = record.id,
                                   .type = {.cost_unit = terms_.tariff.unit},
                                   .jobs = {{.name = record.job,
                                             .outcome = ending.outcome,
                                             .failure = ending.failure,
                                             .ended = ending.at,
                                             .deadline = job_.deadline,
                                             .flaw = "no application started"}},
                                   .usage = cluster_ ? cluster_->usage() : Usage{},
                                   .decisions = session_.ledger().decisions()},
                        .drivers = drivers_.sight().drivers};
  JobReport& job = result.report.jobs.front();
  std::optional<Trace> trace;
  // The job has its verdict, whatever fails from here on.
  try {
    trace = drivers_.finish();
    if (trace && cluster_) learn_from(*trace, job);
  } catch (const std::exception& error) {
    job.flaw = error.what();
  }
  try {
    session_.end(state_after(ending.outcome), result.report.usage);
  } catch (const LeaseLost& lost) {
    session_.services().reporter().warn(lost.what());
    return result;
  }
  seen.error = ending.failure;
  seen.exit_status = ending.exit_status;
  result.report.why = keep_ending(record, seen, session_.services());
  if (job_.on_end) job_.on_end(result.report);
  webhook_.finished(record, verdict_in_words(job), result.report.why);
  try {
    if (trace && job.outcome == Outcome::Succeeded && job.flaw.empty()) add_estimates(*trace, result);
  } catch (const std::exception& error) {
    session_.services().reporter().warn(std::string{"no estimate can be made: "} + error.what());
  }
  return result;
}

}  // namespace pacer
