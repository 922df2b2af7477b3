#include "run/prepare.h"

#include <fmt/core.h>

#include "advise/missed_deadline.h"
#include "advise/pipeline_plan.h"
#include "advise/train.h"
#include "control/registry.h"
#include "core/errors.h"
#include "core/text.h"
#include "run/script_names.h"
#include "session/climate.h"
#include "session/target_market.h"
#include "target/command_checks.h"

namespace pacer {
namespace {

constexpr Seconds shutdown_time{1.5};

KnownJob job_of_command(const RunRequest& request, Fitter& fitter, Services& services) {
  const Application application = application_of(request.command, services.environment());
  std::optional<std::string> name = request.job ? request.job : application.name;
  if (!name) name = job_of_script(services.store().history(), application.key);

  KnownJob job{.planned = {.name = name.value_or(application.first_name),
                           .question = question_of(request.input, services.environment())},
               .command = request.command};
  if (name)
    job.predict_by(fitter.stored(*name));
  else
    job.unnamed_application = application.key;
  return job;
}

std::vector<KnownJob> jobs_to_run(const RunRequest& request, PriceList& prices, Services& services) {
  Fitter fitter{services, prices, request.modelling};
  Services as_target =
      services.with_environment(with_account_of(request.target.machines, services.environment()));
  std::vector<KnownJob> jobs = workload_jobs(request.workload, fitter, as_target);
  if (jobs.empty()) jobs.push_back(job_of_command(request, fitter, as_target));
  for (KnownJob& job : jobs) job.planned.keeps_reducers = true;
  return jobs;
}

Goal goal_with_deadline(const RunRequest& request, const std::vector<KnownJob>& jobs) {
  if (!request.goal.deadline && request.workload.empty())
    throw InputError({.cause = "there is no deadline", .remedy = "give --deadline, such as 45m or 06:00"});
  const Goal goal = goal_of(request.goal, jobs);
  if (!goal.deadline)
    throw InputError(
        {.cause = "there is no deadline", .remedy = "give --deadline, or one for every job of the workload"});
  return goal;
}

/// One for all of the jobs. A dry run needs no program to be installed.
EngineChoice engine_for(const RunRequest& request, const std::vector<KnownJob>& jobs,
                        const Environment& environment) {
  const Target& target = request.target;
  std::optional<Deployment> deployment;
  for (const KnownJob& job : jobs) {
    if (job.command.empty()) {
      throw InputError({.cause = fmt::format("the workload has no command for '{}'", job.planned.name),
                        .remedy = R"(add command = ["spark-submit", "job.py"])"});
    }
    const Deployment needed = deployment_for(target, job.command, environment);
    if (deployment && needed != *deployment) {
      throw InputError(
          {.cause = fmt::format("'{}' needs another engine than the first job", job.planned.name),
           .remedy = "give each engine a workload of its own"});
    }
    deployment = needed;
  }
  if (request.dry_run) return {*deployment, target.site};
  return {*deployment, site_for(target, *deployment, environment, jobs.front().command.front())};
}

/// A dry run may be made away from the job's files, so there a missing one is only a warning.
void check_command(const RunRequest& request, const KnownJob& job, const EngineChoice& engine, bool in_batch,
                   Services& services) {
  const Environment& environment = services.environment();
  for (const MissingFile& file : missing_files(request.target, job.command, environment, in_batch)) {
    if (file.is_fatal && !request.dry_run) throw InputError(file.problem);
    services.reporter().warn(file.problem.where + ": " + file.problem.cause);
  }
  for (const std::string& change : changes_to(request.target, engine, job.command, environment))
    services.reporter().warn(change);
}

void say_what_is_assumed(const KnownJob& job, Reporter& reporter) {
  const auto& input_mb = job.planned.question.input_mb;
  if (input_mb)
    reporter.note(fmt::format("the input of '{}' is {}", job.planned.name, format_size(*input_mb)));
  if (!job.predictor) {
    reporter.note(
        fmt::format("'{}' has no history, so there is no promise yet: pacer sizes it from the work that it "
                    "shows, and learns from it",
                    job.planned.name));
  } else if (!job.planned.question.tells_the_input()) {
    const auto& last_mb = job.predictor->experience().latest().input_mb;
    reporter.note(fmt::format("assuming the last run's input{}; --input or --input-path tells tonight's",
                              last_mb ? " of " + format_size(*last_mb) : ""));
  }
}

/// Each job is steered to its planned end, stretched by as much as the tightest deadline after it allows.
std::vector<ScheduledJob> schedule_of(const ClusterPlan& part, const std::vector<KnownJob>& jobs,
                                      Seconds deadline) {
  std::vector<ScheduledJob> schedule(part.jobs.size());
  double stretch = INFINITY;
  for (size_t index = schedule.size(); index-- > 0;) {
    const KnownJob& job =
        *std::ranges::find(jobs, part.jobs[index], [](const KnownJob& known) { return known.planned.name; });
    const Seconds own = std::min(deadline, job.planned.deadline.value_or(deadline));
    stretch = std::min(stretch, own / part.job_bounds[index]);
    schedule[index] = {job, time_to_steer_to(stretch * part.job_bounds[index]), own};
  }
  return schedule;
}

/// The next best types that the same image runs on.
std::vector<InstanceType> fallbacks_for(const Advice& advice, const InstanceType& first) {
  std::vector<InstanceType> types;
  for (const Plan& plan : advice.alternatives) {
    const InstanceType& type = plan.clusters.front().cluster.type;
    const bool is_new =
        type.name != first.name && std::ranges::count(types, type.name, &InstanceType::name) == 0;
    if (is_new && type.architecture == first.architecture) types.push_back(type);
  }
  return types;
}

class Preparation {
 public:
  Preparation(const RunRequest& request, Services& services)
      : request_(request),
        services_(services),
        policy_(request.policy ? policy_kind(*request.policy) : policy_kinds().front()),
        wanted_(with_defaults_of(request.target, request.market)),
        prices_(wanted_.prices, services.reporter()) {
    const Target& target = request.target;
    if (target.only_type && prices_.catalog().find(target.only_type->name) == nullptr)
      prices_.catalog().types.push_back(*target.only_type);
    jobs_ = jobs_to_run(request, prices_, services);
    goal_ = goal_with_deadline(request, jobs_);
    learned_ =
        learned_boot_times(services.store().run_log(), target, jobs_.front().planned.name, wanted_.bill.spot);
    const UsualMarket usual{usual_max_nodes, learned_.boot, target.minimum_charge};
    market_ = fitted_to(target, market_of(wanted_, usual, prices_, services.reporter()),
                        [&] { return nodes_there(target); });
    engine_ = engine_for(request, jobs_, services.environment());
  }

