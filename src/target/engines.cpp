#include "target/engines.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <numeric>

#include "core/errors.h"
#include "core/run.h"
#include "core/text.h"
#include "engine/spark_home.h"
#include "engine/yarn_command.h"
#include "history/hadoop_home.h"
#include "io/files.h"

namespace pacer {

namespace {

/// Fills in what a site on this computer leaves open.
void find_local_programs(Site& site, Deployment deployment, const Environment& environment,
                         const std::string& program) {
  for (const char* variable : {"SPARK_SUBMIT_OPTS", "JAVA_TOOL_OPTIONS"})
    site.java_options[variable] = environment.variable(variable);
  if (deployment != Deployment::MapReduce && site.spark_home.empty())
    site.spark_home = find_spark_home(environment, program.empty() ? "spark-submit" : program);
  if (deployment == Deployment::SparkStandalone) return;

  if (site.hadoop_home.empty()) {
    const bool program_is_hadoop = deployment == Deployment::MapReduce && !program.empty();
    const auto home = find_hadoop_home(environment, program_is_hadoop ? program : "hadoop");
    if (!home) {
      throw InputError({.cause = "Hadoop was not found, by HADOOP_HOME or on PATH",
                        .remedy = "set HADOOP_HOME to its folder; in pacer's source, 'make hadoop' puts one "
                                  "at build/tools/hadoop"});
    }
    require_java(environment);
    site.hadoop_home = *home;
  }
  const std::string conf = environment.variable("HADOOP_CONF_DIR");
  if (site.hadoop_conf.empty() && !conf.empty()) site.hadoop_conf = environment.absolute(conf);
}

std::string name_of_query(const SparkCommand& spark) {
  return fmt::format("spark-sql #{:06x}",
                     stable_hash(without_changing_digits(spark.setting("-e").value_or(""))) >> 8);
}

}  // namespace

bool needs_a_cluster(const std::vector<std::string>& command) {
  // `hadoop fs` and its like start no job.
  if (is_hadoop_command(command))
    return command.size() > 1 && (command[1] == "jar" || command[1] == "streaming");
  return !command.empty() && is_spark_program(command.front());
}

Application application_of(const std::vector<std::string>& command, const Environment& environment) {
  Application application;
  std::string path;
  std::string main;
  if (is_hadoop_command(command)) {
    std::tie(path, main) = hadoop_application(command);
  } else {
    const SparkCommand spark{command};
    path = spark.application().empty() ? name_of_query(spark) : spark.application();
    main = spark.main_class().value_or("");
    const std::string named = spark.setting("spark.app.name").value_or("");
    if (!is_default_name(named)) application.name = job_name_of(named);
  }
  // A URL's password and query are left out, since this is stored.
  const std::filesystem::path written = path.substr(0, path.find('?'));
  const std::filesystem::path file =
      contains(path, "://") ? written.filename() : environment.absolute(written);
  application.key = file.lexically_normal().string() + " " + main;
  const std::string title = main.empty() ? file.filename().string() : main;
  application.first_name = title.starts_with("spark-sql #") ? title : job_name_of(title);
  return application;
}

Deployment deployment_for(const Target& target, const std::vector<std::string>& command,
                          const Environment& environment) {
  if (is<ExistingSpark>(target.site.topology))
    throw InputError({"--on", "a target with a spark_master can be held, but runs no job of pacer's",
                      "use a target without one"});
  if (is_hadoop_command(command)) return Deployment::MapReduce;
  const SparkCommand spark = spark_command_for(target, command, environment);
  if (spark.setting("spark.remote"))
    throw InputError({"--remote", "the job would run on a Spark Connect server, which pacer cannot resize",
                      "leave it out, and spark.remote too"});
  if (!is<OwnCluster>(target.site.topology)) return Deployment::SparkOnYarn;
  // A command that was written for YARN can be tried where there is no Hadoop.
  const bool has_yarn = target.site.is_local
                            ? !target.site.hadoop_home.empty() || find_hadoop_home(environment, "hadoop")
                            : !target.site.shared_dir.empty();
  return has_yarn && spark.setting("spark.master") == "yarn" ? Deployment::SparkOnYarn
                                                             : Deployment::SparkStandalone;
}

Site site_for(const Target& target, Deployment deployment, const Environment& environment,
              const std::string& program) {
  Site site = target.site;
  if (site.is_local) find_local_programs(site, deployment, environment, program);
  if (deployment == Deployment::SparkStandalone) return site;

  if (site.hadoop_conf.empty()) site.hadoop_conf = site.hadoop_home + "/etc/hadoop";
  if (submits_from_here(target))
    site.gateway = std::make_shared<const Site>(local_site(deployment, environment, program));
  if (!site.is_local && is<OwnCluster>(site.topology) && site.shared_dir.empty())
    throw InputError({"targets." + target.name,
                      "YARN needs a folder that every node can reach, and pacer starts no HDFS",
                      R"(add shared_dir = "s3a://BUCKET/pacer", or an hdfs:// or NFS path)"});
  return site;
}

Site local_site(Deployment deployment, const Environment& environment, const std::string& program) {
  return site_for({.site = {.is_local = true}}, deployment, environment, program);
}

bool runs_command_here(const Target& target) { return target.site.is_local || submits_from_here(target); }

std::string spark_conf_here(const std::string& spark_home, const std::string& program,
                            const Environment& environment) {
  try {
    return spark_conf_folder(
        environment, spark_home.empty() ? find_spark_home(environment, program).string() : spark_home);
  } catch (const InputError&) {
    return spark_conf_folder(environment, "");  // A dry run needs no Spark.
  }
}

SparkCommand spark_command_for(const Target& target, const std::vector<std::string>& command,
                               const Environment& environment) {
  SparkCommand spark{command};
  const std::string named_home = target.site.is_local ? target.site.spark_home : "";
  spark.load(environment,
             runs_command_here(target) ? spark_conf_here(named_home, spark.program(), environment) : "",
             [&](const std::string& path) {
               std::error_code unreadable;
               const std::filesystem::path file = environment.absolute(path);
               return std::filesystem::is_regular_file(file, unreadable) ? contents_of(file) : "";
             });
  return spark;
}

NodeFit fit_on_node(const Target& target, Deployment deployment, const std::vector<std::string>& command,
                    const Environment& environment, const ExecutorSizing& sizing, const InstanceType& type) {
  if (deployment == Deployment::MapReduce) {
    const Containers containers = containers_for(type);
    return {containers, containers.per_node(type)};
  }
  Scheduler scheduler = Scheduler::Standalone;
  if (deployment == Deployment::SparkOnYarn)
    scheduler = is<OwnCluster>(target.site.topology) ? Scheduler::OwnYarn : Scheduler::SiteYarn;
  if (is<EmrMachines>(target.machines)) scheduler = Scheduler::EmrYarn;
  const SparkCommand spark = spark_command_for(target, command, environment);
  SizedExecutor shape = executor_shape(spark, sizing, scheduler);
  // Told nothing, a standalone executor takes the cores of whichever node it is on.
  if (scheduler == Scheduler::Standalone && !shape.chosen.contains("spark.executor.cores") &&
      !spark.setting("spark.executor.cores"))
    shape.cores = std::max(1, static_cast<int>(type.vcpus));
  check_fits(shape, type);
  return {containers_for(spark, shape, target.site), shape.slots_on(type),
          static_cast<int>(type.vcpus) - shape.count_on(type) * shape.cores};
}

InstanceType common_part_of(const std::vector<InstanceType>& types) {
  InstanceType part = types.front();
  for (const InstanceType& type : types) {
    if (type.vcpus < 1 || part.vcpus < 1) continue;
    const double gib_per_core = std::min(part.memory_gib / part.vcpus, type.memory_gib / type.vcpus);
    part.vcpus = std::gcd(static_cast<int>(part.vcpus), static_cast<int>(type.vcpus));
    part.memory_gib = gib_per_core * part.vcpus;
  }
  return part;
}

std::unique_ptr<Engine> make_engine(const EngineChoice& engine, ClusterOptions cluster, JobOptions job) {
  job.on_output = [pass_on = job.on_output, on_barrier = job.on_barrier](std::string_view text,
                                                                         bool is_error) {
    if (pass_on) pass_on(text, is_error);
    if (const auto slots = barrier_slots_in(text); slots && on_barrier) on_barrier(*slots);
  };
  return engine.deployment == Deployment::SparkStandalone
             ? make_spark_standalone(std::move(cluster), std::move(job))
             : make_yarn_job(std::move(cluster), engine.containers, std::move(job));
}

}  // namespace pacer
