#include "engine/yarn_job.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/clock.h"
#include "core/job_still_runs.h"
#include "core/statistics.h"
#include "engine/live_mapreduce.h"
#include "engine/live_spark_log.h"
#include "engine/log_delivery.h"
#include "engine/yarn_command.h"
#include "engine/yarn_room.h"
#include "io/http.h"

namespace pacer {
namespace {

constexpr double long_queue_s = 60;
constexpr double wait_for_verdict_s = 600;

/// What is the same whoever submitted the applications.
class YarnEngine : public EngineOn<YarnCluster> {
 public:
  YarnEngine(ClusterOptions cluster, Containers containers)
      : EngineOn(std::make_unique<YarnCluster>(std::move(cluster), containers)) {}

  std::optional<Trace> take_history() override {
    return is_spark_ ? spark_.finish() : mapreduce_.history(cluster());
  }

 protected:
  /// `events` is the folder of Spark's log.
  JobStatus status_of(const std::vector<YarnApplication>& applications, const std::string& events) {
    JobStatus status;
    if (applications.empty()) {
      cluster().add_workers(
          status, cluster().manager().nodes(), [](const std::string& /*host*/, Worker& /*worker*/) {},
          [](const std::string& /*host*/) { return false; });
      return status;
    }
    is_spark_ = applications.back().type != "MAPREDUCE";
    status.notice = trouble_with(applications.back());
    if (is_spark_)
      follow_spark(status, applications.back(), events);
    else
      follow_mapreduce(status, applications);
    return status;
  }

  /// The state FINISHED says only that the application master has ended.
  static void judge(JobStatus& status, const YarnApplication& last) {
    status.outcome = last.final_status == "SUCCEEDED" ? Outcome::Succeeded : Outcome::Failed;
    if (status.outcome == Outcome::Failed)
      status.failure = fmt::format("YARN reports {} {}: {}", last.id, last.final_status,
                                   last.diagnostics.substr(0, last.diagnostics.find('\n')));
  }

 private:
  void follow_spark(JobStatus& status, const YarnApplication& application, const std::string& events) {
    ResourceManager& manager = cluster().manager();
    spark_.follow(cluster().master(), events, application.span.finished.has_value());
    status.trace = spark_.trace([&] { return manager.url_of(application); });
    status.can_drain = status.trace != nullptr && can_drain_executors(*status.trace) &&
                       !spark_.has_barriers() &&
                       (!is<ManagedYarn>(cluster().topology()) || heeds_yarn_decommissioning(*status.trace));
    const YarnExecutors executors{status.trace};
    const std::map<std::string, YarnNode> nodes = manager.nodes();
    YarnRoom::ByHost at_work;
    for (const auto& [host, ids] : executors.by_host()) at_work[host] = count_of(ids);
    count_room(status, application, nodes, at_work);
    const auto describe = [&](const std::string& host, Worker& worker) {
      worker.executor = executor_on(status.trace, host);
      worker.slots *= cluster().containers().cores_each;
      if (const std::optional<int> room = room_on(host)) {
        worker.slots = *room * executors.slots_each().value_or(cluster().containers().cores_each);
        worker.has_room = *room > 0;
      }
      const bool has_every_executor = executors.by_host().size() == 1 && executors.count_on(host) > 0;
      worker.pinned = host == application.master_host || has_every_executor;
    };
    cluster().add_workers(status, nodes, describe, [](const std::string& /*host*/) { return false; });
    cluster().move_executors(status, nodes, executors);
  }

  void follow_mapreduce(JobStatus& status, const std::vector<YarnApplication>& applications) {
    status.trace = &mapreduce_.follow(applications, cluster().manager());
    const std::map<std::string, YarnNode> nodes = cluster().manager().nodes();
    count_room(status, applications.back(), nodes, mapreduce_.running_tasks());
    const auto describe = [&](const std::string& host, Worker& worker) {
      mapreduce_.describe(host, worker, room_on(host));
    };
    cluster().add_workers(status, nodes, describe,
                          [&](const std::string& host) { return mapreduce_.holds_data(host); });
    mapreduce_.close(unix_now() - status.trace->started_at);
  }

  void count_room(JobStatus& status, const YarnApplication& application,
                  const std::map<std::string, YarnNode>& nodes, YarnRoom::ByHost at_work) {
    if (is<OwnCluster>(cluster().topology())) return;
    rooms_ = room_.count({application, nodes, std::move(at_work), cluster().rented_hosts(), unix_now()});
    if (room_.is_held_back() && status.notice.empty())
      status.notice =
          "YARN gives the job no more containers although nodes have room, so more nodes may not "
          "help; check its queue's limits";
  }

  /// In containers. Nothing where the node counts as a whole one, as on pacer's own cluster.
  [[nodiscard]] std::optional<int> room_on(const std::string& host) const {
    return rooms_.contains(host) ? std::optional{rooms_.at(host)} : std::nullopt;
  }

  std::string trouble_with(const YarnApplication& application) {
    std::string& first_master = first_masters_[application.id];
    if (first_master.empty()) first_master = application.master_container;
    if (!application.span.finished && first_master != application.master_container)
      return fmt::format("the application master of {} has restarted; pacer follows the new one",
                         application.id);
    if (application.state == "ACCEPTED" && unix_now() - application.span.submitted > long_queue_s) {
      // The diagnostics begin with a time, and would be news at every poll.
      if (queue_notice_.empty())
        queue_notice_ =
            fmt::format("{} is waiting in YARN's queue: {}", application.id, application.diagnostics);
      return queue_notice_;
    }
    queue_notice_.clear();
    return "";
  }

