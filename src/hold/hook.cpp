#include "hold/hook.h"

#include <fmt/core.h>

#include <algorithm>
#include <thread>

#include "advise/missed_deadline.h"
#include "advise/plan.h"
#include "control/service/controller.h"
#include "hold/orphaned_runs.h"
#include "hold/reception.h"
#include "session/guest_run.h"
#include "session/learning.h"
#include "session/rental.h"
#include "session/target_market.h"
#include "session/webhook.h"
#include "target/engines.h"

namespace pacer {
namespace {

/// After its answer, a client has this long to submit.
constexpr Seconds submission_time{120};
constexpr Seconds idle_sampling{60};
/// A ResourceManager may be down for a while.
constexpr Seconds least_idle_patience{3600};

Market hook_market(const HookRequest& request, PriceList& prices, Services& services) {
  const Target& target = request.target;
  const MarketRequest wanted = with_defaults_of(target, request.market);
  const InstanceType type =
      rented_by(target, named_types(target, wanted, prices), wanted, services.reporter()).front();
  const Seconds join = learned_boot_times(services.store().run_log(), target, "", wanted.bill.spot).join;
  Market market =
      market_of(wanted, {usual_max_nodes, join, target.minimum_charge}, prices, services.reporter());
  market.types = {type};
  return fitted_to(target, market, [&] { return nodes_there(target); });
}

RunSpec hook_spec(const HookRequest& request, const Market& market) {
  const InstanceType& type = market.types.front();
  RunSpec spec{.confidence = request.confidence,
               .min_nodes = market.min_nodes,
               .max_nodes = market.max_nodes,
               .type = type,
               .slots_per_node = containers_for(type).per_node(type),
               .bill = market.bill,
               .boot = market.boot,
               .join = market.boot,
               .period = decision_period(request.target, {})};
  spec.bill.master_type = InstanceType{.name = "gateway", .price_per_hour = 0};
  return spec;
}

RunRecord hook_record(const HookRequest& request, const RunSpec& spec) {
  return {.id = new_run_id(),
          .job = hook_cluster_job,
          .target = request.target.name,
          .policy = "forecast",
          .instance_type = spec.type.name,
          .started_at = request.started_at,
          .cost_unit = spec.type.cost_unit};
}

/// Ends the loop when one job's run is cancelled. The loop itself stops only for the hook's.
class UntilCancelled : public Cluster {
 public:
  UntilCancelled(Cluster& cluster, const GuestRun& run, const Clock& clock)
      : cluster_(cluster), run_(run), clock_(clock) {}

  ClusterView observe() override {
    if (!run_.is_cancelled()) return cluster_.observe();
    return {.ending = JobEnding{Outcome::Unfinished, "interrupted", clock_.now()}};
  }
  ResizeResult resize(const Wish& wish) override { return cluster_.resize(wish); }
  void close() override { cluster_.close(); }
  [[nodiscard]] const RunSpec& spec() const override { return cluster_.spec(); }
  [[nodiscard]] Usage usage() const override { return cluster_.usage(); }

 private:
  Cluster& cluster_;
  const GuestRun& run_;
  const Clock& clock_;
};

}  // namespace

class HookDaemon::Steering {
 public:
  Steering(const HookRequest& request, const Services& services, Operator user)
      : request_(request),
        interruption_(user.interruption),
        services_(services.for_another_thread(services.reporter())),
        webhook_(request.webhook, services),
        site_(site_for(request.target, Deployment::MapReduce, services.environment())),
        prices_(request.market.prices, services_.reporter()),
        market_(hook_market(request, prices_, services_)),
        spec_(hook_spec(request, market_)),
        session_(services, user, crashed_or(hook_record(request, spec_), services_)),
        rental_(session_, request.target, spec_),
        reception_(3 * request.target.poll) {
    session_.begin(rental_.usage());
    thread_ = std::jthread{[this](const std::stop_token& stop) { work(stop); }};
  }

