#include "engine/yarn_command.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <regex>
#include <set>

#include "core/clock.h"
#include "core/errors.h"
#include "core/statistics.h"
#include "core/text.h"
#include "engine/live_spark_log.h"
#include "engine/log_delivery.h"
#include "io/http.h"

namespace pacer {
namespace {

std::string program_name(const std::vector<std::string>& words) {
  return std::filesystem::path{words.front()}.filename();
}

/// Barrier stages refuse dynamic allocation.
bool allocates_statically(const SparkCommand& command, bool has_barriers) {
  return !command.is_on("spark.dynamicAllocation.enabled").value_or(!has_barriers);
}

bool runs_in_cluster(const SparkCommand& command, const Site& site) {
  return command.setting("spark.submit.deployMode") == "cluster" && can_follow_cluster_mode(site);
}

SparkCommand::Settings yarn_settings(const Site& site, const std::string& events, bool is_static) {
  SparkCommand::Settings settings = LiveSparkLog::needed_settings(events);
  settings.insert({{"spark.master", "yarn"},
                   {"spark.yarn.submit.waitAppCompletion", "true"},
                   {"spark.dynamicAllocation.enabled", is_static ? "false" : "true"}});
  if (!is_static) settings["spark.dynamicAllocation.shuffleTracking.enabled"] = "true";
  if (!is_static && site.resource_managers().empty())
    settings["spark.dynamicAllocation.maxExecutors"] = "1000000";
  if (!can_follow_cluster_mode(site)) settings["spark.submit.deployMode"] = "client";
  return settings;
}

/// On a cluster that others use too, what the owner asked for with --num-executors stays the job's share.
std::optional<int> share_of_cluster(const SparkCommand& command, const Site& site) {
  const std::optional<double> asked = command.number("spark.executor.instances");
  const bool grows_anyway = command.is_on("spark.dynamicAllocation.enabled").value_or(false);
  if (!asked || grows_anyway || site.resource_managers().empty()) return std::nullopt;
  return static_cast<int>(std::clamp(*asked, 1.0, 1e6));
}

/// The settings that go with a Spark command on one cluster.
class SparkOnYarn {
 public:
  SparkOnYarn(const SparkCommand& command, const JobOptions& job, YarnCluster& cluster,
              const std::string& tag)
      : command_(command),
        sizing_(job.sizing),
        cluster_(cluster),
        site_(cluster.options().site),
        is_static_(allocates_statically(command, names_barriers(SparkCommand{job.command}, job.environment))),
        shape_(executor_shape(command, job.sizing,
                              is<OwnCluster>(site_.topology) ? Scheduler::OwnYarn : Scheduler::SiteYarn)),
        needed_(yarn_settings(site_, yarn_events_folder(cluster, tag), is_static_)),
        preferred_(LiveSparkLog::preferred_settings(command)) {
    const std::optional<std::string> own_tags = command.setting("spark.yarn.tags");
    needed_["spark.yarn.tags"] = own_tags ? tag + "," + *own_tags : tag;
    if (!cluster.shared_dir().empty()) preferred_["spark.yarn.stagingDir"] = cluster.shared_dir();
    if (!runs_in_cluster(command, site_) && !is<ExistingYarn>(site_.topology))
      preferred_["spark.driver.host"] = cluster.master().address();
    if (is<OwnCluster>(site_.topology)) fit_to_own_nodes();
    count_executors();
  }

  [[nodiscard]] std::vector<std::string> words() const { return command_.with(needed_, preferred_); }

 private:
  /// YARN counts only memory, so containers are padded until a node holds just as many as it should.
  void fit_to_own_nodes() {
    const Containers& containers = cluster_.containers();
    const int node_mb = containers.per_node(sizing_.node) * containers.each_mb;
    const int count = std::min(shape_.count_on(sizing_.node), node_mb / shape_.container_mb());
    if (count < 1) {
      throw ServiceError(
          {.cause = "the master's spark-defaults.conf makes executors larger than pacer planned",
           .remedy = "give --executor-cores and --executor-memory with the command"});
    }
    preferred_.insert(shape_.chosen.begin(), shape_.chosen.end());
    preferred_["spark.yarn.jars"] = "local:" + path_escaped(site_.spark_home) + "/jars/*";
    needed_["spark.yarn.queue"] = "default";
    needed_["spark.executor.memoryOverhead"] =
        std::to_string(node_mb / count - shape_.heap_mb - shape_.beside_heap_mb());
  }

  void count_executors() {
    const int per_node = std::max(1, shape_.count_on(sizing_.node));
    int most = sizing_.most_nodes * per_node;
    if (const std::optional<int> share = share_of_cluster(command_, site_)) {
      const int nodes_there = count_of(cluster_.survey(unix_now()).first.others);
      most = *share + std::max(0, sizing_.most_nodes - nodes_there) * per_node;
      if (!is_static_) preferred_["spark.dynamicAllocation.maxExecutors"] = std::to_string(most);
    }
    if (is_static_ && site_.resource_managers().empty()) {
      // Requests that wait are what makes the job take each node as it comes.
      needed_["spark.executor.instances"] = std::to_string(most);
      preferred_["spark.scheduler.minRegisteredResourcesRatio"] = "0";
    }
    const bool has_own_limit =
        !site_.resource_managers().empty() && command_.setting("spark.dynamicAllocation.maxExecutors");
    if (!is_static_ && !has_own_limit) limit_failures(most);
  }

