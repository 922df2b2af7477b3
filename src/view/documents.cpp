#include "view/documents.h"

#include <fmt/core.h>

#include "core/input_size.h"
#include "core/text.h"
#include "view/pipeline_views.h"

namespace pacer {
namespace {

Json json_of_plan(const Plan& plan) {
  Json clusters = Json::array();
  for (const ClusterPlan& part : plan.clusters) {
    clusters.push_back({{"instance_type", part.cluster.type.name},
                        {"nodes", part.cluster.nodes},
                        {"jobs", part.jobs},
                        {"reducers", or_null(part.reducers)},
                        {"time_s", part.time.count()},
                        {"upper_s", part.upper.count()},
                        {"cost", part.cost},
                        {"cost_unit", part.cluster.type.cost_unit},
                        {"seen", part.seen}});
  }
  return {{"clusters", clusters},
          {"time_s", plan.time().count()},
          {"upper_s", plan.upper().count()},
          {"cost", plan.cost()},
          {"cost_unit", plan.cost_unit()}};
}

Json json_of_score(const Score& score) {
  return {{"trials", score.trials},
          {"met_share", score.met_share},
          {"met_interval", {score.met_least, score.met_most}},
          {"mean_cost", score.mean_cost},
          {"mean_tardiness_s", score.mean_tardiness.count()},
          {"mean_resizes", score.mean_resizes},
          {"bound_held_share", or_null(score.bound_held_share)}};
}

Json json_of_schedule(const SteeredPlan& steered, const std::string& unit) {
  Json sizes = Json::array();
  for (const PlannedSize& size : steered.intent.sizes)
    sizes.push_back({{"at_s", size.at.count()}, {"nodes", size.nodes}});
  return {{"sizes", sizes},
          {"time_s", steered.finish.time.count()},
          {"upper_s", steered.finish.upper.count()},
          {"cost", steered.intent.cost},
          {"cost_unit", unit},
          {"saving_share", steered.saving}};
}

bool met_deadline(const RunRecord& record) {
  return record.state == RunState::Succeeded && record.elapsed <= record.deadline;
}

std::string verdict_of_run(const RunRecord& record) {
  if (record.state != RunState::Succeeded || record.deadline == Seconds{}) return name_of(record.state);
  return met_deadline(record) ? "on time" : "late";
}

std::string for_a_shell(std::vector<std::string> words) {
  for (std::string& word : words) {
    const bool plain = std::ranges::all_of(word, [](unsigned char letter) {
      return std::isalnum(letter) != 0 || contains("-.,=_", std::string(1, static_cast<char>(letter)));
    });
    if (!plain) word = shell_quoted(word);
  }
  return join(words, " ");
}

}  // namespace

std::string text_of(const Json& document, int indent) {
  return document.dump(indent, ' ', false, Json::error_handler_t::replace);
}

Json json_of(const std::vector<SizeChange>& decisions) {
  Json list = Json::array();
  for (const SizeChange& decision : decisions)
    list.push_back({{"at_s", decision.at.count()}, {"nodes", decision.nodes}, {"reason", decision.reason}});
  return list;
}

Json json_of_setup(const Setup& setup) {
  return {{"instance_type", setup.type.name},
          {"nodes", setup.nodes},
          {"slots", setup.slots},
          {"input_mb", or_null(setup.input_mb)},
          {"parameters", setup.parameters}};
}

Json json_of_run(const PastRun& run) {
  return {{"job", run.job},
          {"run_id", or_null(run.id())},
          {"source", run.source},
          {"started_at", run.started_at > 0 ? Json(format_time(run.started_at)) : Json()},
          {"instance_type", run.instance_type},
          {"nodes", run.nodes},
          {"input_mb", or_null(run.input_mb)},
          {"input_measure", run.input_mb && run.input_measure != InputMeasure::Unstated
                                ? Json(name_of(run.input_measure))
                                : Json()},
          {"parameters", run.parameters},
          {"runtime_s", run.runtime.count()},
          {"resized", run.resized},
          {"learned_from", run.flaw.empty()},
          {"flaw", run.flaw}};
}

Json json_of_databricks(const ClusterPlan& part, const Planned& planned) {
  if (planned.platform != Platform::Databricks || part.cluster.type.name.empty()) return {};
  return {{"node_type_id", part.cluster.type.name},
          {"num_workers", part.cluster.nodes},
          {"driver_node_type_id", planned.market.bill.master_type.value_or(part.cluster.type).name}};
}

std::vector<std::string> lines_to_paste(const Planned& planned) {
  std::vector<std::string> lines;
  for (size_t i = 0; i < planned.advice.plan.clusters.size(); ++i) {
    const ClusterPlan& part = planned.advice.plan.clusters[i];
    const SettingsToPaste& settings = planned.settings[i];
    if (const Json cluster = json_of_databricks(part, planned); !cluster.is_null())
      lines.push_back(text_of(cluster, -1));
    else if (!settings.spark_flags.empty())
      lines.push_back("spark-submit " + for_a_shell(settings.spark_flags));
    if (part.reducers) lines.push_back(fmt::format("-Dmapreduce.job.reduces={}", *part.reducers));
    if (!settings.emr_groups.empty())
      lines.push_back("aws emr create-cluster --instance-groups " + for_a_shell(settings.emr_groups));
  }
  return lines;
}

Json document_of(const Planned& planned) {
  const Advice& advice = planned.advice;
  Json plan = json_of_plan(advice.plan);
  for (size_t i = 0; i < advice.plan.clusters.size(); ++i) {
    const SettingsToPaste& settings = planned.settings[i];
    plan["clusters"][i].update(
        {{"spark_submit_flags", settings.spark_flags},
         {"emr_instance_groups", settings.emr_groups},
         {"databricks_cluster", json_of_databricks(advice.plan.clusters[i], planned)}});
  }
  Json alternatives = Json::array();
  Json frontier = Json::array();
  for (const Plan& other : advice.alternatives) alternatives.push_back(json_of_plan(other));
  for (const ClusterPlan& point : advice.frontier) frontier.push_back(json_of_plan({{point}}));
  return {
      {"feasible", advice.feasible},
      {"obstacle", advice.feasible ? Json() : Json(advice.obstacle)},
      {"plan", plan},
      {"schedule", planned.steered ? json_of_schedule(*planned.steered, advice.plan.cost_unit()) : Json()},
      {"alternatives", alternatives},
      {"last_cluster", advice.last_cluster ? json_of_plan({{*advice.last_cluster}}) : Json()},
      {"frontier", frontier},
      {"platform", planned.platform == Platform::Unknown ? Json() : Json(name_of(planned.platform))},
      {"cost_unit", advice.plan.cost_unit()},
      {"boot_s", planned.market.boot.count()},
      {"confidence", planned.confidence},
      {"notes", planned.notes}};
}

Json document_of(const Predicted& predicted) {
  Json list = Json::array();
  for (const auto& [setup, executors, forecast, seen] : predicted.predictions) {
    list.emplace_back(json_of_setup(setup))
        .update({{"executors", or_null(executors)},
                 {"time_s", forecast.time.count()},
                 {"upper_s", forecast.upper.count()},
                 {"model", predicted.model},
                 {"seen", seen}});
  }
  Json next_run;
  if (const std::optional<Experiment>& next = predicted.next_run) {
    next_run = json_of_setup(next->setup);
    next_run.update({{"cost", next->cost},
                     {"cost_unit", next->setup.type.cost_unit},
                     {"width_after", next->width_after}});
  }
  return {{"job", predicted.job},
          {"confidence", predicted.confidence},
          {"predictions", list},
          {"notes", predicted.notes},
          {"next_run", next_run}};
}

Json document_of(const std::vector<JobSummary>& jobs) {
  Json list = Json::array();
  for (const JobSummary& job : jobs) {
    list.push_back(
        {{"name", job.name},
         {"runs", job.runs},
         {"learned_from", job.learned_from},
         {"min_nodes", job.min_nodes},
         {"max_nodes", job.max_nodes},
         {"core_hours", job.core_s / 3600},
         {"last_time_s", or_null(job.last_time_s)},
         {"last_core_hours", job.last_core_s > 0 ? Json(job.last_core_s.value_or(0) / 3600) : Json()},
         {"usual_time_s", or_null(job.usual_time_s)},
         {"last_run", job.last_run > 0 ? Json(format_time(job.last_run)) : Json()}});
  }
  return {{"jobs", list}};
}

Json document_of(const JobDetail& job) {
  Json runs = Json::array();
  Json models = Json::array();
  for (const PastRun& run : job.runs) runs.push_back(json_of_run(run));
  for (const ModelRecord& record : job.models) {
    if (record.runs > 0)
      models.push_back({{"model", record.model},
                        {"runs", record.runs},
                        {"error", record.error},
                        {"bound_held", record.bound_held},
                        {"width", record.width}});
  }
  return {{"name", job.name}, {"runs", runs}, {"models", models}};
}

Json document_of(const Backtested& backtested) {
  Json list = Json::array();
  for (const PolicyScore& policy : backtested.scores) {
    Json& entry = list.emplace_back(Json{{"policy", policy.policy}});
    entry.update(json_of_score(policy.all));
    for (const auto& [name, score] : policy.by_weather) entry["by_weather"][name] = json_of_score(score);
    entry["missed_seeds"] = policy.missed;
  }
  return {{"job", backtested.job},
          {"seed", backtested.seed},
          {"what_if", backtested.what_if},
          {"cost_unit", backtested.cost_unit},
          {"policies", list}};
}

std::string date_of_day(long day) {
  return split(format_time(86400.0 * static_cast<double>(day)), 'T').front();
}

Json json_of_summary(const RunSummary& run) {
  const RunRecord& record = run.record;
  const auto latest = [&](const char* name) {
    return run.latest && run.latest->values.contains(name) ? Json(run.forecast(name)) : Json();
  };
  return {{"run_id", record.id},
          {"job", record.job},
          {"target", record.target},
          {"attached", is_attached(record)},
          {"sums_other_runs", sums_other_runs(record)},
          {"policy", record.policy},
          {"instance_type", record.instance_type},
          {"started_at", format_time(record.started_at)},
          {"started_by", or_null(record.started_by)},
          {"state", name_of(record.state)},
          {"verdict", verdict_of_run(record)},
          {"standing", run.standing()},
          {"why", or_null(run.why)},
          {"cancelled_by", or_null(run.cancelled_by)},
          {"forecast_s", latest("finish_s")},
          {"bound_s", run.forecast("is_guess") == 0 ? latest("upper_s") : Json()},
          {"progress", latest("progress")},
          {"nodes", latest("nodes")},
          {"sensed_service_time_s", latest("service_time_s")},
          {"usual_s", run.usual_time ? Json(run.usual_time->count()) : Json()},
          {"met_deadline", met_deadline(record)},
          {"elapsed_s", record.elapsed.count()},
          {"deadline_s", record.deadline.count()},
          {"service_time_s", record.service_time > Seconds{} ? Json(record.service_time.count()) : Json()},
          {"cost", record.cost},
          {"cost_unit", record.cost_unit.empty() ? Json() : Json(record.cost_unit)}};
}

Json json_of(const std::vector<Deed>& deeds) {
  Json list = Json::array();
  for (const Deed& deed : deeds) {
    list.push_back({{"at", format_time(deed.at)},
                    {"who", deed.who},
                    {"what", deed.what},
                    {"subject", deed.subject},
                    {"detail", deed.detail}});
  }
  return list;
}

Json document_of(const RunDetail& run) {
  const RunRecord& record = run.summary.record;
  Json document = json_of_summary(run.summary);
  document["ui"] = record.state == RunState::Running && !record.ui.empty() ? Json(record.ui) : Json();
  document.update({{"why", or_null(run.ending.why)},
                   {"error", or_null(run.ending.error)},
                   {"exit_status", or_null(run.ending.exit_status)},
                   {"output", or_null(run.ending.output)}});
  document["steps"] = run.pipeline ? json_of_steps(*run.pipeline, record.started_at) : Json();
  document["decisions"] = json_of(run.decisions);
  document["actions"] = json_of(run.deeds);
  Json& warnings = document["warnings"] = Json::array();
  for (const auto& [at, text] : run.warnings) warnings.push_back({{"at_s", at.count()}, {"text", text}});
  Json& notes = document["notes"] = Json::array();
  for (const auto& [at, text] : run.notes) notes.push_back({{"at_s", at.count()}, {"text", text}});
  Json& ways_out = document["ways_out"] = Json::array();
  for (const auto& [text, command] : run.ways_out)
    ways_out.push_back({{"text", text}, {"command", or_null(command)}});
  Json& samples = document["samples"] = Json::array();
  for (const Sample& sample : run.samples) samples.emplace_back(sample.values)["at_s"] = sample.at.count();
  return document;
}

}  // namespace pacer
