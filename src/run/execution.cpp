#include "run/execution.h"

#include <fmt/core.h>

#include <algorithm>
#include <future>
#include <ranges>

#include "advise/train.h"
#include "control/registry.h"
#include "core/errors.h"
#include "core/store_errors.h"
#include "core/text.h"
#include "run/handover.h"
#include "run/runs.h"
#include "run/script_names.h"
#include "session/climate.h"
#include "session/ending.h"
#include "session/guest_run.h"
#include "session/learning.h"
#include "session/rental.h"
#include "session/target_market.h"
#include "session/webhook.h"

namespace pacer {
namespace {

void fail_lost_job(JobReport& job) {
  job.outcome = Outcome::Failed;
  job.failure = "it was never started, since its command went with the pacer that died";
}

RunRecord new_record(const RunRequest& request, const ClusterLaunch& launch) {
  std::vector<std::string> names;
  names.reserve(launch.jobs.size());
  for (const ScheduledJob& scheduled : launch.jobs) names.push_back(scheduled.job.planned.name);
  return {.id = request.run_id.value_or(new_run_id()),
          .job = join(names),
          .target = launch.target.name,
          .policy = launch.policy,
          .instance_type = launch.spec.type.name,
          .started_at = request.started_at,
          .deadline = launch.jobs.back().deadline,
          .cost_unit = launch.spec.type.cost_unit};
}

class Execution {
 public:
  Execution(ClusterLaunch launch, RunRecord record, const WebhookTerms& webhook, const Services& services,
            Operator user, NextJob next = {})
      : launch_(std::move(launch)),
        next_(std::move(next)),
        user_(user),
        display_(user.display),
        webhook_(webhook, services),
        session_(services, user, std::move(record)),
        rental_(session_, launch_.target, launch_.spec),
        report_{session_.record().id, launch_.spec.type} {
    for (const ScheduledJob& scheduled : launch_.jobs)
      report_.jobs.push_back({.name = scheduled.job.planned.name, .deadline = scheduled.deadline});
    for (const std::string& name : launch_.lost_jobs)
      report_.jobs.push_back({.name = name, .deadline = session_.record().deadline});
  }

  ClusterReport run() && {
    finish_an_earlier_release();
    const bool takes_over_a_job = session_.ledger().began().has_value();
    try {
      for (size_t index = 0; index < launch_.jobs.size(); ++index) {
        run_job(index);
        if (report_.jobs[index].outcome != Outcome::Succeeded) break;
        if (next_) take_on(next_(report_.jobs[index]));
      }
    } catch (const std::exception& error) {
      session_.lease().confirm();
      if (takes_over_a_job && report_.jobs.front().ended == Seconds{}) {
        session_.lease().leave_file();
        throw ServiceError({.cause = error.what(),
                            .remedy = "the job was left alone: resume again, or end it with pacer cleanup"});
      }
      close(RunState::Failed, error.what());
      throw;
    }
    if (report_.jobs.front().outcome == Outcome::Succeeded)
      std::ranges::for_each(report_.jobs | std::views::drop(launch_.jobs.size()), fail_lost_job);
    close_with_verdict();
    report_.usage = rental_.usage();
    report_.decisions = session_.ledger().decisions();
    return std::move(report_);
  }

 private:
  void take_on(std::optional<ClusterLaunch> next) {
    if (!next) return;
    const Seconds now = session_.clock().now();
    ScheduledJob& job = launch_.jobs.emplace_back(std::move(next->jobs.front()));
    job.steer_to += now;
    job.deadline += now;
    // The cluster's own record goes on, so its bill does too.
    if (next->spec.budget) *next->spec.budget += rental_.usage().cost;
    launch_.spec = std::move(next->spec);
    launch_.start_nodes = next->start_nodes;
    session_.record().deadline = job.deadline;
    session_.record().job += ", " + job.job.planned.name;
    report_.jobs.push_back({.name = job.job.planned.name, .deadline = job.deadline});
  }

