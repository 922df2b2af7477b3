#include "history/spark_log.h"

#include <fmt/core.h>

#include <map>
#include <set>
#include <unordered_map>

#include "core/errors.h"
#include "core/statistics.h"
#include "core/text.h"
#include "history/json_fields.h"
#include "history/settings.h"
#include "history/spark_cache.h"
#include "history/spark_call_site.h"
#include "history/spark_ending.h"
#include "history/spark_origin.h"
#include "history/spark_profiles.h"
#include "history/spark_scans.h"
#include "history/spark_sql.h"
#include "history/spark_task.h"

namespace pacer {
namespace {

constexpr size_t longest_name = 200;
constexpr size_t longest_error = 8000;

/// A job that took longer ran tasks, whatever its log shows.
constexpr double longest_empty_job_s = 5;

/// Spark writes the event's name first, so most lines can be passed over unparsed.
std::optional<std::string_view> leading_event_name(std::string_view line) {
  constexpr std::string_view opening = R"({"Event":")";
  if (!line.starts_with(opening)) return std::nullopt;
  line.remove_prefix(opening.size());
  return line.substr(0, line.find('"'));
}

/// Not the doing of the cluster or of another attempt, so it may well happen in every run.
bool is_own_failure(std::string_view reason) {
  return reason == "ExceptionFailure" || reason == "TaskResultLost";
}

bool was_drained(const std::string& reason) {
  const std::string text = lower(reason);
  return contains(text, "decommission") || contains(text, "killed by driver") || contains(text, "idle") ||
         contains(text, "explicit termination");
}

/// Spark's first line names the task; the cause follows it.
std::string gist_of(const std::string& message) {
  const std::string whole = masked(message);
  const std::string first = whole.substr(0, whole.find('\n'));
  const std::string cause = error_line_in(whole);
  return contains(first, cause) ? first : cause;
}

void mark_dropped_events(Trace& trace) {
  long declared = 0;
  long missing = 0;
  for (const Stage& stage : trace.stages) {
    if (!stage.completed_s) continue;
    declared += stage.task_count;
    missing += std::max(0, stage.task_count - count_of(first_attempts(stage)));
  }
  if (missing > 0)
    trace.damage = fmt::format("Spark dropped the events of {} of its {} tasks", missing, declared);
}

}  // namespace

class SparkLog::Builder {
 public:
  explicit Builder(Mode mode) : mode_(mode) {}

  void feed(std::string_view line) {
    ++line_number_;
    if (line.starts_with("\xef\xbb\xbf")) line.remove_prefix(3);
    line = trim(line);
    if (!line.empty() && !dispatch(line) && broken_lines_++ == 0) first_broken_line_ = line_number_;
  }

  Trace& trace() {
    mark_skipped_stages();
    return trace_;
  }

  [[nodiscard]] bool has_started() const { return started_; }

  Trace finish() {
    if (!has_origin_) {
      const std::string broken = fmt::format(", and line {} is not whole JSON", first_broken_line_);
      throw InputError({.cause = "it holds no Spark event with a time" + (broken_lines_ > 0 ? broken : "")});
    }
    confirm_last_stages();
    mark_skipped_stages();
    infer_missing_slots();
    profiles_.describe(trace_);
    scans_.describe(trace_);
    trace_.complete = started_ && ended_;
    judge_the_end();
    if (trace_.outcome != Outcome::Succeeded || !trace_.damage.empty()) trace_.error = gist_of(error_);
    mark_dropped_events(trace_);
    if (!started_) trace_.damage = "the start of the log is missing";
    if (broken_lines_ > 0) {
      trace_.warnings.push_back(fmt::format("{} not whole JSON, the first at line {}",
                                            counted(broken_lines_, "line"), first_broken_line_));
    }
    for (Stage& stage : trace_.stages) stage.running.clear();
    return std::move(trace_);
  }

 private:
  struct Job {
    int last_stage = -1;
    double start_s = 0;
  };

  using Handler = void (Builder::*)(const json::Value&);

