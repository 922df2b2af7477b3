#include "savings/kept_appraisals.h"

#include <nlohmann/json.hpp>

#include "store/optional_json.h"

namespace pacer::savings {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Amount, core_hours, gib_hours, money)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Finding, kind, text, stage, code, settings, worth_s, worth, is_advised,
                                   saving)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Changes, settings, workers, type, fewest_workers)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SettingsChange, at, what, runs_before, runs_after, time_before_s,
                                   time_after_s, before, after, saved, saved_by_day)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Drift, s_per_day, misses_at)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Timeline, held_slots, used_slots)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Appraisal, job, obstacle, currency, runs, cost, run_now, saving, last_run,
                                   runs_per_month, judged_run, executors_now, executors, time_now_s, time_s,
                                   upper_s, deadline_s, is_in_time, form, changes, standing, findings,
                                   past_changes, drift, timeline)

std::string text_to_keep(const Appraisal& appraisal, const std::string& key) {
  return key + "\n" +
         nlohmann::json(appraisal).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::optional<Appraisal> kept_in(const std::string& text, const std::string& key) try {
  if (!text.starts_with(key + "\n")) return std::nullopt;
  return nlohmann::json::parse(text.substr(key.size())).get<Appraisal>();
} catch (const nlohmann::json::exception&) {
  return std::nullopt;
}

}  // namespace pacer::savings