  /// Throws if an earlier pacer died while it was releasing the cluster.
  void finish_an_earlier_release() {
    const RentedMachine* master = rental_.machines().master();
    if (master == nullptr || master->in_use()) return;
    const Problem problem{.cause = "the job was over when pacer stopped; its machines are now released",
                          .remedy = "'pacer jobs' shows whether it succeeded"};
    close(RunState::CleanedUp, problem.cause);
    throw ServiceError(problem);
  }

  void close_with_verdict() {
    for (const JobReport& job : report_.jobs) {
      if (job.outcome != Outcome::Succeeded) return close(state_after(job.outcome), job.failure);
    }
    close(RunState::Succeeded,
          std::ranges::all_of(report_.jobs, &JobReport::on_time) ? "finished on time" : "finished late");
  }

  void close(RunState state, const std::string& text) {
    try {
      rental_.close(state);
    } catch (const LeaseLost&) {
      throw;
    } catch (const Error& error) {
      RunRecord record = session_.record();
      record.state = state;
      webhook_.machines_left(record, fmt::format("{}; machines may be left: {}",
                                                 text.empty() ? name_of(state) : text, error.what()));
      if (!is_a_step() || state != RunState::Succeeded) throw;
      // A pipeline that took this for the job's failure would run it again.
      report_.why = fmt::format("Its machines may be left: {}. 'pacer cleanup --on {}' releases them.",
                                error.what(), record.target);
      return session_.services().reporter().warn(report_.why);
    }
    ending_.error = state == RunState::Succeeded ? "" : text;
    ending_.output = last_words_of(output_.text());
    if (!next_) report_.why = keep_ending(session_.record(), ending_, session_.services());
    if (!is_a_step()) webhook_.finished(session_.record(), text, report_.why, greatest_lateness());
  }

  [[nodiscard]] Seconds greatest_lateness() const {
    Seconds lateness{};
    for (const JobReport& job : report_.jobs) lateness = std::max(lateness, job.ended - job.deadline);
    return lateness;
  }

  /// Its pipeline tells the webhook of all but machines that are left.
  [[nodiscard]] bool is_a_step() const { return launch_.jobs.front().share.has_value(); }

  [[nodiscard]] std::unique_ptr<Engine> engine_of_job(size_t index) {
    return make_engine(
        launch_.engine, rental_.engine_options(launch_.engine.site, launch_.node_cpu),
        {.command = launch_.jobs[index].job.command,
         .run = report_.run_id,
         .name = fmt::format("job-{}", launch_.jobs_before + index + 1),
         .on_output =
             [this](std::string_view text, bool is_error) {
               output_.add(text);
               display_.job_output(text, is_error);
             },
         .environment = session_.services().environment(),
         .sizing = launch_.jobs[index].sizing,
         .on_warning = [this](const std::string& text) { session_.services().reporter().warn(text); },
         .on_barrier = [this](int slots) { rental_.cluster().keep_slots(slots); }});
  }

