#include "advise/sources.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "core/doubtful_runs.h"
#include "core/errors.h"
#include "core/statistics.h"
#include "core/text.h"

namespace pacer {
namespace {

constexpr int traces_loaded = 30;
constexpr size_t names_listed = 8;

std::string some_of(std::vector<std::string> names) {
  const size_t count = names.size();
  names.resize(std::min(count, names_listed));
  return join(names) + (count > names_listed ? fmt::format(" and {} more", count - names_listed) : "");
}

std::vector<std::string> names_of(const std::vector<JobHistory>& jobs) {
  std::vector<std::string> names;
  names.reserve(jobs.size());
  for (const JobHistory& job : jobs) names.push_back(job.name);
  return names;
}

void absorb(JobHistory& into, JobHistory other) {
  into.stored = false;
  into.runs.insert(into.runs.end(), std::make_move_iterator(other.runs.begin()),
                   std::make_move_iterator(other.runs.end()));
}

/// Each run once, in its soundest copy. Rows of tables have no date, and count as older than logs.
void put_in_order(JobHistory& job) {
  if (job.stored) return;
  std::set<std::string> sound;
  std::erase_if(job.runs,
                [&](const PastRun& run) { return run.flaw.empty() && !sound.insert(run.identity).second; });
  std::ranges::stable_sort(job.runs, {}, &PastRun::started_at);
  mark_doubtful(job.runs);
}

std::vector<std::vector<JobHistory>> jobs_by_source(Services& services, const Sources& given) {
  std::vector<std::vector<JobHistory>> sources;
  sources.reserve(given.jobs.size() + given.locations.size());
  for (const std::string& name : given.jobs) sources.push_back({known_job(services.store(), name)});
  for (const std::string& location : given.locations)
    sources.push_back(jobs_in(services, location, given.columns));
  if (sources.empty())
    throw InputError({.cause = "there is nothing to learn from",
                      .remedy = "give --job NAME, or --from with logs or a run table"});
  if (const Given<std::string>& only = given.only) {
    std::vector<std::string> passed;
    for (std::vector<JobHistory>& jobs : sources) {
      std::ranges::copy(names_of(jobs), std::back_inserter(passed));
      std::erase_if(jobs, [&](const JobHistory& job) { return job.name != *only; });
    }
    std::erase_if(sources, [](const auto& jobs) { return jobs.empty(); });
    if (sources.empty())
      only.reject(fmt::format("there is no job '{}' in the sources", *only),
                  "use one of: " + some_of(passed));
  }
  return sources;
}

}  // namespace

void nothing_could_be_read(const std::vector<Skipped>& skipped) {
  std::set<std::string> remedies;
  for (const Skipped& one : skipped) remedies.insert(one.remedy);
  const bool has_one_remedy = remedies.size() == 1;

  Problem problem{.cause = skipped.empty() ? "no file was found" : "nothing could be read:"};
  for (const Skipped& one : skipped | std::views::take(names_listed))
    problem.cause += "\n  " + one.path + ": " + (has_one_remedy ? one.reason : one.in_words());
  if (remedies.empty() || remedies.contains("")) {
    problem.remedy =
        "Spark writes logs to spark.eventLog.dir (often /tmp/spark-events, or hdfs:///var/log/spark/apps on "
        "EMR) "
        "if spark.eventLog.enabled is true; MapReduce to mapreduce.jobhistory.done-dir";
  } else if (has_one_remedy) {
    problem.remedy = *remedies.begin();
  }
  throw InputError(problem);
}

JobHistory stored_job(const Store& store, const std::string& name) {
  JobHistory job{name, store.history().runs(name, traces_loaded), true};
  mark_doubtful(job.runs);
  return job;
}

JobHistory known_job(const Store& store, const std::string& name) {
  JobHistory job = stored_job(store, name);
  if (!job.runs.empty()) return job;
  std::vector<std::string> names;
  for (const JobSummary& known : store.history().jobs()) names.push_back(known.name);
  throw InputError({.cause = fmt::format("the job '{}' has no history", name),
                    .remedy = "import its logs with 'pacer import', or run it once" +
                              (names.empty() ? "" : "; the store has " + some_of(names))});
}

void check_store(const Store& store) {
  store.check();
  // SQLite does not look inside a trace.
  for (const JobSummary& job : store.history().jobs()) {
    try {
      (void)stored_job(store, job.name);
    } catch (const ServiceError& error) {
      throw ServiceError({fmt::format("the job '{}'", job.name), error.what(), error.problem().remedy});
    }
  }
}

ReadOptions read_options(const Services& services, const ColumnNames& columns) {
  ReadOptions options;
  options.columns = columns;
  options.environment = services.environment();
  options.progress = [&reporter = services.reporter()](size_t done, size_t total) {
    reporter.progress("reading", done, total);
  };
  return options;
}

bool is_a_location(const std::string& name, const Environment& environment) {
  std::error_code unreadable;
  return contains(name, "://") || std::filesystem::exists(environment.absolute(name), unreadable);
}

std::vector<JobHistory> jobs_in(const Services& services, const std::string& location,
                                const ColumnNames& columns) {
  std::vector<JobHistory> jobs;
  std::map<std::string, size_t> positions;
  const std::vector<Skipped> skipped =
      read_runs({location}, read_options(services, columns), [&](std::vector<PastRun> runs) {
        for (PastRun& run : runs) {
          const auto [position, fresh] = positions.try_emplace(run.job, jobs.size());
          if (fresh) jobs.push_back({run.job});
          jobs[position->second].runs.push_back(std::move(run));
        }
      });
  if (jobs.empty()) nothing_could_be_read(skipped);
  for (const Skipped& one : skipped)
    services.reporter().warn(fmt::format("skipped {}: {}", one.path, one.in_words()));
  for (JobHistory& job : jobs) put_in_order(job);
  return jobs;
}

std::vector<JobHistory> source_jobs(Services& services, const Sources& sources) {
  std::vector<JobHistory> jobs;
  for (std::vector<JobHistory>& source : jobs_by_source(services, sources)) {
    for (JobHistory& job : source) {
      const auto same = std::ranges::find(jobs, job.name, &JobHistory::name);
      if (same == jobs.end())
        jobs.push_back(std::move(job));
      else
        absorb(*same, std::move(job));
    }
  }
  for (JobHistory& job : jobs) put_in_order(job);
  return jobs;
}

JobHistory source_job(Services& services, const Sources& sources) {
  std::vector<JobHistory> parts;
  std::set<std::string> names;
  for (std::vector<JobHistory>& source : jobs_by_source(services, sources)) {
    if (source.size() > 1) {
      throw InputError({"--from",
                        fmt::format("it holds {} jobs: {}", source.size(), some_of(names_of(source))),
                        "choose one with --only NAME"});
    }
    names.insert(source.front().name);
    parts.push_back(std::move(source.front()));
  }
  if (names.size() > 1)
    services.reporter().warn("taking these as runs of one job: " + some_of({names.begin(), names.end()}));
  for (size_t i = 1; i < parts.size(); ++i) absorb(parts.front(), std::move(parts[i]));
  put_in_order(parts.front());
  return std::move(parts.front());
}

}  // namespace pacer
