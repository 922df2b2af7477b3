#pragma once

#include <string>
#include <vector>

#include "advise/services.h"
#include "core/given.h"
#include "history/reader.h"

namespace pacer {

/// What to learn from.
struct Sources {
  std::vector<std::string> jobs;       ///< In the store.
  std::vector<std::string> locations;  ///< Of logs and run tables.
  Given<std::string> only;             ///< The one job to take of those.
  ColumnNames columns;
};

struct JobHistory {
  std::string name;
  std::vector<PastRun> runs;  ///< Oldest first.
  bool stored = false;
};

[[nodiscard]] JobHistory stored_job(const Store& store, const std::string& name);

/// Like `stored_job`, but throws InputError, naming the jobs that there are, if it has no runs.
[[nodiscard]] JobHistory known_job(const Store& store, const std::string& name);

/// Throws ServiceError if the file, or a run that predictions use, is damaged, or if it cannot be written.
void check_store(const Store& store);

[[nodiscard]] ReadOptions read_options(const Services& services, const ColumnNames& columns);

/// Whether it is a URL, or a file or folder that exists.
[[nodiscard]] bool is_a_location(const std::string& name, const Environment& environment);

/// The jobs in files, by name, in order of first appearance.
[[nodiscard]] std::vector<JobHistory> jobs_in(const Services& services, const std::string& location,
                                              const ColumnNames& columns);

/// Every job that the sources give.
[[nodiscard]] std::vector<JobHistory> source_jobs(Services& services, const Sources& sources);

/// All sources as runs of one job. Throws InputError if one of them alone holds several jobs.
[[nodiscard]] JobHistory source_job(Services& services, const Sources& sources);

/// Throws InputError with the causes, and where such logs are usually found.
[[noreturn]] void nothing_could_be_read(const std::vector<Skipped>& skipped);

}  // namespace pacer