  static Handler handler_of(std::string_view name) {
    static const std::map<std::string_view, Handler> handlers = {
        {"SparkListenerLogStart", &Builder::log_start},
        {"DBCEventLoggingListenerMetadata", &Builder::databricks_part},
        {"SparkListenerApplicationStart", &Builder::application_start},
        {"SparkListenerApplicationEnd", &Builder::application_end},
        {"SparkListenerEnvironmentUpdate", &Builder::environment},
        {"SparkListenerExecutorAdded", &Builder::executor_added},
        {"SparkListenerExecutorRemoved", &Builder::executor_removed},
        {"SparkListenerBlockManagerAdded", &Builder::block_manager_added},
        {"SparkListenerJobStart", &Builder::job_start},
        {"SparkListenerJobEnd", &Builder::job_end},
        {"SparkListenerStageSubmitted", &Builder::stage_submitted},
        {"SparkListenerStageCompleted", &Builder::stage_completed},
        {"SparkListenerStageExecutorMetrics", &Builder::stage_peaks},
        {"SparkListenerUnpersistRDD", &Builder::unpersist},
        {"SparkListenerResourceProfileAdded", &Builder::profile_added},
        {"SparkListenerSQLExecutionStart", &Builder::query_start},
        {"SparkListenerSQLExecutionEnd", &Builder::query_end},
        {"SparkListenerSQLAdaptiveExecutionUpdate", &Builder::query_replanned},
        {"SparkListenerDriverAccumUpdates", &Builder::driver_metrics},
        {"StreamingQueryListener$QueryStartedEvent", &Builder::stream_start}};
    // The events of SQL are named with their package.
    const auto found = handlers.find(name.substr(name.rfind('.') + 1));
    return found == handlers.end() ? nullptr : found->second;
  }

  /// False for a broken line.
  bool dispatch(std::string_view line) {
    const auto parse = [&] { return json::Value{parser_.parse(line.data(), line.size(), false)}; };
    std::string spelled_otherwise;
    auto name = leading_event_name(line);
    if (!name) {
      spelled_otherwise = json::text(parse()["Event"]);
      name = spelled_otherwise;
    }
    if (name->empty() || line.back() != '}') return false;

    const bool is_end = *name == "SparkListenerTaskEnd";
    if (is_end || (mode_ == Mode::Live && *name == "SparkListenerTaskStart")) {
      const auto task = task_parser_.parse(line);
      if (task) is_end ? task_end(*task) : task_start(*task);
      return task.has_value();
    }
    const Handler handler = handler_of(*name);
    if (handler == nullptr || (handler == &Builder::query_replanned && !SparkScans::may_size_a_scan(line)))
      return true;
    const json::Value event = parse();
    if (json::present(event)) (this->*handler)(event);
    // A query's plan may be nested deeper than the parser goes, and the run is none the worse.
    return json::present(event) || (event.error() == simdjson::DEPTH_ERROR && contains(*name, "SQL"));
  }

  void judge_the_end() {
    // Databricks writes no end event: its clusters outlive their jobs.
    const bool ended_on_databricks = databricks_ && !ended_ && jobs_.empty() && last_job_end_s_ > 0;
    if (!ended_ && !ended_on_databricks) return;
    if (ended_on_databricks) trace_.end_s = last_job_end_s_;
    const bool cut_off =
        ending_.needs_an_open_job(trace_.end_s) &&
        std::ranges::any_of(trace_.stages, [](const Stage& s) { return !s.skipped && !s.completed_s; });
    const bool failed = trace_.exit_code != 0 || cut_off || ending_.has_a_failed_job(trace_.end_s);
    trace_.outcome = failed ? Outcome::Failed : Outcome::Succeeded;
    if (const std::string broken = ending_.broken_query(); !broken.empty())
      trace_.damage = broken;
    else if (const long queries = ending_.failed_queries(); queries > 0 && !failed)
      trace_.warnings.push_back(fmt::format("{} of its SQL queries failed, and it went on", queries));
  }