  RunPlan plan() {
    check_steering();
    for (const KnownJob& job : jobs_) {
      check_command(request_, job, engine_, jobs_.size() > 1, services_);
      say_what_is_assumed(job, services_.reporter());
    }
    RunPlan plan = jobs_.front().predictor ? plan_from_history() : plan_without_history();
    if (plan.planned && !plan.planned->advice.feasible && !request_.best_effort) return plan;

    if (plan.planned) say_what_was_planned(*plan.planned);
    for (const ClusterLaunch& launch : plan.clusters) {
      if (launch.spec.type.vcpus >= 1) continue;
      throw InputError({"--type", fmt::format("'{}' is not in the price list", launch.spec.type.name),
                        "name one that is, or give --catalog"});
    }
    if (request_.dry_run && plan.planned && policy_.make == make_forecast) add_schedule(plan);
    plan.is_to_start = !request_.dry_run;
    return plan;
  }

  pipeline::Step as_a_step() {
    check_steering();
    check_command(request_, jobs_.front(), engine_, false, services_);
    const std::string engine = std::to_string(static_cast<int>(engine_.deployment));
    if (jobs_.front().predictor)
      return pipeline::rented_step(jobs_.front().planned, offered_market(), {.exit_lag = exit_lag()}, engine);
    const RunSpec spec = plan_without_history().clusters.front().spec;
    return {.types = {spec.type},
            .choices = {{.nodes = std::clamp(wanted_.nodes.value_or(2), spec.min_nodes, spec.max_nodes)}},
            .bill = spec.bill,
            .boot_s = spec.boot.count(),
            .engine = engine,
            .is_guess = true};
  }

 private:
  [[nodiscard]] Seconds exit_lag() const { return shutdown_time + request_.target.poll; }

  void check_steering() {
    if (policy_.caps_cpu && engine_.deployment != Deployment::SparkStandalone)
      request_.policy.reject(policy_.name + " paces only Spark's standalone workers",
                             "use another policy on YARN");
    if (request_.node_cpu && !is<LocalMachines>(request_.target.machines))
      request_.node_cpu.reject("it caps only local workers", "leave it out, or use --policy cores");
    if (!policy_.needs_network) return;
    for (const KnownJob& job : jobs_) (void)trained_network(services_.store(), job.planned.name);
  }

