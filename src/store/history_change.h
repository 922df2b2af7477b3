#pragma once

#include <set>

#include "store/sql.h"

namespace pacer {

/// One transaction's change of the history. It makes other writers wait, and keeps each job's summary, so
/// that listing the jobs reads no runs.
class HistoryChange {
 public:
  explicit HistoryChange(Sql& sql);

  void touch(const std::string& job) { jobs_.insert(job); }
  /// The job that the run is under now, if it is stored.
  void touch_run(const std::string& identity);
  void touch_all() { is_whole_ = true; }

  /// Before the commit.
  void finish();

 private:
  Sql& sql_;
  bool is_whole_;
  std::set<std::string> jobs_;
};

/// A row for each job, by name, with the fields of JobSummary.
[[nodiscard]] std::vector<SqlRow> job_summaries(Sql& sql);

}  // namespace pacer