  /// Seconds since the start. Until the start is seen, the first time in the log stands in for it.
  double at(double unix_ms) {
    if (unix_ms <= 0) return trace_.end_s;  // Old versions leave some times out.
    if (!has_origin_) origin_ms_ = unix_ms;
    has_origin_ = true;
    trace_.started_at = origin_ms_ / 1e3;
    const double time_s = (unix_ms - origin_ms_) / 1e3;
    if (!ended_) trace_.end_s = std::max(trace_.end_s, time_s);
    return time_s;
  }

  void log_start(const json::Value& event) { trace_.engine_version = json::text(event["Spark Version"]); }

  void databricks_part(const json::Value& event) {
    log_start(event);
    databricks_ = true;
    if (json::integer(event["Rollover Number"]) != next_rollover_++)
      trace_.damage = "a part of the log is missing";
  }

  void application_start(const json::Value& event) {
    if (started_) return;
    started_ = true;
    trace_.name = json::text(event["App Name"]).substr(0, longest_name);
    if (json::present(event["App ID"])) trace_.app_id = json::text(event["App ID"]);
    trace_.attempt = json::text(event["App Attempt ID"]);
    const double shift_s = -at(json::number(event["Timestamp"]));
    origin_ms_ = json::number(event["Timestamp"], origin_ms_);
    trace_.started_at = origin_ms_ / 1e3;
    trace_.end_s += shift_s;
    for (Executor& executor : trace_.executors) executor.added_s += shift_s;
  }

  void application_end(const json::Value& event) {
    trace_.end_s = std::max(0.0, at(json::number(event["Timestamp"])));
    ended_ = true;
    if (trace_.exit_code == 0) trace_.exit_code = json::integer(event["ExitCode"]);
  }

  void environment(const json::Value& event) {
    for (const auto& [key, value] : json::members(event["Spark Properties"])) {
      keep_if_allowed(trace_, key, json::text(value));
      if (key == "spark.app.id" && trace_.app_id.empty()) trace_.app_id = json::text(value);
      if (key == "spark.app.name" && !started_) trace_.name = json::text(value).substr(0, longest_name);
    }
    trace_.origin = origin_in(event);
    databricks_ = databricks_ || trace_.origin.platform == Platform::Databricks;
    profiles_.set_usual(shape_set_in(trace_));
  }

  void profile_added(const json::Value& event) { profiles_.added(event); }
  void query_replanned(const json::Value& event) { scans_.plan(event); }
  void driver_metrics(const json::Value& event) { scans_.metrics(event); }
  void stream_start(const json::Value& /*event*/) { trace_.is_stream = true; }

  void query_start(const json::Value& event) {
    ending_.query_started(event);
    scans_.plan(event);
    call_sites_[json::integer(event["executionId"])] =
        call_site_in(json::text(event["description"]), json::text(event["details"]));
  }

  void query_end(const json::Value& event) {
    ending_.query_ended(event);
    call_sites_.erase(json::integer(event["executionId"]));
    note_error(json::text(event["errorMessage"]));
  }

  /// Masking is slow, and a job may fail thousands of times, so it is done at the end.
  void note_error(const std::string& message) {
    if (!message.empty() && !contains(message.substr(0, longest_name), "cancelled"))
      error_ = message.substr(0, longest_error);
  }

  void stage_peaks(const json::Value& event) {
    const auto stage = stages_.find(json::integer(event["Stage ID"]));
    const bool is_a_drivers =
        json::text(event["Executor ID"]) == "driver" && trace_.origin.platform != Platform::Local;
    if (stage == stages_.end() || is_a_drivers) return;
    trace_.stages[stage->second].peaks.raise_to(
        {.heap_mb = json::number(event["Executor Metrics"]["JVMHeapMemory"]) / bytes_per_mb});
  }

  int executor_index(std::string_view id, std::string_view host, double seen_s) {
    id = id.substr(0, longest_name);
    host = host.substr(0, longest_name);
    const auto [found, fresh] = executors_.try_emplace(std::string{id}, count_of(trace_.executors));
    if (fresh)
      trace_.executors.push_back({.id = std::string{id}, .host = std::string{host}, .added_s = seen_s});
    return found->second;
  }

