#include "engine/spark_standalone.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.h"
#include "engine/live_spark_log.h"
#include "engine/log_delivery.h"
#include "engine/spark_cluster.h"
#include "engine/spark_crashes.h"

namespace pacer {
namespace {

/// Asking the Master costs a request, and a lost worker shows in the event log at once anyway.
constexpr int polls_per_master_view = 5;

SparkCommand::Settings standalone_settings(const std::string& master, const std::string& address,
                                           const std::string& events, int ui_port) {
  SparkCommand::Settings settings = LiveSparkLog::needed_settings(events);
  settings.insert({{"spark.master", master},
                   {"spark.submit.deployMode", "client"},
                   {"spark.driver.host", address},
                   {"spark.cores.max", "1000000"},
                   {"spark.dynamicAllocation.enabled", "false"},
                   {"spark.ui.port", std::to_string(ui_port)}});
  return settings;
}

/// By the log, since a job's code may set its executors' shape too. A Master starts only whole executors.
int slots_on(const SparkCluster::Node& node, const Trace& trace) {
  const auto count = [&](const std::string& key, int otherwise) {
    return static_cast<int>(std::clamp(trace.number_setting(key).value_or(otherwise), 1.0, 4096.0));
  };
  const int cores = count("spark.executor.cores", node.cores);
  int executors = node.cores / cores;
  if (node.memory_mb > 0) executors = std::min(executors, node.memory_mb / logged_heap_mb(trace));
  return executors * (cores / count("spark.task.cpus", 1));
}

class SparkStandalone : public EngineOn<SparkCluster> {
 public:
  SparkStandalone(ClusterOptions cluster, JobOptions job)
      : EngineOn(std::make_unique<SparkCluster>(std::move(cluster))),
        job_(std::move(job)),
        submission_(job_.name, job_.on_output) {}

  void submit() override {
    Host& master = cluster().master();
    if (submission_.is_due(master, !job_.command.empty())) start_job(master);
    driver_port_ = static_cast<int>(parse_number(master.read(port_file(), 0)).value_or(4040));
    delivery_.attend(master, job_);
  }

  JobStatus poll() override {
    Host& master = cluster().master();
    const std::optional<int> exit_status = submission_.follow(master);
    log_.follow(master, events_folder(), exit_status.has_value());
    if (exit_status == 0) return {.outcome = Outcome::Succeeded, .ended_ago = submission_.ended_ago()};
    if (exit_status)
      return {.outcome = Outcome::Failed,
              .failure = fmt::format("the job exited with status {}", *exit_status),
              .ended_ago = submission_.ended_ago(),
              .exit_status = exit_status};

    JobStatus status;
    status.trace = log_.trace([&] {
      status.ui = master.url(driver_port_);
      return status.ui;
    });
    if (status.trace != nullptr)
      status.can_drain = can_drain_executors(*status.trace) && !log_.has_barriers();
    const bool asks_master = polls_ % polls_per_master_view == 0;
    ++polls_;
    if (asks_master) master_stopped_ = !cluster().check_workers().alive;
    if (master_stopped_) {
      // Executors that are already there can finish the job; without any, the driver would wait for ever.
      status.can_drain = false;
      const auto is_there = [](const Executor& executor) {
        return executor.slots > 0 && !executor.removed_s;
      };
      if (status.trace == nullptr || std::ranges::none_of(status.trace->executors, is_there))
        return {.outcome = Outcome::Failed, .failure = "Spark's Master stopped, and no executor is left"};
    }
    if (asks_master && status.trace != nullptr) {
      if (std::string why = why_executors_fail(cluster(), *status.trace); !why.empty())
        return {.outcome = Outcome::Failed, .failure = std::move(why)};
    }
    for (auto& [id, node] : cluster().nodes()) status.workers[id] = worker_of(node, status.trace);
    return status;
  }

  void cap(const Machine& worker, double cores) override {
    const auto node = cluster().nodes().find(worker.id);
    if (node != cluster().nodes().end())
      node->second.host->cap_cpu(std::min(cores, cluster().options().node_cpu.value_or(cores)));
  }

  void cancel() override { cluster().master().signal(job_.name, "TERM"); }

  std::optional<Trace> take_history() override {
    delivery_.finish(job_);
    return log_.finish();
  }

 private:
  [[nodiscard]] std::string events_folder() const { return job_.name + ".events"; }
  [[nodiscard]] std::string port_file() const { return job_.name + ".port"; }

  void start_job(Host& master) {
    const Site& site = cluster().options().site;
    const int ui_port = master.free_port(4040);
    master.write(port_file(), std::to_string(ui_port));
    master.write(events_folder() + "/.keep", "");
    const std::string events = master.folder() + "/" + events_folder();

    const SparkCommand command = command_on(master, site, job_);
    const auto process = [&](const std::string& name, const std::vector<std::string>& words) {
      Process made{name, words, cluster().environment(master)};
      made.environment.insert(command.variables().begin(), command.variables().end());
      made.environment["SPARK_SUBMIT_OPTS"] =
          site.own_java_options("SPARK_SUBMIT_OPTS") + " " + tidy_java_options(master);
      return made;
    };
    arrange_log_delivery(master, site, job_, command, events, process);

    SparkCommand::Settings preferred = LiveSparkLog::preferred_settings(command);
    preferred.merge(executor_shape(command, job_.sizing, Scheduler::Standalone).chosen);
    Process job =
        process(job_.name,
                command.with(standalone_settings(cluster().master_url(), master.address(), events, ui_port),
                             preferred));
    job.is_job = true;
    master.start(job);
  }

  Worker worker_of(SparkCluster::Node& node, const Trace* trace) const {
    const int executor = executor_on(trace, node.host->address());
    if (executor < 0 && node.draining) return {WorkerState::Drained};
    if (executor < 0 && !node.failure.empty()) return {.state = WorkerState::Lost, .failure = node.failure};

    // Starting a JVM takes ten CPU seconds, so the cap waits for the first task.
    const auto has_worked = [&](const Stage& stage) {
      return std::ranges::count(stage.tasks, executor, &Task::executor) > 0;
    };
    const std::optional<double>& node_cpu = cluster().options().node_cpu;
    if (node_cpu && !node.capped && executor >= 0 && std::ranges::any_of(trace->stages, has_worked)) {
      node.host->cap_cpu(*node_cpu);
      node.capped = true;
    }
    return {.state = executor < 0 ? WorkerState::Joining : WorkerState::Working,
            .executor = executor,
            .slots = trace == nullptr ? 0 : slots_on(node, *trace)};
  }

  JobOptions job_;
  Submission submission_;
  LiveSparkLog log_;
  LogDelivery delivery_;
  int driver_port_ = 0;
  long polls_ = 0;
  bool master_stopped_ = false;
};

}  // namespace

std::unique_ptr<Engine> make_spark_standalone(ClusterOptions cluster, JobOptions job) {
  return std::make_unique<SparkStandalone>(std::move(cluster), std::move(job));
}

std::vector<std::string> replaced_settings(const SparkCommand& command) {
  return command.conflicts(standalone_settings("", "", "", 0));
}

}  // namespace pacer
