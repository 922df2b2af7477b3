#include "history/spark_origin.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <regex>

#include "core/job_name.h"
#include "core/text.h"

namespace pacer {
namespace {

constexpr size_t longest_id = 200;
const std::string databricks_tags = "spark.databricks.clusterUsageTags.";

class Properties {
 public:
  explicit Properties(const json::Value& listed) {
    for (const auto& [key, value] : json::members(listed)) values_[key] = json::text(value);
  }

  [[nodiscard]] std::string whole(const std::string& key) const {
    const auto found = values_.find(key);
    return found == values_.end() || contains(found->second, "(redacted)") ? "" : found->second;
  }
  [[nodiscard]] std::string text(const std::string& key) const { return whole(key).substr(0, longest_id); }

  [[nodiscard]] bool has_any(const std::string& prefix) const {
    const auto next = values_.lower_bound(prefix);
    return next != values_.end() && next->first.starts_with(prefix);
  }

 private:
  std::map<std::string, std::string> values_;
};

Platform platform_in(const Properties& spark) {
  const std::string master = spark.text("spark.master");
  if (spark.has_any(databricks_tags)) return Platform::Databricks;
  if (contains(master, "emr-serverless")) return Platform::EmrServerless;
  if (master.starts_with("k8s")) return Platform::Kubernetes;
  if (master.starts_with("spark://")) return Platform::Standalone;
  if (master.starts_with("local")) return Platform::Local;
  if (!master.starts_with("yarn")) return Platform::Unknown;
  if (spark.has_any("spark.emr.") || spark.has_any("spark.sql.emr.")) return Platform::Emr;
  return spark.has_any("spark.dataproc.") ? Platform::Dataproc : Platform::Yarn;
}

void add_databricks(const Properties& spark, Origin& origin) {
  origin.region = spark.text(databricks_tags + "region");
  origin.master_type = spark.text(databricks_tags + "driverNodeType");
  origin.is_spot = contains(spark.text(databricks_tags + "clusterAvailability"), "SPOT");

  std::map<std::string, std::string> tags;
  simdjson::dom::parser parser;
  for (const json::Value& tag : json::items(parser.parse(spark.whole(databricks_tags + "clusterAllTags"))))
    tags[json::text(tag["key"])] = json::text(tag["value"]).substr(0, longest_id);
  // A job with several clusters adds each one's key.
  static const std::regex job_cluster{R"(job-(\d+)-run-\d+(.*))"};
  const std::string cluster = spark.text(databricks_tags + "clusterName");
  std::smatch parts;
  const bool is_a_jobs = std::regex_match(cluster, parts, job_cluster);
  const std::string id = is_a_jobs ? parts.str(1) + parts.str(2) : tags["JobId"];
  if (id.empty()) return;
  origin.job_title = tags["RunName"];
  // Azure Data Factory makes a new job for every run.
  const bool is_made_anew = origin.job_title.starts_with("ADF_");
  origin.job_id = is_made_anew ? job_name_of(origin.job_title) : "databricks-job-" + id;
}

std::string scheduled_job_in(const Properties& spark) {
  const std::string label = "spark.kubernetes.driver.label.";
  for (const std::string& key :
       {std::string{"spark.glue.JOB_NAME"}, label + "sparkoperator.k8s.io/scheduled-app-name",
        label + "sparkoperator.k8s.io/app-name"}) {
    if (const std::string name = spark.text(key); !name.empty()) return job_name_of(name);
  }
  return "";
}

std::string airflow_task_in(const Properties& spark) {
  const std::string label = "spark.kubernetes.driver.label.";
  const std::string dag = spark.text(label + "dag_id");
  return dag.empty() ? spark.text("spark.openlineage.parentJobName")
                     : dag + "." + spark.text(label + "task_id");
}

/// The file of queries, the script or the user's own class.
std::string program_in(const std::string& command_line) {
  const std::vector<std::string> words = split(command_line, ' ');
  std::string program;
  for (size_t index = 1; index < words.size(); ++index) {
    const std::string& option = words[index - 1];
    const std::string word = words[index].substr(0, words[index].find('?'));
    const std::string file = std::filesystem::path{word}.filename();
    if (option == "--class" && !word.starts_with("org.apache.")) return word.substr(0, longest_id);
    const bool is_script =
        (option == "-f" && file.ends_with("ql")) || (lower(option) == "-i" && file.ends_with(".scala")) ||
        (file.ends_with(".py") && (option == "--primary-py-file" || !option.starts_with('-')));
    if (is_script && program.empty()) program = file.substr(0, longest_id);
  }
  return program;
}

}  // namespace

Origin origin_in(const json::Value& environment) {
  const Properties spark{environment["Spark Properties"]};
  const Properties system{environment["System Properties"]};
  Origin origin{.platform = platform_in(spark), .architecture = architecture_named(system.text("os.arch"))};
  origin.uses_gpus = contains(spark.whole("spark.plugins"), "com.nvidia.") &&
                     lower(spark.text("spark.rapids.sql.enabled")) != "false";
  origin.is_from_operator = spark.has_any("spark.kubernetes.driver.label.sparkoperator.k8s.io/");
  if (origin.platform == Platform::Databricks) add_databricks(spark, origin);
  if (origin.job_id.empty()) origin.job_id = scheduled_job_in(spark);
  if (const std::string task = airflow_task_in(spark); origin.job_id.empty() && !task.empty()) {
    // One task may start several applications.
    const std::string application = spark.text("spark.app.name");
    origin.job_id = is_default_name(application) ? task : task + " " + job_name_of(application);
  }
  if (origin.job_id.empty()) origin.job_title = program_in(system.whole("sun.java.command"));
  return origin;
}

}  // namespace pacer
