#pragma once

#include <string>
#include <vector>

#include "advise/services.h"
#include "run/pipeline/progress.h"
#include "runtime/ledger.h"

namespace pacer {

struct RunWarning {
  Seconds at{};
  std::string text;
};

/// A run in a list.
struct RunSummary {
  RunRecord record;
  std::optional<Sample> latest;  ///< While it is live.
  std::string why;
  std::string cancelled_by;
  std::optional<Seconds> usual_time;

  /// "running", "at risk", "overdue", "on time", "late", "cancelled", or its state.
  [[nodiscard]] std::string standing() const;
  /// Zero if there is none.
  [[nodiscard]] double forecast(const std::string& name) const;
};

/// What to do about a run whose pacer has died.
struct WayOut {
  std::string text;
  std::string command;  ///< May be empty.
};

struct RunDetail {
  RunSummary summary;
  std::vector<SizeChange> decisions;
  std::vector<RunWarning> warnings;
  std::vector<RunWarning> notes;
  std::vector<Sample> samples;  ///< Thinned to a few hundred, the last among them.
  RunEnding ending;
  std::optional<pipeline::Progress> pipeline;
  std::vector<Deed> deeds;  ///< Newest first.
  std::vector<WayOut> ways_out;
};

/// Throws InputError if the store has no such run.
[[nodiscard]] RunDetail describe_run(const std::string& id, Services& services);

/// Has the pacer that steers the run stop, as Ctrl-C would. Returns its record.
RunRecord cancel_run(const std::string& id, Services& services);

using ListRunsRequest = RunQuery;

[[nodiscard]] RunSummary summary_of(RunRecord stored, Services& services);

/// Of pacer's own runs.
[[nodiscard]] std::vector<RunSummary> list_runs(const ListRunsRequest& request, Services& services);

/// None unless it has crashed.
[[nodiscard]] std::vector<WayOut> ways_out_of(const RunRecord& record, const RunLog& log);

/// An attached run is on a cluster that is another's, so it leaves no machines, and no `resume` takes it
/// over.
[[nodiscard]] std::string attached_handover(const std::string& proof);
[[nodiscard]] bool is_attached(const RunRecord& record);

/// The target of every run whose cluster is another's.
inline const std::string attached_target = "attached";

/// A pipeline, or a cluster that its jobs use in turn. Their cost and nodes are those of the jobs' own runs.
[[nodiscard]] inline bool sums_other_runs(const RunRecord& record) {
  return record.policy == pipeline_policy || record.job.starts_with(shared_cluster_prefix) ||
         record.job == hook_cluster_job;
}

/// A stored record as it stands now: crashed if its pacer has died, and with its time so far if that lives.
[[nodiscard]] RunRecord as_it_stands(RunRecord record, Services& services);

}  // namespace pacer
