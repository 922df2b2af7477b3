#include "view/savings_documents.h"

#include "savings/paste.h"

namespace pacer {
namespace {

using savings::Amount;
using savings::Appraisal;
using savings::Ranking;

Json json_of_paste(const Appraisal& job) {
  const std::string text = savings::text_to_paste(job.changes, job.form);
  return text.empty() ? Json() : Json{{"format", savings::paste_kind(job.form).name}, {"text", text}};
}

Json json_of_amounts(const Ranking& ranking, const Amount& cost, const Amount& saving) {
  return {{"cost", ranking.in_unit(cost)}, {"saving", ranking.in_unit(saving)},
          {"core_hours", cost.core_hours}, {"saving_core_hours", saving.core_hours},
          {"gib_hours", cost.gib_hours},   {"saving_gib_hours", saving.gib_hours}};
}

Json json_of_findings(const Ranking& ranking, const Appraisal& job) {
  const double runs = ranking.runs_of(job);
  Json list = Json::array();
  for (const savings::Finding& finding : job.findings) {
    list.push_back({{"kind", finding.kind},
                    {"text", finding.text},
                    {"stage", or_null(finding.stage)},
                    {"code", or_null(finding.code)},
                    {"settings", finding.settings},
                    {"advised", finding.is_advised},
                    {"saving", runs * ranking.in_unit(finding.saving)},
                    {"worth", runs * ranking.in_unit(finding.worth)},
                    {"worth_gib_hours", runs * finding.worth.gib_hours},
                    {"worth_s", finding.worth_s}});
  }
  return list;
}

Json json_of_past_changes(const Ranking& ranking, const Appraisal& job) {
  Json list = Json::array();
  for (const savings::SettingsChange& change : job.past_changes) {
    const auto side = [&](int runs, double time_s, const Amount& cost) {
      return Json{
          {"runs", runs}, {"time_s", time_s}, {"cost", ranking.in_unit(cost)}, {"gib_hours", cost.gib_hours}};
    };
    list.push_back({{"at", change.at > 0 ? Json(format_time(change.at)) : Json()},
                    {"what", change.what},
                    {"before", side(change.runs_before, change.time_before_s, change.before)},
                    {"after", side(change.runs_after, change.time_after_s, change.after)},
                    {"saved", ranking.in_unit(change.saved)},
                    {"saved_gib_hours", change.saved.gib_hours}});
  }
  return list;
}

Json json_of_saved_over_time(const Ranking& ranking) {
  std::map<long, double> by_day;
  for (const Appraisal& job : ranking.jobs) {
    for (const savings::SettingsChange& change : job.past_changes) {
      for (const auto& [day, saved] : change.saved_by_day) by_day[day] += ranking.in_unit(saved);
    }
  }
  Json list = Json::array();
  double so_far = 0;
  for (const auto& [day, saved] : by_day) {
    so_far += saved;
    if (day > 0) list.push_back({{"day", date_of_day(day)}, {"saved_to_date", so_far}});
  }
  return list;
}

Json json_of_proposal(const Appraisal& job) {
  return {{"executors_now", job.executors_now},
          {"executors", job.executors},
          {"time_now_s", job.time_now_s},
          {"time_s", job.time_s},
          {"upper_s", job.upper_s},
          {"deadline_s", or_null(job.deadline_s)},
          {"in_time", job.is_in_time},
          {"settings", job.changes.settings},
          {"workers", job.changes.workers > 0 ? Json(job.changes.workers) : Json()},
          {"instance_type", or_null(job.changes.type)},
          {"paste", json_of_paste(job)}};
}

Json json_of_appraisal(const Ranking& ranking, const Appraisal& job) {
  const Amount gain = ranking.gain_of(job);
  Json entry = {{"job", job.job}, {"runs", job.runs}};
  entry.update(json_of_amounts(ranking, job.cost, ranking.saving_of(job)));
  entry["extra_cost"] = std::max(0.0, -ranking.runs_of(job) * ranking.in_unit(job.saving));
  entry["money"] =
      job.currency.empty()
          ? Json()
          : Json{{"unit", job.currency}, {"cost", job.cost.money}, {"saving", ranking.saving_of(job).money}};
  entry["per_run"] = json_of_amounts(ranking, job.run_now, gain);
  entry["per_month"] = Json();
  if (const std::optional<double> runs = job.runs_per_month) {
    entry["per_month"] = json_of_amounts(ranking, job.run_now.times(*runs), gain.times(*runs));
    entry["per_month"]["runs"] = *runs;
  }
  entry.update(json_of_proposal(job));
  entry.update({{"judged_run", job.judged_run},
                {"findings", json_of_findings(ranking, job)},
                {"changes", json_of_past_changes(ranking, job)},
                {"drift", job.drift ? Json{{"s_per_day", job.drift->s_per_day},
                                           {"misses_at", format_time(job.drift->misses_at)}}
                                    : Json()}});
  return entry;
}

Json json_of_holding(const Holding& holding) {
  return {{"core_hours", holding.core_s / 3600}, {"gib_hours", holding.gib_s / 3600}};
}

Json json_of_failure(const Diagnosis& failure) {
  Json settings = Json::object();
  if (failure.memory) settings[failure.memory->key] = spark_size(failure.memory->mb);
  return {{"error", or_null(failure.error)},
          {"exit_status", or_null(failure.exit_status)},
          {"stage", or_null(failure.stage)},
          {"out_of_memory", failure.memory.has_value()},
          {"settings", settings},
          {"output", or_null(failure.output)}};
}

}  // namespace

Json document_of(const Ranking& ranking) {
  Json document = {{"unit", ranking.unit}};
  document.update(json_of_amounts(ranking, ranking.cost(), ranking.saving()));
  document["per_month"] = Json();
  if (const Ranking::Monthly monthly = ranking.monthly(); monthly.jobs > 0) {
    document["per_month"] = json_of_amounts(ranking, monthly.cost, monthly.saving);
    document["per_month"]["jobs"] = monthly.jobs;
  }
  document.update({{"saved_to_date", ranking.in_unit(ranking.saved_to_date())},
                   {"saved_over_time", json_of_saved_over_time(ranking)},
                   {"slower", ranking.terms.slower},
                   {"confidence", ranking.terms.confidence},
                   {"jobs", Json::array()},
                   {"skipped", Json::array()}});
  for (const Appraisal& job : ranking.jobs) document["jobs"].push_back(json_of_appraisal(ranking, job));
  for (const Appraisal& job : ranking.unjudged)
    document["skipped"].push_back(
        {{"job", job.job}, {"reason", job.obstacle}, {"settings", job.changes.settings}});
  return document;
}

Json document_of_advice(const Appraisal& job) {
  Json document = {{"job", job.job}, {"reason", or_null(job.obstacle)}};
  document.update(job.obstacle.empty()
                      ? json_of_proposal(job)
                      : Json{{"settings", job.changes.settings}, {"paste", json_of_paste(job)}});
  return document;
}

Json document_of(const Explanation& explanation) {
  Json causes = Json::array();
  for (const TimePart& part : explanation.parts)
    causes.push_back({{"cause", name_of(part.cause)},
                      {"time_s", part.time_s},
                      {"text", part.in_words()},
                      {"evidence", or_null(part.evidence)}});
  Json usual;
  if (explanation.usual) {
    usual = {{"run_id", explanation.usual->id},
             {"among", explanation.usual->among},
             {"time_s", explanation.usual->time_s}};
    usual.update(json_of_holding(explanation.usual->holding));
  }
  Json document = {{"run_id", explanation.run_id},
                   {"job", explanation.job},
                   {"summary", explanation.summary},
                   {"time_s", explanation.time_s},
                   {"deadline_s", or_null(explanation.deadline_s)},
                   {"core_hours", nullptr},
                   {"gib_hours", nullptr}};
  if (explanation.holding) document.update(json_of_holding(*explanation.holding));
  document.update(
      {{"usual", usual},
       {"difference_s", explanation.usual ? Json(explanation.time_s - explanation.usual->time_s) : Json()},
       {"causes", causes},
       {"failure", explanation.failure ? json_of_failure(*explanation.failure) : Json()}});
  return document;
}

}  // namespace pacer