  void executor_added(const json::Value& event) {
    const json::Value info = event["Executor Info"];
    const double time_s = at(json::number(event["Timestamp"]));
    const int index = executor_index(json::text(event["Executor ID"]), json::text(info["Host"]), time_s);
    Executor& executor = trace_.executors[index];
    executor.cores = std::max(0, json::integer(info["Total Cores"]));
    executor.slots =
        profiles_.executor_added(index, json::integer(info["Resource Profile Id"]), executor.cores);
    executor.added_s = time_s;
  }

  void executor_removed(const json::Value& event) {
    const auto found = executors_.find(json::text(event["Executor ID"]).substr(0, longest_name));
    if (found == executors_.end()) return;
    Executor& executor = trace_.executors[found->second];
    if (executor.removed_s) return;  // A drained executor is reported again when its worker stops.
    executor.removed_s = at(json::number(event["Timestamp"]));
    const std::string reason = json::text(event["Removed Reason"]);
    executor.lost = !was_drained(reason);
    executor.memory_fault = std::max(executor.memory_fault, memory_fault_in(reason));
  }

  void block_manager_added(const json::Value& event) {
    const json::Value id = event["Block Manager ID"];
    const double time_s = at(json::number(event["Timestamp"]));
    const int index = executor_index(json::text(id["Executor ID"]), json::text(id["Host"]), time_s);
    trace_.executors[index].storage_mb = json::number(event["Maximum Memory"]) / bytes_per_mb;
  }

  int stage_index(int id) {
    const auto [found, fresh] = stages_.try_emplace(id, count_of(trace_.stages));
    if (fresh) trace_.stages.push_back({.id = id});
    return found->second;
  }

  int declare(const json::Value& info) {
    const int index = stage_index(json::integer(info["Stage ID"]));
    Stage& stage = trace_.stages[index];
    if (stage.attempts > 0) return index;  // A later attempt lists only the tasks that it repeats.
    stage.name = json::text(info["Stage Name"]).substr(0, longest_name);
    stage.task_count = std::max(0, json::integer(info["Number of Tasks"]));
    profiles_.stage_declared(index, json::integer(info["Resource Profile Id"]));
    stage.parents.clear();
    std::set<int> declared;
    for (const json::Value& id : json::items(info["Parent IDs"])) {
      const auto parent = stages_.find(json::integer(id));
      if (parent != stages_.end() && parent->second < index && declared.insert(parent->second).second)
        stage.parents.push_back(parent->second);
    }
    return index;
  }

  void job_start(const json::Value& event) {
    const double start_s = at(json::number(event["Submission Time"]));
    const int query = query_of(event);
    std::map<int, json::Value> by_id;  // Parents have lower ids, and must be declared first.
    for (const json::Value& info : json::items(event["Stage Infos"]))
      by_id.emplace(json::integer(info["Stage ID"]), info);
    int last = -1;
    for (const auto& [id, info] : by_id) {
      last = declare(info);
      Stage& stage = trace_.stages[last];
      if (stage.attempts > 0) continue;
      stage.sql = sql_place_of(query, info);
      stage.runs_python = runs_python(info);
    }
    jobs_[json::integer(event["Job ID"])] = {last, start_s};
    ending_.job_started(json::integer(event["Job ID"]), query);
    for (const char* batch : {"sql.streaming.queryId", "spark.streaming.internal.batchTime"})
      trace_.is_stream = trace_.is_stream || json::present(event["Properties"][batch]);
  }

  void job_end(const json::Value& event) {
    const int id = json::integer(event["Job ID"]);
    const double end_s = at(json::number(event["Completion Time"]));
    last_job_end_s_ = std::max(last_job_end_s_, end_s);
    ending_.job_ended(id, end_s, event["Job Result"]);
    note_error(json::text(event["Job Result"]["Exception"]["Message"]));
    const auto job = jobs_.extract(id);
    if (job && job.mapped().last_stage >= 0 && json::text(event["Job Result"]["Result"]) == "JobSucceeded")
      unconfirmed_.emplace_back(job.mapped(), end_s);
  }

