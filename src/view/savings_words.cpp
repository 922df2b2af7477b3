#include "view/savings_words.h"

#include <fmt/core.h>

#include <cmath>

#include "core/statistics.h"
#include "core/text.h"

namespace pacer {
namespace {

using savings::Amount;
using savings::Appraisal;
using savings::Ranking;

constexpr double least_share_said = 0.02;

std::string share_of(double part, double whole) {
  return fmt::format("{:.0f}%", 100 * std::abs(part) / std::max(1e-12, whole));
}
std::string time_of(double time_s) { return format_duration(Seconds{time_s}); }
std::string day_of(UnixTime time) { return split(format_time(time), 'T').front(); }

std::string amount_in_words(const Ranking& ranking, const Amount& amount) {
  if (ranking.is_in_money()) return format_amount(amount.money) + " " + ranking.unit;
  return fmt::format("{} core-hours and {} GiB-hours", format_amount(amount.core_hours),
                     format_amount(amount.gib_hours));
}

/// Empty if it is too little to speak of.
std::string gain_in_words(const Appraisal& job, const Amount& gain) {
  const auto change = [](double part, double whole) -> std::string {
    if (whole <= 0 || std::abs(part) < least_share_said * whole) return "";
    return share_of(part, whole) + (part > 0 ? " less" : " more");
  };
  if (!job.currency.empty()) {
    const std::string cost = change(gain.money, job.run_now.money);
    return cost.empty() ? ""
                        : fmt::format("{} cost ({} {} a run)", cost, format_amount(std::abs(gain.money)),
                                      job.currency);
  }
  const std::string cpu = change(gain.core_hours, job.run_now.core_hours);
  const std::string memory = change(gain.gib_hours, job.run_now.gib_hours);
  if (cpu == memory) return cpu.empty() ? "" : cpu + " CPU and memory";
  if (cpu.empty() || memory.empty()) return cpu.empty() ? memory + " memory" : cpu + " CPU";
  return fmt::format("{} CPU and {} memory", cpu, memory);
}

std::string saved_in_words(const Ranking& ranking, const Amount& saved) {
  const auto one = [](double amount, const std::string& unit) {
    return fmt::format("{} {} {}", format_amount(std::abs(amount)), unit, amount >= 0 ? "saved" : "lost");
  };
  if (ranking.is_in_money()) return one(saved.money, ranking.unit);
  return one(saved.core_hours, "core-hours") + " and " + one(saved.gib_hours, "GiB-hours");
}

std::string from_to(const std::string& now, const std::string& then) {
  return now == then ? now : now + " > " + then;
}

}  // namespace

std::string format_amount(double amount) {
  const double size = std::abs(amount);
  if (size < 1e-6) return "0";
  return fmt::format("{:.{}f}", amount,
                     size >= 100     ? 0
                     : size >= 10    ? 1
                     : size >= 0.1   ? 2
                     : size >= 0.001 ? 3
                                     : 5);
}

std::vector<std::string> headlines_of(const Ranking& ranking) {
  const Amount cost = ranking.cost();
  const Amount saving = ranking.saving();
  int runs = 0;
  int advised = 0;
  for (const Appraisal& job : ranking.jobs) {
    runs += job.runs;
    advised += ranking.in_unit(ranking.gain_of(job)) > 0 || ranking.gain_of(job).gib_hours > 0 ? 1 : 0;
  }
  const std::string jobs = counted(count_of(ranking.jobs), "job");
  std::vector<std::string> lines;
  if (advised == 0) {
    lines.push_back(fmt::format("No safe saving was found in {}, whose {} took {}.", jobs,
                                counted(runs, "run"), amount_in_words(ranking, cost)));
  } else {
    const std::string shares = ranking.is_in_money()
                                   ? share_of(saving.money, cost.money)
                                   : share_of(saving.core_hours, cost.core_hours) + " and " +
                                         share_of(saving.gib_hours, cost.gib_hours);
    lines.push_back(fmt::format("{} of {} could save {}: {} of what {} took.", advised, jobs,
                                amount_in_words(ranking, saving), shares, counted(runs, "run")));
  }
  if (const Ranking::Monthly monthly = ranking.monthly(); monthly.jobs > 0 && advised > 0) {
    lines.push_back(fmt::format("That is {} a month, for the {} whose dates show how often {}.",
                                amount_in_words(ranking, monthly.saving), counted(monthly.jobs, "job"),
                                monthly.jobs == 1 ? "it runs" : "they run"));
  }
  if (const Amount saved = ranking.saved_to_date(); ranking.in_unit(saved) > 0)
    lines.push_back(
        fmt::format("Earlier changes of settings have saved {} so far.", amount_in_words(ranking, saved)));
  lines.push_back(
      fmt::format("A job may take up to {:g}% longer, or until its own deadline, at {:g}% confidence.",
                  100 * ranking.terms.slower, 100 * ranking.terms.confidence));
  if (!ranking.is_in_money()) lines.emplace_back("With --core-price and --gib-price, this is in money.");
  return lines;
}

TextRows table_of(const Ranking& ranking) {
  const bool in_money = ranking.is_in_money();
  const bool has_months = ranking.monthly().jobs > 0;
  TextRows rows = {{"job", "runs", in_money ? ranking.unit : "core-hours", "saving", "share",
                    has_months ? "a month" : "", in_money ? "" : "GiB-hours saved", "executors", "time"}};
  const auto unless_zero = [](double amount) { return std::abs(amount) < 1e-6 ? "" : format_amount(amount); };
  for (const Appraisal& job : ranking.jobs) {
    const Amount saving = ranking.saving_of(job);
    const double gain = ranking.in_unit(ranking.gain_of(job));
    rows.push_back({job.job, std::to_string(job.runs), format_amount(ranking.in_unit(job.cost)),
                    unless_zero(ranking.in_unit(saving)),
                    gain > 1e-6 ? share_of(gain, ranking.in_unit(job.run_now)) : "",
                    unless_zero(gain * job.runs_per_month.value_or(0)),
                    in_money ? "" : unless_zero(saving.gib_hours),
                    from_to(std::to_string(job.executors_now), std::to_string(job.executors)),
                    from_to(time_of(job.time_now_s), time_of(job.time_s))});
  }
  return rows;
}

std::string verdict_on(const Appraisal& job) {
  const std::string deadline =
      job.deadline_s ? fmt::format(" Its deadline leaves it {}.", time_of(*job.deadline_s)) : "";
  if (job.changes.empty()) return "No change of settings is advised." + deadline;
  const std::string gain = gain_in_words(job, job.saving);
  const std::string now = time_of(job.time_now_s);
  return fmt::format("The advice means {}a run of about {}, {} (at most {}).{}",
                     gain.empty() ? "" : gain + ", and ", time_of(job.time_s),
                     now == time_of(job.time_s) ? "as now" : "against " + now, time_of(job.upper_s),
                     deadline);
}

std::string finding_in_words(const Appraisal& job, const savings::Finding& finding) {
  const bool says_its_own_worth = finding.kind == "steering" || finding.kind == "spot";
  const std::string gain = gain_in_words(job, finding.is_advised ? finding.saving : finding.worth);
  if (finding.is_advised) {
    const bool is_all = std::ranges::count(job.findings, true, &savings::Finding::is_advised) == 1;
    return gain.empty() || is_all ? finding.text : fmt::format("{} Its part: {}.", finding.text, gain);
  }
  std::vector<std::string> worth;
  if (finding.worth_s >= 1) worth.push_back(time_of(finding.worth_s) + " less a run");
  if (!gain.empty()) worth.push_back(gain);
  const bool is_mended_by_the_advice =
      !finding.settings.empty() && std::ranges::includes(job.changes.settings, finding.settings);
  if (says_its_own_worth || worth.empty() || is_mended_by_the_advice) return finding.text;
  return fmt::format("{} Mended alone: {}; not in the total.", finding.text, join(worth));
}

std::vector<std::string> change_lines(const Ranking& ranking) {
  std::vector<std::string> lines;
  for (const Appraisal& job : ranking.jobs) {
    if (job.past_changes.empty()) continue;
    const savings::SettingsChange& change = job.past_changes.back();
    lines.push_back(fmt::format(
        "{}{}: {}. On the same input, a run went from {} to {}, and from {} to {} {}. In {} since: {}.",
        job.job, change.at > 0 ? ", on " + day_of(change.at) : "", change.what, time_of(change.time_before_s),
        time_of(change.time_after_s), format_amount(ranking.in_unit(change.before)),
        format_amount(ranking.in_unit(change.after)), ranking.unit, counted(change.runs_after, "run"),
        saved_in_words(ranking, change.saved)));
  }
  return lines;
}

std::vector<std::string> unjudged_lines(const Ranking& ranking) {
  std::map<std::string, std::vector<std::string>> jobs_by_obstacle;
  for (const Appraisal& job : ranking.unjudged) jobs_by_obstacle[job.obstacle].push_back("'" + job.job + "'");
  std::vector<std::string> lines;
  lines.reserve(jobs_by_obstacle.size());
  for (const auto& [obstacle, jobs] : jobs_by_obstacle)
    lines.push_back(fmt::format("{}: {}.", join(jobs), obstacle));
  return lines;
}

std::vector<std::string> deadline_lines(const Ranking& ranking) {
  std::vector<std::string> lines;
  for (const Appraisal& job : ranking.jobs) {
    if (!job.deadline_s) continue;
    const std::string deadline = time_of(*job.deadline_s);
    if (job.drift) {
      lines.push_back(fmt::format("{} grows by {} a week, and will miss its deadline of {} from about {}.",
                                  job.job, time_of(7 * job.drift->s_per_day), deadline,
                                  day_of(job.drift->misses_at)));
    } else if (!job.is_in_time) {
      lines.push_back(
          fmt::format("{} may take {}, and no advice brings that safely within its deadline of {}.", job.job,
                      time_of(job.upper_s), deadline));
    } else if (job.time_now_s > *job.deadline_s) {
      lines.push_back(fmt::format("{} takes {}, past its deadline of {}, until its advice is taken.", job.job,
                                  time_of(job.time_now_s), deadline));
    }
  }
  return lines;
}

}  // namespace pacer
