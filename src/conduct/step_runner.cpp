#include "conduct/step_runner.h"

#include <fmt/core.h>

#include "advise/missed_deadline.h"
#include "conduct/preparation.h"
#include "conduct/step_command.h"
#include "core/clock.h"
#include "run/execution.h"
#include "run/resume.h"

namespace pacer::pipeline {
namespace {

constexpr Seconds orphan_poll{0.25};

bool divide_nodes_alike(const EngineChoice& one, const EngineChoice& other) {
  const auto fields = [](const Containers& c) {
    return std::tie(c.cores_each, c.least_per_node, c.each_mb, c.spare_mb);
  };
  return one.deployment == other.deployment && one.site.spark_home == other.site.spark_home &&
         (one.deployment == Deployment::SparkStandalone ||
          fields(one.containers) == fields(other.containers));
}

/// Never zero, which marks a hold.
Seconds time_until(UnixTime moment, UnixTime now) { return Seconds{moment == now ? -1e-3 : moment - now}; }

}  // namespace

StepRunner::StepRunner(const RunPipelineRequest& request, Board& board, int step, const Services& services,
                       Operator user)
    : request_(request),
      board_(board),
      reporter_(services.reporter()),
      user_(user),
      services_(services.for_another_thread(*this)),
      step_(step) {}

void StepRunner::note(const std::string& text) {
  if (!is_quiet_) reporter_.note(board_.graph().name(step_) + ": " + text);
}

void StepRunner::warn(const std::string& text) {
  if (!is_quiet_) reporter_.warn(board_.graph().name(step_) + ": " + text);
}

bool StepRunner::may_hand_on(const RunPipelineRequest& request, const Graph& graph, int step) {
  return rents_a_cluster(request, step) && std::ranges::any_of(graph.followers(step), [&](int follower) {
           return rents_a_cluster(request, follower);
         });
}

double StepRunner::share_of(double budget, const Grant& grant) const {
  return std::max(1e-9, (budget - board_.record().cost) * grant.allotment.cost_share);
}

StepEnding StepRunner::run_command(const Grant& grant) {
  const WorkloadJob& job = request_.run.workload[step_];
  const std::string run_id = board_.progress().steps[step_].run_id;
  WrapRequest wrap{.started_at = unix_now(),
                   .command = job.command,
                   .job = job.name,
                   .input = input_of(job, grant.input_factor),
                   .terms = request_.attach.value_or(AttachTerms{}),
                   .run_id = run_id,
                   .share = grant.share};
  wrap.deadline = time_until(grant.latest, wrap.started_at);
  wrap.terms.webhook = {};
  wrap.terms.estimates_fixed_sizes = false;
  if (wrap.terms.max_nodes && grant.allotment.most_nodes > 0)
    wrap.terms.max_nodes = grant.allotment.most_nodes;
  if (wrap.terms.budget) *wrap.terms.budget = share_of(*wrap.terms.budget, grant);

  Environment environment = services_.environment();
  std::unique_ptr<Door> door;
  try {
    if (request_.attach) door = request_.make_door();
  } catch (const Error& error) {
    warn(std::string{"it runs unsteered: "} + error.what());
  }
  if (door) {
    for (auto& [name, value] : door->variables_for(environment))
      environment.variables[name] = std::move(value);
  }
  WrappedRun run{wrap, services_, *this};
  StepCommand command{job.command, environment, status_file_of(services_.home(), run_id), as_user()};
  const std::jthread answering = door ? door->open_for(run) : std::jthread{};
  const AttachedResult result = run.follow(command);
  // A command may exit with 0 when it is told to end.
  if (command.was_told_to_end()) return {Outcome::Unfinished, result.report.usage};
  const JobReport& report = result.report.jobs.front();
  try {
    if (result.drivers == 0 && report.outcome == Outcome::Succeeded)
      learn_command(job.name, run_id, wrap.started_at, report.ended, services_.store());
  } catch (const ServiceError& error) {
    warn(std::string{"its time cannot be stored: "} + error.what());
  }
  return {report.outcome, result.report.usage,
          result.drivers == 0 && report.outcome == Outcome::Succeeded ? "" : result.report.why};
}

RunRequest StepRunner::request_within(const Grant& grant) const {
  RunRequest own = request_for(request_, step_, grant.input_factor);
  own.goal.deadline = time_to_steer_to(Seconds{grant.share.due() - own.started_at});
  if (request_.run.goal.budget) own.goal.budget = share_of(*request_.run.goal.budget, grant);
  own.market.max_nodes = grant.allotment.most_nodes;
  if (own.market.nodes) own.market.nodes = std::min(*own.market.nodes, grant.allotment.most_nodes);
  own.market.types = {grant.allotment.cluster.type.name};
  return own;
}

ClusterLaunch StepRunner::launch_for(const RunRequest& own, const Grant& grant) {
  // All that there is to say of its plan was said of the pipeline's.
  is_quiet_ = true;
  ClusterLaunch launch = prepare(own, services_).clusters.front();
  is_quiet_ = false;
  ScheduledJob& scheduled = launch.jobs.front();
  scheduled.share = grant.share;
  scheduled.deadline = time_until(grant.latest, own.started_at);
  return launch;
}

std::optional<ClusterLaunch> StepRunner::next_on(const ClusterLaunch& first, const JobReport& ended) {
  const std::string run_id = new_run_id();
  const std::optional<Board::Heir> heir =
      user_.interruption.has_come() ? std::nullopt : board_.hand_on(step_, ended.usage, run_id);
  if (!heir) return std::nullopt;
  step_ = heir->step;
  try {
    ClusterLaunch launch = launch_for(request_within(heir->grant), heir->grant);
    launch.jobs.front().run_id = run_id;
    launch.start_nodes = heir->grant.allotment.cluster.nodes;
    if (divide_nodes_alike(first.engine, launch.engine) && first.spec.type.name == launch.spec.type.name)
      return launch;
  } catch (const Error&) {
    is_quiet_ = false;  // It fails again, and says why, when it is started by itself.
  }
  has_told_the_end_ = true;
  return std::nullopt;
}

std::optional<StepEnding> StepRunner::run_on_a_cluster(const Grant& grant) {
  const StepProgress started = board_.progress().steps[step_];
  RunRequest own = request_within(grant);
  own.run_id = started.cluster_run;
  ClusterLaunch launch = launch_for(own, grant);
  NextJob next;
  if (started.run_id != started.cluster_run) {
    launch.jobs.front().run_id = started.run_id;
    next = [&](const JobReport& ended) { return next_on(launch, ended); };
  }
  const ClusterReport report = carry_out_steps(own, launch, next, services_, as_user());
  if (has_told_the_end_) return std::nullopt;
  // The last job pays for the release.
  Usage usage = report.usage;
  for (size_t index = 0; index + 1 < report.jobs.size(); ++index)
    usage = {usage.cost - report.jobs[index].usage.cost,
             usage.node_time - report.jobs[index].usage.node_time};
  return StepEnding{report.jobs.back().outcome, usage, report.why};
}

void StepRunner::run(const Grant& grant) {
  std::optional<StepEnding> ending;
  try {
    ending = rents_a_cluster(request_, step_) ? run_on_a_cluster(grant) : run_command(grant);
  } catch (const std::exception& error) {
    is_quiet_ = false;
    warn(error.what());
    if (!has_told_the_end_) ending = {Outcome::Failed, {}, masked(error.what())};
  }
  const std::filesystem::path status_file =
      status_file_of(services_.home(), board_.progress().steps[step_].run_id);
  ending ? board_.end(step_, *ending) : board_.take_back(step_);
  std::error_code absent;
  std::filesystem::remove(status_file, absent);
}

std::optional<StepEnding> StepRunner::await_command(const StepProgress& left) {
  const std::filesystem::path status_file = status_file_of(services_.home(), left.run_id);
  if (services_.place().is_shared() && !std::filesystem::exists(status_file)) {
    const std::optional<RunRecord> record = services_.store().run_log().find(left.run_id);
    if (record && record->state == RunState::Succeeded) return StepEnding{Outcome::Succeeded};
    if (record && record->state == RunState::Running && !RunLock::was_left(services_.home(), left.run_id)) {
      throw ServiceError({.cause = "it may still run on the computer that started it. Resume the pipeline "
                                   "there; or, once the job "
                                   "has stopped, have it start anew with 'pacer cleanup --run " +
                                   left.run_id + "'"});
    }
  }
  if (look_at(status_file).still_runs) note("it still runs, unsteered, so it is waited for");
  while (look_at(status_file).still_runs) {
    if (user_.interruption.has_come()) throw ServiceError({.cause = "it is left running"});
    std::this_thread::sleep_for(orphan_poll);
  }
  return look_at(status_file).exit_status == 0 ? std::optional{StepEnding{Outcome::Succeeded}} : std::nullopt;
}

std::optional<StepEnding> StepRunner::resume_cluster(const StepProgress& left) {
  const RunLog log = services_.store().run_log();
  const std::optional<RunRecord> cluster = log.find(left.cluster_run);
  const RunRecord own = log.find(left.run_id).value_or(RunRecord{});
  // The cluster's run may have been resumed by itself, which leaves the job's own record as it was.
  const bool was_its_last_job = cluster && (cluster->job == shared_cluster_prefix + left.name ||
                                            cluster->job.ends_with(", " + left.name));
  const bool had_succeeded =
      own.state == RunState::Succeeded || (was_its_last_job && cluster->state == RunState::Succeeded);
  if (!cluster || cluster->state != RunState::Running)
    return had_succeeded ? std::optional{StepEnding{Outcome::Succeeded, {own.cost}}} : std::nullopt;
  try {
    const auto find_target = [&](const std::string& /*name*/, const std::string& /*config*/) {
      return request_.run.target;
    };
    const ClusterReport report =
        resume({left.cluster_run, find_target}, services_, as_user()).clusters.front();
    // If pacer died between two jobs, the one that was taken over is the earlier.
    if (report.jobs.front().name != left.name) return std::nullopt;
    return StepEnding{report.jobs.front().outcome,
                      {own.cost + std::max(0.0, report.usage.cost - cluster->cost)},
                      report.why};
  } catch (const ServiceError&) {
    if (log.find(left.cluster_run).value_or(RunRecord{}).state == RunState::Running) throw;
    // Its machines are released, so the job was over or had not begun.
    const std::vector<PastRun> runs = services_.store().history().runs(left.name, 0);
    const bool was_learned = !runs.empty() && runs.back().id() == left.run_id && runs.back().flaw.empty();
    return had_succeeded || was_learned ? std::optional{StepEnding{Outcome::Succeeded, {own.cost}}}
                                        : std::nullopt;
  }
}

void StepRunner::take_over() try {
  const StepProgress left = board_.progress().steps[step_];
  (void)board_.join(step_, left.run_id);
  const std::optional<StepEnding> ending =
      left.cluster_run.empty() ? await_command(left) : resume_cluster(left);
  RunLog log = services_.store().run_log();
  if (std::optional<RunRecord> record = log.find(left.run_id); record && record->state == RunState::Running) {
    record->state = state_after(ending.value_or(StepEnding{}).outcome);
    record->elapsed = Seconds{unix_now() - record->started_at};
    log.save(*record);
  }
  ending ? board_.end(step_, *ending) : board_.take_back(step_);
  std::error_code absent;
  std::filesystem::remove(status_file_of(services_.home(), left.run_id), absent);
} catch (const std::exception& error) {
  // It stays on record as running, so that nothing starts it a second time.
  warn(error.what());
}

}  // namespace pacer::pipeline