  HookAnswer announce(const Announcement& job) { return reception_.announce(job, session_.clock().now()); }

 private:
  void work(const std::stop_token& stop) {
    Reporter& reporter = services_.reporter();
    RunState state = RunState::Succeeded;
    try {
      while (rest(stop)) {
        Visit visit = reception_.take();
        try {
          serve(visit);
        } catch (const Error& error) {
          reporter.warn(fmt::format("'{}' was not steered: {}", visit.job.name, error.what()));
        }
        reception_.become_free();
      }
    } catch (const std::exception& error) {
      reporter.warn(std::string{"the hook no longer steers: "} + error.what());
      state = RunState::Failed;
    }
    reception_.stop();
    try {
      rental_.close(state);
    } catch (const Error& error) {
      const std::string text = fmt::format("{}; {}", error.what(), error.problem().remedy);
      reporter.warn(text);
      if (!session_.lease().is_lost()) webhook_.machines_left(session_.record(), text);
    }
  }

  /// True if it ended because a job has come.
  bool rest(const std::stop_token& stop) {
    // Only the engine that knows the nodes can sign them off.
    if (session_.clock().interrupted()) return false;
    auto yarn = std::make_unique<YarnCluster>(rental_.engine_options(site_), containers_for(spec_.type));
    const auto is_over = [this, stop] { return stop.stop_requested() || reception_.has_visit(); };
    RentedOptions options = rental_.cluster_options(spec_);
    options.serves_clients = true;
    options.patience.join = std::max(options.patience.join, least_idle_patience);
    RentedCluster& cluster =
        rental_.open(make_shared_cluster(std::move(yarn), {.window = spec_.period, .period = spec_.period},
                                         unix_now, is_over, {}),
                     std::move(options));

    const JobEnding ending = steer(cluster, *make_idling(request_.idle_step), session_.logbook(),
                                   rental_.loop_options(spec_, idle_sampling));
    if (ending.outcome == Outcome::Failed) throw ServiceError({.cause = ending.failure});
    return ending.outcome == Outcome::Succeeded && !stop.stop_requested();
  }

  KnownJob job_announced(const Announcement& announced) {
    KnownJob job{
        .planned = {.name = job_name_of(announced.name), .keeps_reducers = !announced.may_change_reducers}};
    if (announced.input_mb > 0) job.planned.question.input_mb = announced.input_mb;
    Fitter fitter{
        services_, prices_, {.confidence = request_.confidence, .parallelism_follows_cluster = false}};
    job.predict_by(fitter.stored(job.planned.name));
    return job;
  }

  HookAnswer size_for(const KnownJob& job, const Announcement& announced) {
    const int present = session_.ledger().wanted();
    if (!job.predictor)
      return {present, announced.reducers,
              "it has no history, so pacer sizes it from the work that it shows"};
    const Advice advice =
        plan_for({job}, {.deadline = announced.deadline}, market_, {}, prices_.catalog()).advice;
    const ClusterPlan& plan = advice.plan.clusters.front();
    const char* promise =
        advice.feasible ? "it should end within" : "the deadline cannot be promised; it may take";
    return {.nodes = std::max(present, plan.cluster.nodes),
            .reducers = announced.may_change_reducers ? plan.reducers.value_or(announced.reducers)
                                                      : announced.reducers,
            .note = fmt::format("{} {}", promise, format_duration(plan.upper))};
  }

  [[nodiscard]] JobArrival arrival_of(const Visit& visit) const {
    return {visit.came_at, rental_.cost_until(visit.came_at)};
  }