  /// A job that succeeded has ended its last stage, so where no event says so, events were lost.
  void confirm_last_stages() {
    for (const auto& [job, end_s] : unconfirmed_) {
      Stage& stage = trace_.stages[job.last_stage];
      if (!stage.completed_s && (stage.submitted_s || end_s - job.start_s > longest_empty_job_s)) {
        stage.submitted_s = stage.submitted_s.value_or(job.start_s);
        stage.completed_s = end_s;
      }
    }
  }

  void stage_submitted(const json::Value& event) {
    const json::Value info = event["Stage Info"];
    const int index = declare(info);
    Stage& stage = trace_.stages[index];
    if (stage.attempts++ > 0) return;
    stage.submitted_s = at(json::number(info["Submission Time"]));
    stage.call_site = call_site_in(stage.name, json::text(info["Details"]));
    if (stage.call_site.empty() && call_sites_.contains(stage.sql.query))
      stage.call_site = call_sites_[stage.sql.query];
    std::vector<PersistedRdd> persisted;
    for (const json::Value& rdd : json::items(info["RDD Info"])) {
      const int id = json::integer(rdd["RDD ID"], -1);
      // The oldest is the one that reads.
      if (stage.parents.empty() && (stage.source_rdd < 0 || id < stage.source_rdd)) stage.source_rdd = id;
      const bool in_memory = json::flag(rdd["Storage Level"]["Use Memory"]);
      if (in_memory || json::flag(rdd["Storage Level"]["Use Disk"]))
        persisted.push_back({id, json::integer(rdd["Number of Partitions"]), in_memory});
    }
    cache_.stage_submitted(index, stage, persisted);
  }

  void stage_completed(const json::Value& event) {
    const json::Value info = event["Stage Info"];
    const int index = declare(info);
    Stage& stage = trace_.stages[index];
    if (stage.completed_s) return;
    if (stage.attempts == 0 && stage.task_count == 0) return;  // Nothing was left to run.
    // Old versions give the submission time only here.
    if (stage.attempts <= 1 && json::present(info["Submission Time"]))
      stage.submitted_s = at(json::number(info["Submission Time"]));
    if (!stage.submitted_s) stage.submitted_s = trace_.end_s;
    if (json::present(info["Failure Reason"])) return;
    stage.completed_s = at(json::number(info["Completion Time"]));
    stage.running.clear();
    cache_.stage_completed(index, stage);
  }

  void unpersist(const json::Value& event) { cache_.unpersisted(json::integer(event["RDD ID"])); }

  void task_start(const SparkTaskEvent& event) {
    const double start_s = at(event.launch_ms);
    const int executor = executor_index(event.executor, event.host, start_s);
    std::vector<RunningTask>& running = trace_.stages[stage_index(event.stage)].running;
    if (std::ranges::count(running, event.id, &RunningTask::id) == 0)
      running.push_back({event.id, executor, start_s});
  }

