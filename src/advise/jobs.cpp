#include "advise/jobs.h"

#include <fmt/core.h>

#include <set>

#include "advise/table_import.h"
#include "core/clock.h"
#include "core/statistics.h"
#include "core/text.h"
#include "core/variant.h"

namespace pacer {
namespace {

/// A commit waits for the disk, so small runs share one; large ones must not pile up in memory.
constexpr size_t runs_per_commit = 200;
constexpr long tasks_per_commit = 200'000;
/// What a slow server has given is kept, should the import be stopped.
constexpr double longest_uncommitted_s = 5;

FiledJobs filed_in(History& history) {
  const auto latest_logs = [&history](const std::string& opening) {
    std::vector<PastRun> logs;
    for (const JobSummary& job : history.jobs()) {
      if (!job.name.starts_with(opening)) continue;
      for (PastRun& run : history.runs(job.name, 1)) {
        if (run.trace) logs.push_back(std::move(run));
      }
    }
    return logs;
  };
  return {[&history](const std::string& key) { return history.job_of(key); },
          [&history](const std::string& key, const std::string& job) { history.remember_job_of(key, job); },
          latest_logs};
}

void apply(const ImportRequest& request, PastRun& run) {
  if (request.job) run.job = *request.job;
  if (request.type && (run.trace || run.instance_type.empty()))
    run.instance_type = type_name_of(*request.type);
  if (request.input_mb && (run.trace || !run.input_mb)) {
    run.input_mb = request.input_mb;
    run.input_measure = run.trace ? InputMeasure::Given : InputMeasure::Unstated;
  }
  run.parameters.insert(request.parameters.begin(), request.parameters.end());
}

}  // namespace

Imported import_runs(const ImportRequest& request, Services& services, SeenFiles* seen) {
  const History::Filing filing{request.job.has_value(), request.type.has_value(), !request.parameters.empty(),
                               request.input_mb.has_value()};
  const bool refiles = filing.job || filing.type || filing.parameters || filing.input;
  History history = services.store().history();
  Imported result;
  std::set<std::string> jobs;
  std::vector<PastRun> batch;
  std::vector<std::vector<PastRun>> tables;
  long tasks = 0;
  UnixTime committed_at = unix_now();
  const auto commit = [&] {
    const int added = history.add(batch);
    if (refiles && added < count_of(batch)) history.refile(batch, filing);
    result.imported += added;
    result.already_known += count_of(batch) - added;
    batch.clear();
    tasks = 0;
    committed_at = unix_now();
  };

  ReadOptions options = read_options(services, request.columns);
  options.seen = seen;
  if (!request.job) options.filed = filed_in(history);
  options.are_known = [&](const std::vector<std::string>& identities) {
    if (refiles) return false;
    std::set<std::string> own_jobs;
    for (const std::string& identity : identities) {
      const std::optional<std::string> job = history.job_of_run(identity);
      if (!job) return false;
      own_jobs.insert(*job);
    }
    jobs.merge(own_jobs);
    result.already_known += count_of(identities);
    return true;
  };
  result.skipped = read_runs(request.locations, options, [&](std::vector<PastRun> runs) {
    for (PastRun& run : runs) {
      apply(request, run);
      jobs.insert(run.job);
      result.not_learned_from += run.flaw.empty() ? 0 : 1;
      tasks += run.trace ? run.trace->tasks_succeeded : 0;
    }
    if (!runs.empty() && !runs.front().trace)
      tables.push_back(std::move(runs));
    else
      std::ranges::move(runs, std::back_inserter(batch));
    if (batch.size() >= runs_per_commit || tasks >= tasks_per_commit ||
        unix_now() - committed_at > longest_uncommitted_s)
      commit();
  });
  if (jobs.empty() && seen != nullptr) return result;
  if (jobs.empty()) nothing_could_be_read(result.skipped);
  commit();
  // After the logs, which a table may repeat.
  const RowCounts rows = import_tables(history, std::move(tables), filing.job, services.environment());
  result.imported += rows.added;
  result.already_known += rows.known;
  result.corrected = rows.corrected;
  result.jobs.assign(jobs.begin(), jobs.end());
  if (seen == nullptr && (result.imported > 0 || result.corrected > 0 || refiles)) {
    services.record_deed("imported", jobs.size() == 1 ? *jobs.begin() : counted(count_of(jobs), "job"),
                         counted(result.imported, "new run"));
  }
  return result;
}

JobDetail describe_job(const DescribeJobRequest& request, Services& services) {
  JobDetail detail{request.name, known_job(services.store(), request.name).runs};
  if (std::ranges::count(detail.runs, "", &PastRun::flaw) == 0) return detail;
  PriceList prices{request.prices};
  detail.models = assess_models({request.name, detail.runs, prices.catalog()}, request.confidence);
  return detail;
}

int edit_job(const EditJobRequest& request, Services& services) {
  const Store& store = services.store();
  History history = store.history();
  const std::string job = known_job(store, request.name).name;
  const auto recorded = [&](int runs, const std::string& what, const std::string& detail) {
    services.record_deed(what, job, detail);
    return runs;
  };
  const auto rename = [&](const EditJobRequest::Rename& edit) {
    const Given<std::string>& name = edit.name;
    if (trim(*name).empty()) name.reject("the name is empty", "give a name");
    if (!history.runs(*name, 0).empty())
      name.reject(fmt::format("there is a job '{}' already", *name), "use --merge-into to join the two");
    return recorded(history.move(job, *name), "renamed", "to " + *name);
  };
  const auto merge = [&](const EditJobRequest::Merge& edit) {
    return recorded(history.move(job, known_job(store, edit.into).name), "merged", "into " + edit.into);
  };
  const auto forget = [&](const EditJobRequest::Forget& /*edit*/) {
    return recorded(history.forget(job), "forgot", "");
  };
  return std::visit(Cases{rename, merge, forget}, request.edit);
}

void set_deadline(const SetDeadlineRequest& request, Services& services) {
  const Store& store = services.store();
  store.history().keep_document(known_job(store, request.job).name, deadline_document, request.deadline);
  services.record_deed("set the deadline of", request.job,
                       request.deadline.empty() ? "none" : request.deadline);
}

std::string export_runs(const ExportRequest& request, Services& services) {
  std::vector<PastRun> runs;
  if (request.name) {
    runs = known_job(services.store(), *request.name).runs;
  } else {
    const History history = services.store().history();
    for (const JobSummary& job : history.jobs())
      std::ranges::move(history.runs(job.name, 0), std::back_inserter(runs));
  }
  const auto left_out =
      std::erase_if(runs, [](const PastRun& run) { return !run.flaw.empty() || run.resized; });
  if (left_out > 0)
    services.reporter().note(fmt::format("left out: {} that failed, were cut or were resized",
                                         counted(static_cast<long>(left_out), "run")));
  return write_run_table(runs);
}

}  // namespace pacer