  bool is_spark_ = false;
  LiveSparkLog spark_;
  LiveMapReduce mapreduce_;
  YarnRoom room_;
  YarnRoom::ByHost rooms_;
  std::map<std::string, std::string> first_masters_;
  std::string queue_notice_;
};

bool goes_on(const YarnApplication& application) { return application.final_status == "UNDEFINED"; }

class YarnJob : public YarnEngine {
 public:
  YarnJob(ClusterOptions cluster, Containers containers, JobOptions job)
      : YarnEngine(std::move(cluster), containers),
        job_(std::move(job)),
        tag_(fmt::format("pacer-{}-{}", job_.run, job_.name)),
        submission_(job_.name, job_.on_output) {}

  void submit() override {
    if (submission_.is_due(cluster().master(), !job_.command.empty()))
      cluster().master().start(yarn_job(job_, cluster(), tag_));
    delivery_.attend(cluster().master(), job_);
  }

  std::optional<Trace> take_history() override {
    delivery_.finish(job_);
    return YarnEngine::take_history();
  }

  JobStatus poll() override {
    const std::optional<int> exit_status = submission_.follow(cluster().master());
    JobStatus status;
    bool yarn_runs_it = false;
    try {
      applications_ = cluster().manager().applications("applicationTags=" + tag_);
      yarn_runs_it = std::ranges::any_of(applications_, goes_on);
      status = status_of(applications_, yarn_events_folder(cluster(), tag_));
      answered_at_ = unix_now();
    } catch (const ServiceError& error) {
      if (const std::string failure = cluster().manager_failure(); !failure.empty())
        return {.outcome = Outcome::Failed, .failure = "the ResourceManager stopped: " + failure};
      if (!exit_status || (exit_status == 0 && yarn_runs_it)) {
        answered_at_ = unix_now();
        throw JobStillRuns(error.problem());
      }
      if (exit_status == 0 && unix_now() - answered_at_ < wait_for_verdict_s) throw;
      // Machines must not wait for ever on a ResourceManager that has gone, or on a ticket that has expired.
      if (exit_status == 0) return {.outcome = Outcome::Succeeded};
    }
    if (!exit_status) return status;
    // A command may submit its job and return without waiting for it.

    if (exit_status == 0 && std::ranges::any_of(applications_, goes_on)) return status;
    status.outcome = Outcome::Succeeded;
    status.ended_ago = submission_.ended_ago();
    for (const YarnApplication& application : applications_) {
      if (application.span.finished)
        status.ended_ago =
            std::clamp(Seconds{unix_now() - *application.span.finished}, Seconds{}, status.ended_ago);
    }
    if (!applications_.empty() && !goes_on(applications_.back())) judge(status, applications_.back());
    if (exit_status != 0) status.exit_status = exit_status;
    if (exit_status != 0 && status.outcome != Outcome::Failed) {
      status.outcome = Outcome::Failed;
      status.failure = fmt::format("the job exited with status {}", *exit_status);
      kill_applications();
    }
    return status;
  }

  void cancel() override {
    cluster().master().signal(job_.name, "TERM");
    applications_ = cluster().manager().applications("applicationTags=" + tag_);
    kill_applications();
  }

 private:
  /// Containers outlive their client. On pacer's own cluster they end with their nodes.
  void kill_applications() {
    for (const YarnApplication& application : applications_) {
      if (!is<OwnCluster>(cluster().topology()) && goes_on(application))
        run_to_end(cluster().master(), cluster().tool("kill-" + url_escaped(application.id), "yarn",
                                                      {"application", "-kill", application.id}));
    }
  }

  JobOptions job_;
  std::string tag_;
  Submission submission_;
  LogDelivery delivery_;
  std::vector<YarnApplication> applications_;
  UnixTime answered_at_ = unix_now();
};

class YarnWatch : public YarnEngine {
 public:
  YarnWatch(ClusterOptions cluster, Containers containers, std::string application,
            std::function<bool()> is_overdue)
      : YarnEngine(std::move(cluster), containers),
        application_(std::move(application)),
        is_overdue_(std::move(is_overdue)) {}

  void submit() override {}
  void cancel() override {}

  JobStatus poll() override {
    const std::optional<YarnApplication> application = cluster().manager().application(application_);
    if (!application && is_overdue_())
      return {.outcome = Outcome::Failed, .failure = "it was announced, but never submitted"};
    JobStatus status;
    try {
      status = status_of(application ? std::vector{*application} : std::vector<YarnApplication>{}, "");
    } catch (const TransientError& error) {
      if (application && goes_on(*application)) throw JobStillRuns(error.problem());
      throw;
    }
    if (!application || goes_on(*application)) return status;
    judge(status, *application);
    if (const std::optional<UnixTime> finished = application->span.finished)
      status.ended_ago = Seconds{std::max(0.0, unix_now() - *finished)};
    return status;
  }

 private:
  std::string application_;
  std::function<bool()> is_overdue_;
};

}  // namespace

std::unique_ptr<Engine> make_yarn_job(ClusterOptions cluster, Containers containers, JobOptions job) {
  return std::make_unique<YarnJob>(std::move(cluster), containers, std::move(job));
}

std::unique_ptr<Engine> make_yarn_watch(ClusterOptions cluster, Containers containers,
                                        std::string application, std::function<bool()> is_overdue) {
  return std::make_unique<YarnWatch>(std::move(cluster), containers, std::move(application),
                                     std::move(is_overdue));
}

}  // namespace pacer