  void add_schedule(RunPlan& plan) {
    if (!has_a_schedule(*plan.planned)) return;
    const PlannedJob& job = jobs_.front().planned;
    RunSpec spec =
        with_climate(plan.clusters.front().spec, services_.store().run_log(), request_.target.name, job.name);
    spec.deadline = plan.clusters.front().jobs.front().steer_to;
    plan.planned->steered =
        steered_plan(job, plan.planned->advice.plan.clusters.front(), spec, plan.clusters.front().start_nodes,
                     can_shrink(request_.target.machines));
  }

  void say_what_was_planned(const Planned& planned) {
    Reporter& reporter = services_.reporter();
    if (!planned.advice.feasible)
      reporter.warn("no plan meets the goal, because of " + planned.advice.obstacle);
    if (request_.dry_run) return;  // It shows the plan, with these.
    for (const std::string& note : planned.notes) reporter.note(note);
  }

  Market offered_market() {
    const std::optional<InstanceType>& only_type = request_.target.only_type;
    Market offered = market_;
    for (KnownJob& job : jobs_) {
      // Any type that can be rented can run the YARN that pacer starts.
      job.planned.platform = is<EmrMachines>(request_.target.machines) ? Platform::Emr : Platform::Standalone;
      job.planned.slots_by_command = slots_by_command_of(job);
    }
    offered.types = only_type ? std::vector{*only_type}
                              : choose_types(wanted_, prices_.catalog(), planned_of(jobs_)).types;
    offered.types = rented_by(request_.target, offered.types, wanted_, services_.reporter());
    // If none holds the executors, the launch says why.
    const auto is_too_small = [&](const InstanceType& type) {
      return std::ranges::any_of(
          jobs_, [&](const KnownJob& job) { return job.planned.slots_by_command(type) == 0; });
    };
    if (!std::ranges::all_of(offered.types, is_too_small)) std::erase_if(offered.types, is_too_small);
    if (wanted_.nodes && !policy_.resizes) offered.min_nodes = offered.max_nodes = *wanted_.nodes;
    return offered;
  }

  RunPlan plan_from_history() {
    const Market offered = offered_market();

    RunPlan plan{.planned = plan_for(jobs_, goal_, offered, request_.search, prices_.catalog())};
    const Advice& advice = plan.planned->advice;
    for (const ClusterPlan& part : advice.plan.clusters) {
      ClusterLaunch launch = launch_of(part.cluster.type, fallbacks_for(advice, part.cluster.type),
                                       schedule_of(part, jobs_, *goal_.deadline));
      // A batch's size was planned for all of its jobs together, and a late start's for speed.
      if (!launch.start_nodes &&
          (part.jobs.size() > 1 || policy_.keeps_planned_size || plan.planned->starts_late))
        launch.start_nodes = part.cluster.nodes;
      launch.spec.max_nodes = offered.most_nodes(part.cluster.type);
      if (goal_.budget) launch.spec.budget = *goal_.budget * part.cost / advice.plan.cost();
      plan.clusters.push_back(std::move(launch));
    }
    return plan;
  }

  RunPlan plan_without_history() {
    const std::vector<InstanceType> types = rented_by(
        request_.target, named_types(request_.target, wanted_, prices_), wanted_, services_.reporter());
    ClusterLaunch launch = launch_of(types.front(), {types.begin() + 1, types.end()},
                                     {{jobs_.front(), time_to_steer_to(*goal_.deadline), *goal_.deadline}});
    launch.spec.max_nodes = market_.most_nodes(types.front());
    if (launch.spec.max_nodes < market_.min_nodes)
      wanted_.vcpu_quota.reject("it does not hold the master and the fewest workers", "raise it");
    return {.clusters = {std::move(launch)}};
  }

  /// Worked out at once for every type, since a search asks often and from several threads.
  [[nodiscard]] std::function<int(const InstanceType&)> slots_by_command_of(const KnownJob& job) {
    const std::optional<InstanceType>& only_type = request_.target.only_type;
    std::map<std::string, int> slots;
    for (const InstanceType& type : only_type ? std::vector{*only_type} : prices_.catalog().types)
      slots[type.name] = slots_on(type, job, sizing_for(job, type, {}));
    return [slots = std::make_shared<const std::map<std::string, int>>(std::move(slots))](
               const InstanceType& type) {
      const auto found = slots->find(type.name);
      return found == slots->end() ? 0 : found->second;
    };
  }

  /// Executors that pacer sizes fit every type that the user named.
  [[nodiscard]] ExecutorSizing sizing_for(const KnownJob& job, const InstanceType& type,
                                          std::vector<InstanceType> fallbacks) const {
    if (wanted_.types.empty()) fallbacks.clear();
    fallbacks.push_back(type);
    const PastRun* log = job.predictor ? job.predictor->experience().exemplar() : nullptr;
    return {.node = type,
            .part = common_part_of(fallbacks),
            .logged_slots = log != nullptr ? shape_of(*log->trace).slots_per_executor : 0,
            .most_nodes = market_.most_nodes(type)};
  }