  void task_end(const SparkTaskEvent& event) {
    const double start_s = at(event.launch_ms);
    const double end_s = std::max(start_s, at(event.finish_ms));
    const int executor = executor_index(event.executor, event.host, start_s);
    Stage& stage = trace_.stages[stage_index(event.stage)];
    std::erase_if(stage.running, [&](const RunningTask& task) { return task.id == event.id; });
    if (!stage.submitted_s) stage.submitted_s = start_s;
    const int index_as_partition = event.stage_attempt == 0 ? event.index : -1;
    const int partition = event.partition >= 0 ? event.partition : index_as_partition;
    stage.peaks.raise_to(event.peaks);
    if (event.reason != "Success") {
      ++trace_.tasks_failed;
      MemoryFault& fault = trace_.executors[executor].memory_fault;
      fault = std::max(fault, event.memory_fault);
      if (event.reason != "TaskKilled" && event.reason != "TaskCommitDenied")
        trace_.failed_tasks_s += end_s - start_s;
      if (is_own_failure(event.reason) && partition >= 0)
        wasted_s_[{event.stage, partition}] += end_s - start_s;
      return;
    }
    ++trace_.tasks_succeeded;
    const StageTotals& m = event.metrics;
    const auto wasted = wasted_s_.extract({event.stage, partition});
    stage.tasks.push_back({.partition = partition,
                           .executor = executor,
                           .start_s = static_cast<float>(start_s),
                           .duration_s = static_cast<float>(end_s - start_s),
                           .setup_s = static_cast<float>(event.setup_s),
                           .shuffle_s = static_cast<float>(event.fetch_wait_s),
                           .read_mb = static_cast<float>(m.input_mb + m.shuffle_read_mb),
                           .wasted_s = static_cast<float>(wasted ? wasted.mapped() : 0)});
    stage.totals += m;
    for (const CachedBlock& block : event.cached) cache_.block_stored(block);
  }

  /// A stage that has not begun is still to come only if an open job's last stage waits for it.
  void mark_skipped_stages() {
    std::vector<bool> needed(trace_.stages.size());
    for (const auto& [id, job] : jobs_) {
      if (job.last_stage >= 0) needed[job.last_stage] = true;
    }
    for (int index = count_of(trace_.stages) - 1; index >= 0; --index) {
      Stage& stage = trace_.stages[index];
      // A stage whose job was cancelled or failed is as good as skipped to those who ask what is left.
      const bool abandoned = mode_ == Mode::Live && !stage.completed_s;
      stage.skipped = (!stage.submitted_s || abandoned) && !needed[index];
      if (stage.submitted_s || stage.skipped) continue;
      for (const int parent : stage.parents) needed[parent] = true;
    }
  }

  /// Before Spark 1.3 no event says how many cores an executor has.
  void infer_missing_slots() {
    if (std::ranges::none_of(trace_.executors, [](const Executor& e) { return e.slots > 0; }) ||
        std::ranges::any_of(trace_.executors,
                            [](const Executor& e) { return e.slots == 0 && e.id != "driver"; })) {
      const std::vector<int> peak = peak_concurrency(trace_);
      for (size_t i = 0; i < peak.size(); ++i) {
        if (trace_.executors[i].slots == 0) trace_.executors[i].slots = peak[i];
      }
    }
  }

  Mode mode_;
  Trace trace_;
  simdjson::dom::parser parser_;
  SparkTaskParser task_parser_;
  SparkCache cache_;
  SparkEnding ending_;
  SparkProfiles profiles_;
  SparkScans scans_;
  std::unordered_map<int, int> stages_;
  std::unordered_map<std::string, int> executors_;
  std::map<int, Job> jobs_;                          ///< The open ones.
  std::vector<std::pair<Job, double>> unconfirmed_;  ///< Those that succeeded, and when.
  std::map<std::pair<int, int>, double> wasted_s_;   ///< By stage and partition, until it succeeds.
  std::map<int, std::string> call_sites_;            ///< Of the open queries.
  std::string error_;
  double origin_ms_ = 0;
  double last_job_end_s_ = 0;
  long line_number_ = 0;
  long broken_lines_ = 0;
  long first_broken_line_ = 0;
  int next_rollover_ = 0;
  bool has_origin_ = false;
  bool started_ = false;
  bool ended_ = false;
  bool databricks_ = false;
};

SparkLog::SparkLog(Mode mode) : builder_(std::make_unique<Builder>(mode)) {}
SparkLog::~SparkLog() = default;

void SparkLog::read(Stream& lines) {
  while (const auto line = lines.line()) builder_->feed(*line);
}

Trace& SparkLog::trace() { return builder_->trace(); }
bool SparkLog::has_started() const { return builder_->has_started(); }
Trace SparkLog::finish() { return builder_->finish(); }

}  // namespace pacer
