#include "savings/ranking.h"

#include <algorithm>

#include "core/errors.h"

namespace pacer::savings {
namespace {

constexpr double seconds_in_a_month = 30.44 * 86400;
constexpr double missed_runs = 3;

/// One that has long been silent, while others ran, will cost nothing next month.
void forget_the_rhythm_of_stopped_jobs(std::vector<Appraisal>& jobs) {
  UnixTime latest = 0;
  for (const Appraisal& job : jobs) latest = std::max(latest, job.last_run);
  for (Appraisal& job : jobs) {
    const double months = (latest - job.last_run) / seconds_in_a_month;
    if (job.runs_per_month && months > 0.5 && months * *job.runs_per_month > missed_runs)
      job.runs_per_month.reset();
  }
}

std::string unit_of(const std::vector<Appraisal>& jobs, const Tariff& tariff) {
  if (jobs.empty()) return tariff.unit;
  const std::string& first = jobs.front().currency;
  const bool is_common =
      std::ranges::all_of(jobs, [&](const Appraisal& job) { return job.currency == first; });
  return is_common && !first.empty() ? first : core_hours;
}

}  // namespace

Amount Ranking::gain_of(const Appraisal& job) const {
  const double gain = in_unit(job.saving);
  const bool saves = gain > 0 || (gain == 0 && job.saving.gib_hours >= 0);
  return saves ? job.saving : Amount{};
}

double Ranking::runs_of(const Appraisal& job) const {
  return std::min<double>(job.runs, in_unit(job.cost) / std::max(1e-12, in_unit(job.run_now)));
}

Amount Ranking::cost() const {
  Amount total;
  for (const Appraisal& job : jobs) total += job.cost;
  return total;
}

Amount Ranking::saving() const {
  Amount total;
  for (const Appraisal& job : jobs) total += saving_of(job);
  return total;
}

Amount Ranking::saved_to_date() const {
  Amount total;
  for (const Appraisal& job : jobs) {
    for (const SettingsChange& change : job.past_changes) total += change.saved;
  }
  return total;
}

Ranking::Monthly Ranking::monthly() const {
  Monthly total;
  for (const Appraisal& job : jobs) {
    if (!job.runs_per_month) continue;
    ++total.jobs;
    total.cost += job.run_now.times(*job.runs_per_month);
    total.saving += gain_of(job).times(*job.runs_per_month);
  }
  return total;
}

Ranking rank(const SavingsRequest& request, Services& services) {
  Ranking ranking{.terms = request.survey.terms};
  for (Appraisal& job : survey(request.survey, services)) {
    job.form = request.form.value_or(job.form);
    (job.obstacle.empty() ? ranking.jobs : ranking.unjudged).push_back(std::move(job));
  }
  ranking.unit = unit_of(ranking.jobs, ranking.terms.tariff);
  forget_the_rhythm_of_stopped_jobs(ranking.jobs);
  std::ranges::stable_sort(ranking.jobs, std::greater{}, [&](const Appraisal& job) {
    const Amount saving = ranking.saving_of(job);
    return std::tuple{ranking.in_unit(saving), saving.gib_hours, ranking.in_unit(job.cost)};
  });
  return ranking;
}

Appraisal advise_on(const AdviseRequest& request, Services& services) {
  const Sources& sources = request.survey.sources;
  if (sources.jobs.empty() && sources.locations.empty())
    throw InputError({.cause = "no job is named", .remedy = "give --job NAME, or --from with its logs"});
  // A script asks before a job's first run too.
  if (sources.locations.empty() && sources.jobs.size() == 1 &&
      services.store().history().runs(sources.jobs.front(), 0).empty())
    return {sources.jobs.front(), "it has no history"};
  std::vector<Appraisal> jobs = survey(request.survey, services);
  if (jobs.size() != 1)
    throw InputError({.cause = "advice is for one job at a time",
                      .remedy = "choose one with --only NAME, or see 'pacer savings'"});
  Appraisal& job = jobs.front();
  job.changes.settings.merge(job.standing);
  job.form = request.form.value_or(job.form == PasteForm::Databricks ? job.form : PasteForm::SparkSubmit);
  return std::move(job);
}

}  // namespace pacer::savings
