#include "view/dashboard_documents.h"

#include "advise/timeline.h"
#include "advise/why/why.h"
#include "core/clock.h"
#include "run/overview.h"
#include "view/savings_documents.h"

namespace pacer {
namespace {

constexpr double day_s = 86400;

Json json_of_summaries(const std::vector<RunSummary>& runs) {
  Json list = Json::array();
  for (const RunSummary& run : runs) list.push_back(json_of_summary(run));
  return list;
}

Json json_of_spell(const StageTimeline::Spell& spell) {
  return {{"stage", spell.stage}, {"start_s", spell.start_s}, {"end_s", spell.end_s}};
}

}  // namespace

Json overview_document(Services& services) {
  const Overview overview = overview_of(services);
  return {{"live", json_of_summaries(overview.live)},
          {"troubled", json_of_summaries(overview.troubled)},
          {"has_more_troubled", overview.has_more_troubled}};
}

Json spending_document(int days, const Store& store) {
  const auto today = static_cast<long>(unix_now() / day_s);
  const long first_day = today - days + 1;
  const UnixTime since = day_s * static_cast<double>(first_day);
  std::map<long, double> core_s = store.history().core_s_by_day(since);
  const std::vector<DayOfRuns> own = store.run_log().days(since);
  Json list = Json::array();
  for (long day = first_day; day <= today; ++day) {
    Json costs = Json::object();
    int judged = 0;
    int on_time = 0;
    for (const DayOfRuns& part : std::ranges::equal_range(own, day, {}, &DayOfRuns::day)) {
      if (part.cost > 0 && !part.cost_unit.empty()) costs[part.cost_unit] = part.cost;
      judged += part.judged;
      on_time += part.on_time;
    }
    list.push_back({{"day", date_of_day(day)},
                    {"core_hours", core_s[day] / 3600},
                    {"costs", costs},
                    {"judged", judged},
                    {"on_time", on_time}});
  }
  return {{"days", list}};
}

Json timeline_document(const std::string& run, const Store& store) {
  const std::optional<StageTimeline> timeline = timeline_of_run(run, store);
  if (!timeline) return {};
  Json stages = Json::array();
  for (const auto& [spell, name, tasks] : timeline->stages)
    stages.emplace_back(json_of_spell(spell)).update({{"name", name}, {"tasks", tasks}});
  Json executors = Json::array();
  for (const StageTimeline::Lane& lane : timeline->lanes) {
    Json spells = Json::array();
    for (const StageTimeline::Spell& spell : lane.spells) spells.push_back(json_of_spell(spell));
    executors.push_back({{"id", lane.executor},
                         {"added_s", lane.added_s},
                         {"removed_s", lane.removed_s},
                         {"lost", lane.was_lost},
                         {"spells", spells}});
  }
  return {{"end_s", timeline->end_s},
          {"stages", stages},
          {"executors", executors},
          {"executors_left_out", timeline->lanes_left_out}};
}

Json report_document(const std::string& run, Services& services) {
  RunDetail detail = describe_run(run, services);
  detail.summary.record.ui.clear();
  return {{"as_of", format_time(unix_now())},
          {"run", document_of(detail)},
          {"why", document_of(explain(detail.summary.record, detail.ending, services.store()))},
          {"timeline", timeline_document(run, services.store())}};
}

void keep_backtest(const Backtested& backtested, const Store& store) {
  Json document = document_of(backtested);
  document["ran_at"] = format_time(unix_now());
  store.history().keep_document(
      backtested.job, backtested.what_if.empty() ? backtest_document : what_if_document, text_of(document));
}

Json kept_backtests(const Store& store) {
  Json list = Json::array();
  for (const std::string& kind : {backtest_document, what_if_document}) {
    for (const auto& [job, text] : store.history().documents(kind)) {
      // An older pacer kept none of these.
      list.push_back({{"seed", nullptr}, {"ran_at", nullptr}, {"what_if", nullptr}, {"cost_unit", nullptr}});
      list.back().update(Json::parse(text));
      list.back()["job"] = job;
    }
  }
  return list;
}

}  // namespace pacer