  JobEnding steer_job(size_t index, RentedCluster& cluster) {
    const PlannedJob& job = launch_.jobs[index].job.planned;
    const PolicyKind& kind = policy_kind(launch_.policy);
    const auto network =
        kind.needs_network ? trained_network(session_.services().store(), job.name) : nullptr;
    const std::optional<Share>& share = launch_.jobs[index].share;
    std::unique_ptr<Policy> policy;
    const Seconds submitted = index > 0 ? session_.logbook().now() : Seconds{};
    const auto plan_policy = [&](RunSpec spec, std::optional<int> nodes) -> const Policy& {
      spec.boot = std::max(spec.boot, submitted);
      if (index + 1 < launch_.jobs.size()) spec.nodes_handed_on = launch_.start_nodes.value_or(0);
      const PolicyInputs inputs{spec, job.predictor, job.question, nodes, network};
      const auto make = [&kind](const PolicyInputs& given) { return with_outlook(kind.make(given), given); };
      policy = share ? share->policy(inputs, session_.record().started_at, make) : make(inputs);
      return *policy;
    };
    LoopOptions options = rental_.loop_options(cluster.spec(), job_sampling);
    options.replan = plan_policy;
    options.alarms = {.job = std::to_string(launch_.jobs_before + index),
                      .deadline = launch_.jobs[index].deadline};
    options.alarms.on_at_risk = [this](const std::string& text) {
      if (!is_a_step()) webhook_.at_risk(session_.record(), text);
    };

    options.on_step = [&, monitor = options.on_step](const Snapshot& snapshot) {
      monitor(snapshot);
      if (share) share->follow(snapshot, session_.record().started_at);
      if (guest_) guest_->follow(snapshot);
      if (guest_ && guest_->is_cancelled()) session_.lease().ask_to_stop();
    };

    // An earlier job of the batch may have let nodes go as it ended. A pipeline's step has a size of its own.
    const int handed_on = index > 0 ? launch_.start_nodes.value_or(0) : 0;
    const int wanted = share && handed_on > 0 ? handed_on : std::max(session_.ledger().wanted(), handed_on);
    if (share && handed_on > 0)
      session_.logbook().record(event::Decided{wanted, "the next job takes the cluster over"});
    const Policy& first = plan_policy(cluster.spec(), wanted == 0 ? launch_.start_nodes : wanted);
    JobEnding ending = steer(cluster, first, session_.logbook(), options);
    cluster.stop_job_if_left(ending);
    return ending;
  }

  void run_job(size_t index) {
    const ScheduledJob& scheduled = launch_.jobs[index];
    std::ranges::copy(scheduled.job.command, std::back_inserter(ending_.command));
    session_.record().handover = handover_of(launch_, index);
    if (index == 0 && rental_.machines().orders_made() == 0)
      session_.begin(rental_.usage());
    else
      session_.save(rental_.usage());

    const Usage before = index == 0 ? Usage{} : rental_.usage();
    if (!scheduled.run_id.empty()) {
      const JobArrival arrival{index == 0 ? Seconds{} : session_.clock().now(), before.cost};
      guest_.emplace(session_, user_.interruption, scheduled.job.planned.name,
                     scheduled.deadline - arrival.at, arrival, scheduled.run_id);
      guest_->shift_forecasts();
    }
    RunSpec spec = with_climate(launch_.spec, session_.services().store().run_log(), launch_.target.name,
                                scheduled.job.planned.name);
    spec.deadline = scheduled.steer_to;
    RentedCluster& cluster = rental_.open(engine_of_job(index), rental_.cluster_options(spec));
    const JobEnding ending = steer_job(index, cluster);

    session_.record().elapsed = ending.at;
    ending_.exit_status = ending.exit_status;
    JobReport& report = report_.jobs[index];
    report.outcome = ending.outcome;
    report.failure = ending.failure;
    report.ended = ending.at;
    report.flaw = "its application never started";
    report.usage = {rental_.usage().cost - before.cost, rental_.usage().node_time - before.node_time};
    if (guest_) guest_->end(ending, rental_.usage());
    if (const CoreUse cores = core_use_in(session_.ledger().policy_state()); cores.uncapped_s > 0)
      report_.cores = cores;
    try {
      if (std::optional<Trace> trace = rental_.engine().take_history())
        learn_from(std::move(*trace), index, spec);
    } catch (const std::exception& error) {
      // The job has its verdict: a scheduler that took this for a failure would run it again.
      report.flaw = error.what();
      session_.services().reporter().warn(
          fmt::format("'{}' cannot be learned from: {}", report.name, report.flaw));
    }
    if (!guest_) return;
    report_.why =
        keep_ending(guest_->record(),
                    {ending.failure, ending.exit_status, last_words_of(output_.text()), ending_.command},
                    session_.services());
    guest_.reset();
  }

