#include "history/spark_ending.h"

#include <algorithm>
#include <ranges>

#include "core/text.h"

namespace pacer {
namespace {

/// An application that stops within this of its last success had nothing else to do.
constexpr double prompt_stop_s = 10;
/// Within this, that very success stopped it.
constexpr double instant_stop_s = 1;

}  // namespace

void SparkEnding::query_started(const json::Value& event) {
  const int id = json::integer(event["executionId"]);
  queries_[id] = {.order = events_++, .is_root = json::integer(event["rootExecutionId"], id) == id};
}

void SparkEnding::query_ended(const json::Value& event) {
  Query& query = queries_[json::integer(event["executionId"])];
  query.order = events_++;
  const json::Value error = event["errorMessage"];
  query.state = QueryState::Ended;
  if (json::present(error) && error.is_string())
    query.state = json::text(error).empty() ? QueryState::Succeeded : QueryState::Failed;
}

void SparkEnding::job_started(int id, int query) {
  jobs_[id] = {.query = query, .order = events_++};
  if (const auto found = queries_.find(query); found != queries_.end()) found->second.has_jobs = true;
}

SparkEnding::JobState SparkEnding::state_after(const json::Value& result) {
  if (json::text(result["Result"]) != "JobFailed") return JobState::Succeeded;
  const std::string message = json::text(result["Exception"]["Message"]);
  if (contains(message, "Adaptive query execution has replanned") ||
      contains(message, "SQL query has completed"))
    return JobState::Replanned;
  // "Job 7 cancelled REASON". A task's own error may use the word too, further on.
  constexpr size_t opening = 32;
  if (!contains(message.substr(0, opening), " cancelled")) return JobState::Failed;
  return contains(message, "was shut down") ? JobState::ShutDown : JobState::Cancelled;
}

void SparkEnding::job_ended(int id, double at_s, const json::Value& result) {
  Job& job = jobs_[id];
  job.state = state_after(result);
  if (job.state != JobState::Succeeded) return;
  last_success_order_ = std::max(last_success_order_, job.order);
  last_success_end_order_ = events_++;
  last_success_s_ = std::max(last_success_s_, at_s);
  jobs_.erase(id);
}

bool SparkEnding::was_left_behind(const Job& job, double end_s) const {
  if (job.state == JobState::Replanned) return true;
  if (job.state == JobState::Failed) return false;
  const auto query = queries_.find(job.query);
  const QueryState state = query == queries_.end() ? QueryState::Open : query->second.state;
  if (state == QueryState::Succeeded) return true;
  const bool is_outside_a_query = query == queries_.end() || state == QueryState::Ended;
  const bool was_overtaken = last_success_end_order_ > job.order && end_s - last_success_s_ < instant_stop_s;
  if (job.state == JobState::ShutDown && is_outside_a_query && was_overtaken) return true;
  const bool driver_went_on = last_success_order_ > job.order;
  if (state == QueryState::Failed || !driver_went_on) return false;
  // A job beside this one may have succeeded long before the application was killed.
  return job.state == JobState::Cancelled || state == QueryState::Ended ||
         end_s - last_success_s_ < prompt_stop_s;
}

bool SparkEnding::has_a_failed_job(double end_s) const {
  return std::ranges::any_of(jobs_ | std::views::values, [&](const Job& job) {
    return job.state != JobState::Open && !was_left_behind(job, end_s);
  });
}

bool SparkEnding::needs_an_open_job(double end_s) const {
  return std::ranges::any_of(jobs_ | std::views::values, [&](const Job& job) {
    return job.state == JobState::Open && !was_left_behind(job, end_s);
  });
}

std::string SparkEnding::broken_query() const {
  bool is_last = true;
  for (const Query& query : queries_ | std::views::values | std::views::reverse) {
    if (!query.is_root) continue;
    // An earlier one with no end has only lost that event.
    if (query.state == QueryState::Open && is_last) return "the log ends inside a SQL query";
    // What follows a failure without running a job, such as a DROP TABLE, only tidies up.
    if (query.state == QueryState::Failed && (is_last || query.has_jobs) && last_success_order_ < query.order)
      return "it ends with a SQL query that failed";
    is_last = false;
  }
  return "";
}

long SparkEnding::failed_queries() const {
  return std::ranges::count_if(queries_ | std::views::values, [](const Query& query) {
    return query.is_root && query.state == QueryState::Failed;
  });
}

}  // namespace pacer
