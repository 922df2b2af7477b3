#pragma once

#include <map>
#include <optional>
#include <string>

#include "history/json_fields.h"

namespace pacer {

/// Follows an application's jobs and SQL queries, to tell whether it did all that it set out to.
class SparkEnding {
 public:
  void query_started(const json::Value& event);
  void query_ended(const json::Value& event);
  /// `query` is -1 outside SQL.
  void job_started(int id, int query);
  void job_ended(int id, double at_s, const json::Value& result);

  /// Whether a job failed, or was cancelled while the application still needed it.
  [[nodiscard]] bool has_a_failed_job(double end_s) const;
  /// Whether the application still needed a job that has no end.
  [[nodiscard]] bool needs_an_open_job(double end_s) const;

  /// Why its queries show that it is no whole run; empty if they do not.
  [[nodiscard]] std::string broken_query() const;
  [[nodiscard]] long failed_queries() const;

 private:
  enum class JobState { Open, Succeeded, Replanned, Cancelled, ShutDown, Failed };
  /// Before Spark 3.4 a query's end does not say how it went.
  enum class QueryState { Open, Ended, Succeeded, Failed };

  struct Job {
    int query = -1;
    long order = 0;
    JobState state = JobState::Open;
  };

  struct Query {
    long order = 0;  ///< Of its last event.
    bool is_root = true;
    bool has_jobs = false;
    QueryState state = QueryState::Open;
  };

  [[nodiscard]] static JobState state_after(const json::Value& result);
  [[nodiscard]] bool was_left_behind(const Job& job, double end_s) const;

  std::map<int, Job> jobs_;  ///< Those that have not succeeded.
  std::map<int, Query> queries_;
  long events_ = 0;
  long last_success_order_ = -1;  ///< Of the latest start of a job that succeeded.
  long last_success_end_order_ = -1;
  double last_success_s_ = 0;
};

}  // namespace pacer