  /// What the job's trace does not show; empty if there is nothing.
  [[nodiscard]] std::string flaw_of_cluster() const {
    if (report_.cores) return "its workers' CPU was capped";
    const auto is_of_another_type = [&](const RentedMachine& machine) {
      return machine.role == Role::Worker && machine.type != launch_.spec.type.name;
    };
    if (std::ranges::any_of(rental_.machines().machines(), is_of_another_type))
      return "it ran on other types than the planned one";
    return "";
  }

  void learn_from(Trace trace, size_t index, const RunSpec& spec) {
    JobReport& report = report_.jobs[index];
    const KnownJob& job = launch_.jobs[index].job;
    Store& store = session_.services().store();
    const std::string flaw = flaw_of_cluster();
    if (report_.jobs.size() == 1 && report.outcome == Outcome::Succeeded && flaw.empty())
      estimate_fixed(report_, trace, spec, report.ended);
    if (report.outcome == Outcome::Failed) trace.outcome = Outcome::Failed;
    trace.error = masked(trace.error, secrets_in(session_.services().environment(), job.command));
    if (!job.unnamed_application.empty()) {
      report.name = is_default_name(trace.name) ? job.planned.name : job_name_of(trace.name);
      session_.record().job = report.name;
      remember_script(store.history(), job.unnamed_application, report.name);
    }
    report.flaw = learn(store, guest_ ? guest_->record() : session_.record(), std::move(trace), job.planned,
                        report.name, flaw);
  }

  ClusterLaunch launch_;
  NextJob next_;
  Operator user_;
  RunDisplay& display_;
  Webhook webhook_;
  OutputTail output_;
  RawEnding ending_;
  Session session_;
  Rental rental_;
  std::optional<GuestRun> guest_;
  ClusterReport report_;
};

}  // namespace

ClusterReport carry_out(const ClusterLaunch& launch, RunRecord record, const WebhookTerms& webhook,
                        const Services& services, Operator user) {
  return Execution{launch, std::move(record), webhook, services, user}.run();
}

ClusterReport carry_out_steps(const RunRequest& request, const ClusterLaunch& first, const NextJob& next,
                              const Services& services, Operator user) {
  RunRecord record = new_record(request, first);
  if (next) record.job = shared_cluster_prefix + record.job;
  return Execution{first, std::move(record), request.webhook, services, user, next}.run();
}

void record_refusal(const RunRequest& request, const RunPlan& plan, Services& services) {
  record_refusal(new_record(request, plan.clusters.front()),
                 plan.planned ? plan.planned->advice.obstacle : "", request.webhook, services);
}

void record_refusal(RunRecord record, const std::string& obstacle, const WebhookTerms& webhook,
                    Services& services) try {
  // A scheduler may try again under the id that it chose.
  record.id = new_run_id();
  record.state = RunState::Refused;
  record.started_by = services.actor().name;
  const std::string reason = "no plan meets its goal, because of " + obstacle;
  services.store().run_log().save(record);
  keep_ending(record, {.error = reason}, services);
  Webhook{webhook, services}.refused(record, "not started: " + reason);
} catch (const ServiceError& error) {
  services.reporter().warn(std::string{"the refusal cannot be stored: "} + error.what());
}

RunResult execute(const RunRequest& request, const RunPlan& plan, const Services& services, Operator user) {
  const auto carry_out_cluster = [&](size_t index) {
    const ClusterLaunch& launch = plan.clusters[index];
    return carry_out(launch, new_record(request, launch), request.webhook, services, user);
  };
  std::vector<std::future<ClusterReport>> others;
  for (size_t index = 1; index < plan.clusters.size(); ++index)
    others.push_back(std::async(std::launch::async, carry_out_cluster, index));
  RunResult result{{carry_out_cluster(0)}};
  for (std::future<ClusterReport>& other : others) result.clusters.push_back(other.get());
  return result;
}

}  // namespace pacer
