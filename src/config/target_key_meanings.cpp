#include <map>

#include "config/targets.h"

namespace pacer {

const std::string& meaning_of_target_key(const std::string& key) {
  static const std::map<std::string, std::string> meanings = {
      {"provider", "local, ssh, ec2, emr, openstack or exec"},
      {"spark-home", "Where Spark is on the machines"},
      {"hadoop-home", "Where Hadoop is on the machines"},
      {"hadoop-conf", "The folder of an existing cluster's Hadoop settings"},
      {"history-server", "The address of its MapReduce JobHistory server"},
      {"shared-dir", "A folder that all machines reach, such as one in HDFS or S3"},
      {"spark-master", "An existing standalone Spark cluster, as spark://HOST:7077"},
      {"spark-master-ui", "That master's web address"},
      {"resource-manager", "The web addresses of an existing YARN cluster's ResourceManagers"},
      {"lease", "How long machines live on after pacer last renewed them (30m)"},
      {"boot", "From ordering a cluster to the job's start, until past runs tell"},
      {"poll", "How often pacer looks at the machines and the job"},
      {"join-timeout", "How long a machine may take to join before it is replaced"},
      {"cores", "Of each worker"},
      {"ssh-config", "A file for ssh -F"},
      {"user", "Who to log in as"},
      {"identity", "The file of the SSH key"},
      {"work-dir", "pacer's folder on each machine (/var/tmp/pacer)"},
      {"java-home", "Where Java is on the machines"},
      {"hosts", "The computers that pacer may use"},
      {"price-per-hour", "Of one machine; without it, cost is in node-hours"},
      {"currency", "Of that price (USD)"},
      {"list", "The command that lists machines"},
      {"launch", "The command that starts machines"},
      {"release", "For exec, the command that deletes machines; for emr, the release, such as emr-7.5.0"},
      {"renew", "The command that moves the machines' expiry"},
      {"image", "The id of the image to start"},
      {"subnet", "The subnet; for ec2, one or a list"},
      {"security-groups", "The ids or names of security groups"},
      {"key-name", "The cloud's name for the SSH key"},
      {"instance-profile", "The role under which the job reads S3"},
      {"disk-gb", "The size of each machine's root disk"},
      {"address", "private or public: by which address pacer reaches the machines (private)"},
      {"user-data", "A script that each machine runs as root when it starts"},
      {"install", "Install Java, Python and Spark on each machine (false)"},
      {"install-s3", "With install, also Spark's S3 connector (true)"},
      {"region", "Such as us-east-1"},
      {"profile", "A profile of the AWS CLI"},
      {"arch", "x86_64 or arm64 (x86_64)"},
      {"cloud", "Its name in clouds.yaml"},
      {"network", "The id of the network"},
      {"cluster", "The id of an existing cluster; without it, pacer starts one"},
      {"service-role", "EMR's own role (EMR_DefaultRole)"},
      {"log-uri", "Where EMR writes its logs"},
      {"core-nodes", "How many nodes keep HDFS, and so are never let go (1)"},
      {"fleets", "Use instance fleets in place of groups (false)"}};
  return meanings.at(key);
}

}  // namespace pacer