  [[nodiscard]] NodeFit fit_of(const InstanceType& type, const KnownJob& job,
                               const ExecutorSizing& sizing) const {
    return fit_on_node(request_.target, engine_.deployment, job.command, services_.environment(), sizing,
                       type);
  }

  /// Zero if no executor fits.
  [[nodiscard]] int slots_on(const InstanceType& type, const KnownJob& job,
                             const ExecutorSizing& sizing) const {
    try {
      return fit_of(type, job, sizing).slots;
    } catch (const InputError&) {
      return 0;
    }
  }

  /// Its nodes are divided for the job that takes most of one. Throws InputError if any job cannot fit the
  /// type.
  [[nodiscard]] ClusterLaunch launch_of(const InstanceType& type, std::vector<InstanceType> fallbacks,
                                        std::vector<ScheduledJob> schedule) const {
    const Target& target = request_.target;
    std::vector<NodeFit> fits;
    for (ScheduledJob& scheduled : schedule) {
      scheduled.sizing = sizing_for(scheduled.job, type, fallbacks);
      fits.push_back(fit_of(type, scheduled.job, scheduled.sizing));
      if (const int idle = fits.back().idle_cores; idle > 0)
        services_.reporter().note(fmt::format("the executors of '{}' leave {} of each node idle",
                                              scheduled.job.planned.name, counted(idle, "core")));
    }
    for (const ScheduledJob& scheduled : schedule)
      std::erase_if(fallbacks, [&](const InstanceType& other) {
        return slots_on(other, scheduled.job, scheduled.sizing) == 0;
      });
    const NodeFit largest = std::ranges::max(
        fits, {}, [&](const NodeFit& fit) { return fit.containers.per_node(type) * fit.containers.each_mb; });
    return {.target = target,
            .spec = {.budget = goal_.budget,
                     .confidence = request_.modelling.confidence,
                     .min_nodes = market_.min_nodes,
                     .max_nodes = market_.max_nodes,
                     .type = type,
                     .slots_per_node = fits.front().slots,
                     .bill = market_.bill,
                     .boot = market_.boot,
                     .join = wanted_.boot.value_or(learned_.join),
                     .exit_lag = exit_lag(),
                     .period = decision_period(target, *goal_.deadline),
                     .fallbacks = std::move(fallbacks),
                     .bundled_nodes = target.bundled_nodes,
                     .vcpu_quota = market_.vcpu_quota},
            .policy = policy_.name,
            .start_nodes = wanted_.nodes,
            .engine = {engine_.deployment, engine_.site, largest.containers},
            .node_cpu = request_.node_cpu,
            .jobs = std::move(schedule)};
  }

  const RunRequest& request_;
  Services& services_;
  const PolicyKind& policy_;
  const MarketRequest wanted_;
  PriceList prices_;
  std::vector<KnownJob> jobs_;
  Goal goal_;
  BootTimes learned_;
  Market market_;
  EngineChoice engine_;
};

}  // namespace

void check_run_id(const Given<std::string>& id, Services& services, bool is_for_one_cluster) {
  if (!id) return;
  const bool is_plain = id->size() == 12 && id->find_first_not_of("0123456789abcdef") == std::string::npos;
  if (!is_plain || !is_for_one_cluster || services.store().run_log().find(*id))
    id.reject("it is not a new id of 12 hexadecimal digits for one cluster",
              "leave it out, and pacer makes one");
}

RunPlan prepare(const RunRequest& request, Services& services) {
  check_run_id(request.run_id, services, !request.search.split);
  return Preparation{request, services}.plan();
}

pipeline::Step prepare_step(const RunRequest& request, Services& services) {
  return Preparation{request, services}.as_a_step();
}

double cost_at_the_limit(const RunPlan& plan) {
  double most = 0;
  for (const ClusterLaunch& launch : plan.clusters) {
    const RunSpec& spec = launch.spec;
    Bill on_demand = spec.bill;
    on_demand.spot = false;
    std::vector<InstanceType> types = spec.fallbacks;
    types.push_back(spec.type);
    const InstanceType dearest = std::ranges::max(types, {}, &InstanceType::price_per_hour);
    const Seconds planned_end = plan.planned ? plan.planned->advice.plan.upper() : Seconds{};
    const Seconds deadline = std::max(launch.jobs.back().deadline, planned_end);
    if (deadline > Seconds{}) most += on_demand.cost(dearest, spec.max_nodes, deadline);
  }
  return most;
}

}  // namespace pacer
