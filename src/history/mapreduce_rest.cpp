#include "history/mapreduce_rest.h"

#include <fmt/core.h>

#include <algorithm>
#include <climits>

#include "core/errors.h"
#include "core/run.h"
#include "core/statistics.h"
#include "core/text.h"
#include "history/json_fields.h"
#include "io/http.h"
#include "io/patience.h"

namespace pacer {
namespace {

const std::string history_api = "/ws/v1/history/mapreduce/jobs";

/// The reply is valid for as long as `parser` is.
json::Value get_part(simdjson::dom::parser& parser, const std::string& url, bool direct, const char* part) {
  const json::Value found = parser.parse(
      fetch_hadoop({.url = url, .patience = Seconds{direct ? 10.0 : 120.0}, .direct = direct}).body)[part];
  if (!json::present(found))
    throw TransientError({.where = url_for_display(url), .cause = "the reply is not MapReduce's"});
  return found;
}

/// Hadoop writes a list of one as that one.
std::vector<json::Value> listed(const json::Value& value) {
  return value.is_object() ? std::vector{value} : json::items(value);
}

Outcome outcome_named(const std::string& state) {
  if (state == "SUCCEEDED") return Outcome::Succeeded;
  if (state == "FAILED" || state == "ERROR") return Outcome::Failed;
  return Outcome::Unfinished;
}

}  // namespace

void RestJob::read_attempts(const std::string& url, bool direct, const std::string& task, StageKind kind) {
  simdjson::dom::parser parser;
  for (const json::Value& item :
       listed(get_part(parser, fmt::format("{}/tasks/{}/attempts", url, url_escaped(task)), direct,
                       "taskAttempts")["taskAttempt"])) {
    const std::string node = json::text(item["nodeHttpAddress"]);
    const std::string state = json::text(item["state"]);
    job_.attempts[json::text(item["id"])] = {
        .kind = kind,
        .host = node.substr(0, node.rfind(':')),
        .start_ms = state == "KILLED" ? 0 : json::number(item["startTime"]),
        .shuffled_ms = json::number(item["shuffleFinishTime"]),
        .sorted_ms = json::number(item["mergeFinishTime"]),
        .finish_ms = json::number(item["finishTime"]),
        .outcome = outcome_named(state)};
    if (state == "RUNNING") states_[task] = state;
  }
}

void RestJob::refresh(const std::string& url, bool direct, int most_requests) {
  simdjson::dom::parser parser;
  const json::Value job = get_part(parser, url, direct, "job");
  job_.trace.app_id = json::text(job["id"]);
  job_.trace.name = json::text(job["name"]);
  job_.trace.outcome =
      json::text(job["state"]) == "KILLED" ? Outcome::Failed : outcome_named(json::text(job["state"]));
  job_.submit_ms = json::number(job["submitTime"], json::number(job["startTime"]));
  job_.finish_ms = json::number(job["finishTime"]);
  job_.maps = json::integer(job["mapsTotal"]);
  job_.reduces = json::integer(job["reducesTotal"]);
  std::array<int, 2> unread{};
  for (const json::Value& task : listed(get_part(parser, url + "/tasks", direct, "tasks")["task"])) {
    const std::string id = json::text(task["id"]);
    const std::string state = json::text(task["state"]);
    const bool is_map = json::text(task["type"]) == "MAP";
    // A task that waits has a start time too, so only its state tells.
    if (state == states_[id] || (states_[id].empty() && (state == "NEW" || state == "SCHEDULED"))) continue;
    if (most_requests <= 0) {
      if (state == "SUCCEEDED") ++unread[is_map ? 0 : 1];
      continue;
    }
    --most_requests;
    read_attempts(url, direct, id, is_map ? StageKind::Map : StageKind::Reduce);
    if (state != "RUNNING") states_[id] = state;
  }
  unread_ = unread;
}

Trace RestJob::trace() const {
  Trace trace = trace_of(job_);
  for (const auto& [id, attempt] : job_.attempts) {
    const size_t stage = attempt.kind == StageKind::Map ? 0 : 1;
    if (attempt.outcome != Outcome::Unfinished || attempt.start_ms <= 0 || attempt.finish_ms > 0 ||
        trace.complete || stage >= trace.stages.size())
      continue;
    const auto executor = static_cast<int>(std::ranges::find(trace.executors, attempt.host, &Executor::host) -
                                           trace.executors.begin());
    if (executor == count_of(trace.executors))
      trace.executors.push_back({.id = attempt.host, .host = attempt.host, .slots = 1});
    const double start_s = (attempt.start_ms - job_.submit_ms) / 1e3;
    trace.stages[stage].running.push_back({count_of(trace.stages[stage].running), executor, start_s});
    trace.stages[stage].submitted_s = std::min(start_s, trace.stages[stage].submitted_s.value_or(start_s));
  }
  for (size_t stage = 0; stage < trace.stages.size(); ++stage)
    trace.stages[stage].unlogged_tasks = unread_[stage];
  return trace;
}

Trace read_finished_job(const std::string& server, const std::string& job, bool direct) {
  const std::string url = server + history_api + "/" + url_escaped(job);
  RestJob reader;
  reader.refresh(url, direct, INT_MAX);
  Trace trace = reader.trace();
  simdjson::dom::parser parser;
  std::array<Attempt, 2> totals = {Attempt{.kind = StageKind::Map}, Attempt{.kind = StageKind::Reduce}};
  for (const json::Value& group :
       listed(get_part(parser, url + "/counters", direct, "jobCounters")["counterGroup"])) {
    for (const json::Value& counter : listed(group["counter"])) {
      totals[0].count(json::text(counter["name"]), json::number(counter["mapCounterValue"]));
      totals[1].count(json::text(counter["name"]), json::number(counter["reduceCounterValue"]));
    }
  }
  for (size_t index = 0; index < trace.stages.size(); ++index) {
    Stage& stage = trace.stages[index];
    stage.totals = totals[index].totals;
    for (Task& task : stage.tasks)
      task.read_mb =
          static_cast<float>((stage.totals.input_mb + stage.totals.shuffle_read_mb) / count_of(stage.tasks));
  }
  return trace;
}

bool discover_job_history(const std::string& url, Discovery& found) {
  const size_t path_at = url.find('/', url.find("://") + 3);
  const size_t own_path_at = std::min(url.find("/jobhistory", path_at), url.find("/ws/v1", path_at));
  const std::string server = without_end_slashes(url.substr(0, own_path_at));
  std::vector<std::pair<std::string, double>> jobs;  // With the time of submission, if it is listed.
  if (const size_t at = url.find("/job_", path_at); at != std::string::npos)
    jobs.emplace_back(url.substr(at + 1, url.find_first_of("/?#", at + 1) - at - 1), 0);
  try {
    simdjson::dom::parser parser;
    for (const json::Value& job : jobs.empty()
                                      ? listed(get_part(parser, server + history_api, false, "jobs")["job"])
                                      : std::vector<json::Value>{})
      jobs.emplace_back(json::text(job["id"]), json::number(job["submitTime"]));
  } catch (const ServiceError& error) {
    if (own_path_at == std::string::npos && !contains(error.what(), "Kerberos")) return false;
    found.skipped.push_back({url_for_display(url), error.problem().cause, error.problem().remedy});
    return true;
  }
  if (jobs.empty()) found.skipped.push_back({url_for_display(url), "the server lists no finished job"});
  for (const auto& [job, submit_ms] : jobs) {
    const std::string name = url_for_display(fmt::format("{}/jobhistory/job/{}", server, url_escaped(job)));
    const auto read = [server, name, job = job](Discovery& into) {
      Trace trace = persistently([&] { return read_finished_job(server, job, false); }, 3);
      into.sources.push_back({.name = name, .trace = std::make_shared<const Trace>(std::move(trace))});
    };
    found.listed.push_back({name, {identity_of(job, "", submit_ms / 1e3)}, read});
  }
  return true;
}

}  // namespace pacer
