#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/yarn_job.h"
#include "target/target.h"

namespace pacer {

/// Which engine a command needs, and how that engine is set up on a target. Stored by number.
enum class Deployment { SparkStandalone, SparkOnYarn, MapReduce };

struct EngineChoice {
  Deployment deployment = Deployment::SparkStandalone;
  Site site;
  Containers containers;
};

struct Application {
  std::string key;                  ///< Its file and class, with nothing secret.
  std::optional<std::string> name;  ///< If the command gives one.
  std::string first_name;           ///< To go by until it has run.
};

/// Whether pacer can run it on a cluster that it rents.
[[nodiscard]] bool needs_a_cluster(const std::vector<std::string>& command);

/// Both throw InputError for a command that pacer cannot run.
[[nodiscard]] Application application_of(const std::vector<std::string>& command,
                                         const Environment& environment);
[[nodiscard]] Deployment deployment_for(const Target& target, const std::vector<std::string>& command,
                                        const Environment& environment);

/// What is to run on this computer is looked for, starting from `program`. Throws InputError if it is
/// missing.
[[nodiscard]] Site site_for(const Target& target, Deployment deployment, const Environment& environment,
                            const std::string& program = "");
/// The same for this computer alone.
[[nodiscard]] Site local_site(Deployment deployment, const Environment& environment,
                              const std::string& program = "");

/// Whether a job's command runs on this computer, with its files and its Spark.
[[nodiscard]] bool runs_command_here(const Target& target);

/// The folder of settings of the Spark on this computer, which is looked for from `program` unless
/// `spark_home` names it. Empty if there is none.
[[nodiscard]] std::string spark_conf_here(const std::string& spark_home, const std::string& program,
                                          const Environment& environment);

/// With the settings that can be known before there is a master: all but a remote one's own files.
[[nodiscard]] SparkCommand spark_command_for(const Target& target, const std::vector<std::string>& command,
                                             const Environment& environment);

struct NodeFit {
  Containers containers;
  int slots = 0;
  int idle_cores = 0;  ///< That no executor of the job's shape can use.
};

/// How executors that were sized by `sizing` divide a node of `type`. Throws InputError if none fits.
[[nodiscard]] NodeFit fit_on_node(const Target& target, Deployment deployment,
                                  const std::vector<std::string>& command, const Environment& environment,
                                  const ExecutorSizing& sizing, const InstanceType& type);

/// The largest node that each of `types` holds a whole number of.
[[nodiscard]] InstanceType common_part_of(const std::vector<InstanceType>& types);

[[nodiscard]] std::unique_ptr<Engine> make_engine(const EngineChoice& engine, ClusterOptions cluster,
                                                  JobOptions job);

}  // namespace pacer
