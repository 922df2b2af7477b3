#include "savings/paste.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/text.h"

namespace pacer::savings {
namespace {

using Document = nlohmann::ordered_json;

std::string dumped(const Document& document) {
  return document.dump(-1, ' ', false, Document::error_handler_t::replace);
}

std::vector<std::string> assignments(const SparkSettings& settings, const std::string& opening = "") {
  std::vector<std::string> words;
  for (const auto& [key, value] : settings) words.push_back(fmt::format("{}{}={}", opening, key, value));
  return words;
}

/// A flag of its own wins over --conf, so only another such flag overrides the user's.
std::string for_spark_submit(SparkSettings settings) {
  std::vector<std::string> words;
  for (const auto& [key, flag] : {std::pair{"spark.executor.instances", "--num-executors "},
                                  {"spark.cores.max", "--total-executor-cores "},
                                  {"spark.executor.cores", "--executor-cores "},
                                  {"spark.executor.memory", "--executor-memory "},
                                  {"spark.driver.memory", "--driver-memory "}}) {
    if (const auto setting = settings.extract(key)) words.push_back(flag + setting.mapped());
  }
  std::ranges::move(assignments(settings, "--conf "), std::back_inserter(words));
  return join(words, " ");
}

/// The operator's own fields win over its sparkConf.
std::string for_the_operator(SparkSettings settings) {
  if (settings.empty()) return "";
  std::string text = "spec:";
  const auto add_section = [&](const std::string& section, const std::vector<std::string>& fields) {
    std::string lines;
    for (const std::string& field : fields) {
      const auto setting = settings.extract(fmt::format("spark.{}.{}", section, field));
      if (!setting) continue;
      const std::string& value = setting.mapped();
      lines += fmt::format("\n    {}: {}", field, field.starts_with("memory") ? dumped(value) : value);
    }
    if (!lines.empty()) text += fmt::format("\n  {}:{}", section, lines);
  };
  add_section("executor", {"instances", "cores", "memory", "memoryOverhead"});
  if (settings.contains("spark.dynamicAllocation.maxExecutors"))
    settings.emplace("spark.dynamicAllocation.enabled", "true");
  add_section("dynamicAllocation", {"enabled", "initialExecutors", "minExecutors", "maxExecutors"});
  if (!settings.empty()) text += "\n  sparkConf:";
  for (const auto& [key, value] : settings) text += fmt::format("\n    {}: {}", key, dumped(value));
  return text;
}

std::string for_emr(const Changes& changes) {
  std::vector<std::string> words;
  // The count includes the master.
  if (changes.workers > 0 && !changes.type.empty())
    words.push_back(fmt::format("--instance-type {} --instance-count {}", shell_quoted(changes.type),
                                changes.workers + 1));
  const Document defaults = {{"Classification", "spark-defaults"}, {"Properties", changes.settings}};
  if (!changes.settings.empty())
    words.push_back("--configurations " + shell_quoted(dumped(Document::array({defaults}))));
  return join(words, " ");
}

std::string for_databricks(const Changes& changes) {
  Document cluster = Document::object();
  if (!changes.type.empty()) cluster["node_type_id"] = changes.type;
  if (changes.fewest_workers > 0)
    cluster["autoscale"] = {{"min_workers", changes.fewest_workers}, {"max_workers", changes.workers}};
  if (changes.workers > 0 && changes.fewest_workers == 0) cluster["num_workers"] = changes.workers;
  if (!changes.settings.empty()) cluster["spark_conf"] = changes.settings;
  return cluster.empty() ? "" : dumped(cluster);
}

}  // namespace

const std::vector<PasteKind>& paste_kinds() {
  static const std::vector<PasteKind> kinds = {
      {PasteForm::SparkSubmit, "spark-submit", "after the other options of spark-submit"},
      {PasteForm::SparkApplication, "sparkapplication", "into the SparkApplication"},
      {PasteForm::Emr, "emr",
       "into aws emr create-cluster, merged with your own; take the same settings off the step"},
      {PasteForm::EmrServerless, "emr-serverless", "at the end of sparkSubmitParameters"},
      {PasteForm::Dataproc, "dataproc",
       "into gcloud dataproc jobs submit, merged with your own --properties"},
      {PasteForm::Databricks, "databricks", "into the job's new_cluster"}};
  return kinds;
}

const PasteKind& paste_kind(PasteForm form) {
  return *std::ranges::find(paste_kinds(), form, &PasteKind::form);
}

std::string text_to_paste(const Changes& changes, PasteForm form) {
  const SparkSettings& settings = changes.settings;
  switch (form) {
    case PasteForm::SparkApplication:
      return for_the_operator(settings);
    case PasteForm::Emr:
      return for_emr(changes);
    case PasteForm::EmrServerless:
      return join(assignments(settings, "--conf "), " ");
    case PasteForm::Dataproc:
      return settings.empty() ? "" : "--properties=" + join(assignments(settings), ",");
    case PasteForm::Databricks:
      return for_databricks(changes);
    default:
      return for_spark_submit(settings);
  }
}

}  // namespace pacer::savings
