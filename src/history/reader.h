#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/run.h"
#include "history/discover.h"
#include "history/job_filer.h"
#include "history/run_table.h"
#include "io/bytes.h"

namespace pacer {

struct ReadOptions {
  ColumnNames columns;
  std::function<void(size_t done, size_t total)> progress;
  Environment environment;  ///< Has the credentials and programs for remote locations.
  FiledJobs filed;
  SeenFiles* seen = nullptr;
  /// Whether all of these runs are stored, so that a server need not be asked for them. May be empty.
  std::function<bool(const std::vector<std::string>& identities)> are_known;
};

/// Reads logs and run tables on all cores, and hands the runs of each to `accept`, in order and one call
/// at a time. One bad file never stops the rest: the result names each with its cause.
std::vector<Skipped> read_runs(const std::vector<std::string>& locations, const ReadOptions& options,
                               const std::function<void(std::vector<PastRun>)>& accept);

/// The runs in one stream of any known format, going by its content. Throws InputError.
[[nodiscard]] std::vector<PastRun> read_stream(std::unique_ptr<Stream> packed, const Source& source,
                                               const ColumnNames& columns);

}  // namespace pacer
