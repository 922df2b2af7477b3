#include "savings/survey.h"

#include <fmt/core.h>
#include <tbb/enumerable_thread_specific.h>
#include <tbb/parallel_for.h>

#include <atomic>

#include "advise/jobs.h"
#include "core/abandon.h"
#include "core/doubtful_runs.h"
#include "core/input_size.h"
#include "savings/appraise.h"
#include "savings/kept_appraisals.h"

namespace pacer::savings {
namespace {

const std::string appraisal_document = "appraisal";
/// Raise it when a change makes kept appraisals wrong.
constexpr int appraisal_version = 2;
constexpr int traces_needed = 5;

/// What the store knows of jobs' deadlines.
struct KnownDeadlines {
  std::map<std::string, std::string> stated;
  std::map<std::string, RunRecord> latest_runs;
};

RunDigest digest_of_row(const PastRun& row) {
  const double time_s = row.runtime.count();
  return {.holding = {.core_s = row.slots * time_s, .worker_s = row.nodes * time_s, .time_s = time_s},
          .executors = row.nodes};
}

Evidence evidence_of(JobHistory job, const std::map<std::string, RunDigest>& digests, const RunLog* log) {
  put_on_one_measure(job.runs);
  Evidence evidence{job.name};
  for (PastRun& run : job.runs) {
    const auto digest = digests.find(run.identity);
    KnownRun known{.is_logged = digest != digests.end() || run.trace};
    if (digest != digests.end())
      known.digest = digest->second;
    else
      known.digest = run.trace ? digest_of(*run.trace) : digest_of_row(run);
    if (log != nullptr && run.was_run_by_pacer())
      known.is_steered = log->find(run.id()).value_or(RunRecord{}).policy != watching_policy;
    known.run = std::move(run);
    evidence.runs.push_back(std::move(known));
  }
  return evidence;
}

/// The user's word for the job, else its latest run's, else that of its own setting.
std::optional<Seconds> deadline_of(const Evidence& evidence, const KnownDeadlines& known,
                                   const SurveyRequest& request) try {
  if (request.deadline) return request.deadline;
  const KnownRun& last = evidence.runs.back();
  std::optional<Seconds> deadline;
  if (const auto stated = known.stated.find(evidence.job); stated != known.stated.end()) {
    deadline = request.read_deadline(stated->second, last.run.started_at);
  } else if (const auto own = known.latest_runs.find(evidence.job); own != known.latest_runs.end()) {
    const RunRecord& record = own->second;
    // Its deadline was for the boot and the command too.
    deadline = record.deadline - (record.id == last.run.id() ? record.elapsed - last.run.runtime : Seconds{});
  } else if (const auto set = last.digest.settings.find("spark.pacer.deadline");
             set != last.digest.settings.end()) {
    deadline = request.read_deadline(set->second, last.run.started_at);
  }
  return deadline > Seconds{} ? deadline : std::nullopt;
} catch (const InputError&) {
  return std::nullopt;  // A log may hold any text.
}

KnownDeadlines deadlines_in(const Store& store) {
  KnownDeadlines known{store.history().documents(deadline_document)};
  for (RunRecord& record : store.run_log().latest_of_each_job(/*with_refused=*/false))
    known.latest_runs[record.job] = std::move(record);
  return known;
}

std::string key_of_request(const SurveyRequest& request, const Catalog& catalog,
                           const Environment& environment) {
  const Terms& terms = request.terms;
  std::string all = fmt::format("{} {} {} {} {} {} {} {} {}", appraisal_version, terms.slower,
                                terms.confidence, terms.tariff.core_price, terms.tariff.gib_price,
                                terms.tariff.unit, terms.spot_discount.value_or(-1),
                                request.deadline.value_or(Seconds{}).count(), environment.variable("TZ"));
  for (const InstanceType& type : catalog.types) {
    all += fmt::format("\n{} {} {} {} {} {}", type.name, type.vcpus, type.memory_gib, type.price_per_hour,
                       type.spot_price_per_hour.value_or(0), type.cost_unit);
  }
  return std::to_string(std::hash<std::string>{}(all));
}

std::string key_of_job(const std::string& job, const std::string& common, const KnownDeadlines& deadlines) {
  const auto stated = deadlines.stated.find(job);
  const auto own = deadlines.latest_runs.find(job);
  return std::to_string(std::hash<std::string>{}(
      fmt::format("{} {} {} {}", job, common, stated == deadlines.stated.end() ? "" : stated->second,
                  own == deadlines.latest_runs.end() ? "" : own->second.id)));
}

Appraisal appraise_stored(const std::string& name, const Store& store, const KnownDeadlines& deadlines,
                          const SurveyRequest& request, const Catalog& catalog) try {
  JobHistory job{name, store.history().runs(name, traces_needed)};
  if (job.runs.empty()) return {name, "it has just been removed"};
  mark_doubtful(job.runs);
  const RunLog log = store.run_log();
  Evidence evidence = evidence_of(std::move(job), store.history().digests(name), &log);
  evidence.deadline = deadline_of(evidence, deadlines, request);
  return appraise(evidence, catalog, request.terms);
} catch (const ServiceError& error) {
  return {name, error.what()};
}

std::vector<Appraisal> survey_store(const SurveyRequest& request, const Catalog& catalog,
                                    Services& services) {
  History history = services.store().history();
  const std::map<std::string, std::string> fingerprints = history.fingerprints();
  std::vector<std::string> names;
  for (const auto& [name, fingerprint] : fingerprints) {
    const Sources& sources = request.sources;
    if ((sources.jobs.empty() || std::ranges::count(sources.jobs, name) > 0) &&
        sources.only.value_or(name) == name)
      names.push_back(name);
  }
  for (const std::string& name : request.sources.jobs) {
    if (!fingerprints.contains(name)) (void)known_job(services.store(), name);
  }
  const KnownDeadlines deadlines = deadlines_in(services.store());
  const std::string common = key_of_request(request, catalog, services.environment());
  const std::map<std::string, std::string> kept = history.documents(appraisal_document);

  std::vector<Appraisal> appraisals(names.size());
  std::vector<std::string> fresh(names.size());
  std::atomic<size_t> done = 0;
  tbb::enumerable_thread_specific<Services> own{
      [&] { return services.for_another_thread(services.reporter()); }};
  tbb::parallel_for(size_t{0}, names.size(), [&](size_t index) {
    stop_if_abandoned();
    const std::string& name = names[index];
    const std::string key = key_of_job(name, common + fingerprints.at(name), deadlines);
    std::optional<Appraisal> appraisal = kept.contains(name) ? kept_in(kept.at(name), key) : std::nullopt;
    if (!appraisal) {
      appraisal = appraise_stored(name, own.local().store(), deadlines, request, catalog);
      if (appraisal->obstacle.empty()) fresh[index] = text_to_keep(*appraisal, key);
    }
    appraisals[index] = std::move(*appraisal);
    services.reporter().progress("judging jobs", ++done, names.size());
  });

  std::map<std::string, std::string> texts;
  for (size_t index = 0; index < names.size(); ++index) {
    if (!fresh[index].empty()) texts[names[index]] = std::move(fresh[index]);
  }
  try {
    // Those for one deadline would only push out the ones that are asked for daily.
    if (!texts.empty() && !request.deadline) history.keep_documents(appraisal_document, texts);
  } catch (const ServiceError&) {
    // They only save time, so a store that cannot be written still answers.
  }
  return appraisals;
}

}  // namespace

std::vector<Appraisal> survey(const SurveyRequest& request, Services& services) {
  PriceList prices{request.prices, services.reporter()};
  const Catalog& catalog = prices.catalog();
  if (request.sources.locations.empty()) return survey_store(request, catalog, services);

  std::vector<JobHistory> jobs = source_jobs(services, request.sources);
  const bool uses_the_store = !request.sources.jobs.empty();
  const KnownDeadlines deadlines = uses_the_store ? deadlines_in(services.store()) : KnownDeadlines{};
  std::vector<Evidence> all;
  for (JobHistory& job : jobs) {
    const std::optional<RunLog> log =
        uses_the_store ? std::optional{services.store().run_log()} : std::nullopt;
    const auto digests =
        uses_the_store ? services.store().history().digests(job.name) : std::map<std::string, RunDigest>{};
    all.push_back(evidence_of(std::move(job), digests, log ? &*log : nullptr));
    all.back().deadline = deadline_of(all.back(), deadlines, request);
  }
  std::vector<Appraisal> appraisals(all.size());
  tbb::parallel_for(size_t{0}, all.size(),
                    [&](size_t index) { appraisals[index] = appraise(all[index], catalog, request.terms); });
  return appraisals;
}

}  // namespace pacer::savings