  /// Answers the client once the nodes are there, and steers its job to the end.
  JobEnding steer_job(const PlannedJob& job, Visit& visit, const HookAnswer& answer, GuestRun& run) {
    RunSpec spec = spec_;
    spec.deadline = time_to_steer_to(visit.job.deadline);
    // The plan counts on no longer a wait, and nodes that come later still join the job.
    const Seconds longest_wait = std::min({0.8 * visit.job.patience, spec.join, spec.deadline / 2});
    answered_at_.reset();

    LoopOptions options = rental_.loop_options(spec, job_sampling);
    options.arrival = arrival_of(visit);
    options.alarms = {.job = fmt::format("{}", visit.came_at.count()), .deadline = visit.job.deadline};
    options.alarms.on_at_risk = [&](const std::string& text) { webhook_.at_risk(run.record(), text); };
    options.on_step = [&, monitor = options.on_step](const Snapshot& snapshot) {
      const bool is_ready =
          snapshot.nodes.working >= answer.nodes || snapshot.now - visit.came_at > longest_wait;
      if (is_ready && !answered_at_) {
        answered_at_ = snapshot.now;
        visit.answer.set_value({snapshot.nodes.working, answer.reducers, answer.note});
      }
      monitor(snapshot);
      run.follow(snapshot);
    };
    const auto is_overdue = [this] {
      return answered_at_ && session_.clock().now() - *answered_at_ > submission_time;
    };
    RentedCluster& cluster =
        rental_.open(make_yarn_watch(rental_.engine_options(site_), containers_for(spec.type),
                                     visit.job.application, is_overdue),
                     rental_.cluster_options(spec));
    UntilCancelled steered{cluster, run, session_.clock()};
    JobEnding ending = steer(steered, *make_forecast({spec, job.predictor, job.question, answer.nodes}),
                             session_.logbook(), options);
    if (!answered_at_) {
      visit.answer.set_value(
          {.reducers = visit.job.reducers,
           .note = "pacer has stopped steering this job, so it runs on the cluster as it is"});
    }
    return ending;
  }

  /// Returns the run's flaw. The job has had its verdict, whatever fails here.
  std::string learn_from(const RunRecord& record, const PlannedJob& job) {
    try {
      std::optional<Trace> trace = rental_.engine().take_history();
      return trace ? learn(services_.store(), record, std::move(*trace), job, job.name) : "";
    } catch (const std::exception& error) {
      return error.what();
    }
  }

  void serve(Visit& visit) {
    const KnownJob job = job_announced(visit.job);
    const std::string& name = job.planned.name;
    HookAnswer answer = size_for(job, visit.job);
    GuestRun run{session_, interruption_, name, visit.job.deadline, arrival_of(visit)};
    const RunRecord& record = run.record();
    answer.note += "; its run is " + record.id;
    services_.reporter().note(fmt::format("'{}' is announced: {}", name, answer.note));
    const JobEnding ending = steer_job(job.planned, visit, answer, run);
    reception_.become_free();

    run.end(ending, rental_.usage());
    std::string text = fmt::format("{} after {} of {}", name_of(record.state),
                                   format_duration(record.elapsed), format_duration(record.deadline));
    const std::string flaw = ending.outcome == Outcome::Unfinished ? "" : learn_from(record, job.planned);
    if (!flaw.empty()) {
      run.warn("it is not learned from: " + flaw);
      text += "; it is not learned from: " + flaw;
    }
    services_.reporter().note(fmt::format("'{}' {}", name, text));
    webhook_.finished(record, text);
  }

  const HookRequest request_;
  Interruption& interruption_;
  Services services_;
  Webhook webhook_;
  Site site_;
  PriceList prices_;
  Market market_;
  RunSpec spec_;
  Session session_;
  Rental rental_;
  Reception reception_;
  std::optional<Seconds> answered_at_;  ///< Of the present job.
  std::jthread thread_;
};

HookDaemon::HookDaemon(const HookRequest& request, const Services& services, Operator user) {
  Services own = services.for_another_thread(services.reporter());
  close_orphaned_runs(request.target.name, own);
  steering_ = std::make_unique<Steering>(request, services, user);
}

HookDaemon::~HookDaemon() = default;

HookAnswer HookDaemon::announce(const Announcement& job) { return steering_->announce(job); }

}  // namespace pacer