  /// Spark gives up after twice maxExecutors, which here would be never. The key has a new name from 3.5 on.
  void limit_failures(int most_executors) {
    constexpr int least_failures = 10;
    const std::array keys = {"spark.yarn.max.executor.failures", "spark.executor.maxNumFailures"};
    if (command_.setting(keys[0]) || command_.setting(keys[1])) return;
    for (const char* key : keys)
      preferred_[key] = std::to_string(std::max(least_failures, 2 * most_executors));
  }

  const SparkCommand& command_;
  const ExecutorSizing& sizing_;
  YarnCluster& cluster_;
  const Site& site_;
  bool is_static_;
  SizedExecutor shape_;
  SparkCommand::Settings needed_;
  SparkCommand::Settings preferred_;
};

Process spark_process(const JobOptions& job, YarnCluster& cluster, const HadoopConf& conf,
                      const std::string& tag) {
  const Site& site = cluster.options().site.on_master();
  Host& master = cluster.master();
  const std::string events = yarn_events_folder(cluster, tag);
  master.write(events + "/.keep", "");

  const SparkCommand command = command_on(master, site, job);
  const auto process = [&](const std::string& name, const std::vector<std::string>& words) {
    Process made = conf.process(master, site, name, words);
    made.environment.insert(command.variables().begin(), command.variables().end());
    made.environment["SPARK_HOME"] = site.spark_home;
    if (is<OwnCluster>(cluster.topology())) made.environment["SPARK_LOCAL_IP"] = master.address();
    return made;
  };
  arrange_log_delivery(master, site, job, command, events, process);
  return process(job.name, SparkOnYarn{command, job, cluster, tag}.words());
}

std::vector<std::string> hadoop_words(std::vector<std::string> words, const YarnCluster& cluster) {
  const Relocate moved = uploading_to(cluster.master());
  static const std::set<std::string> before_files = {"jar",       "-files", "-libjars",
                                                     "-archives", "-conf",  "-file"};
  words.front() =
      fmt::format("{}/bin/{}", cluster.options().site.on_master().hadoop_home, program_name(words));
  for (size_t i = 2; i < words.size(); ++i) {
    if (before_files.contains(words[i - 1]) && (words[i - 1] != "jar" || i == 2))
      words[i] = relocated_list(words[i], moved);
  }
  return words;
}

}  // namespace

bool is_hadoop_command(const std::vector<std::string>& words) {
  return !words.empty() &&
         std::ranges::count(std::array{"hadoop", "yarn", "mapred"}, program_name(words)) > 0;
}

std::pair<std::string, std::string> hadoop_application(const std::vector<std::string>& words) {
  if (words.size() >= 2 && words[1] == "streaming") return {"streaming", ""};
  if (words.size() < 3 || words[1] != "jar")
    throw InputError(
        {words.front(), "it is not followed by jar and the jar's path",
         "write it like: hadoop jar app.jar CLASS ARGS; to set a --config folder, use HADOOP_CONF_DIR"});
  static const std::regex class_name{R"([A-Za-z_][\w.$]{0,200})"};
  return {words[2], words.size() > 3 && std::regex_match(words[3], class_name) ? words[3] : ""};
}

Containers containers_for(const SparkCommand& command, const ExecutorShape& shape, const Site& site) {
  const int master_mb = application_master_mb(command, runs_in_cluster(command, site));
  // An executor must be the larger, or one more would fit where the application master is not.
  return {.cores_each = shape.cores,
          .least_per_node = 1,
          .each_mb = std::max(shape.container_mb(), master_mb + 1),
          .spare_mb = master_mb,
          .used_mb = shape.container_mb()};
}

bool can_follow_cluster_mode(const Site& site) {
  return (site.is_local && site.resource_managers().empty()) || site.shared_dir.starts_with("file://");
}

std::string yarn_events_folder(const YarnCluster& cluster, const std::string& tag) {
  const std::string shared = cluster.shared_dir();
  return fmt::format("{}/{}.events",
                     shared.starts_with("file://") ? shared.substr(7) : cluster.master().folder(), tag);
}

std::vector<std::string> replaced_on_yarn(const SparkCommand& command, const Site& site,
                                          const Environment& environment) {
  return command.conflicts(
      yarn_settings(site, "", allocates_statically(command, names_barriers(command, environment))));
}

std::string change_to_executor_count(const SparkCommand& command, const Site& site,
                                     const Environment& environment) {
  if (site.resource_managers().empty()) return "";
  if (allocates_statically(command, names_barriers(command, environment)))
    return "without dynamic allocation the job keeps its --num-executors, and more nodes help only if those "
           "wait for room";
  if (command.setting("spark.dynamicAllocation.maxExecutors")) return "";
  if (const std::optional<int> share = share_of_cluster(command, site))
    return fmt::format("beyond its {}, the job may take as many as the extra nodes could hold",
                       counted(*share, "executor"));
  if (command.is_on("spark.dynamicAllocation.enabled").value_or(false)) return "";
  return "pacer turns dynamic allocation on, so the job may fill its queue; --num-executors limits it";
}

Process yarn_job(const JobOptions& job, YarnCluster& cluster, const std::string& tag) {
  const Site& site = cluster.options().site;
  HadoopConf conf = cluster.client_conf();
  conf.need("mapred", {{"mapreduce.job.tags", tag}});
  if (const std::string shared = cluster.shared_dir(); !shared.empty() && site.history_server.empty())
    conf.need("mapred", {{"mapreduce.jobhistory.intermediate-done-dir", shared + "/history"}});
  Process process =
      is_hadoop_command(job.command)
          ? conf.process(cluster.master(), site.on_master(), job.name, hadoop_words(job.command, cluster))
          : spark_process(job, cluster, conf, tag);
  process.is_job = true;
  return process;
}

}  // namespace pacer
