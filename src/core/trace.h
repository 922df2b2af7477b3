#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/failure_text.h"
#include "core/platform.h"
#include "core/units.h"

namespace pacer {

enum class EngineKind { Spark, MapReduce };
enum class StageKind { Spark, Map, Reduce };
enum class Outcome { Unfinished, Succeeded, Failed };

/// One successful task attempt.
struct Task {
  int partition = -1;  ///< -1 where the log does not say.
  int executor = 0;    ///< An index into Trace::executors.
  float start_s = 0;
  float duration_s = 0;
  float setup_s = 0;    ///< Deserialising the task and fetching broadcasts.
  float shuffle_s = 0;  ///< Waiting for shuffle blocks; a reduce's whole copy phase.
  float sort_s = 0;     ///< A reduce's merge phase.
  float read_mb = 0;    ///< Input and shuffle.
  float wasted_s = 0;   ///< In the attempts that failed before it.

  [[nodiscard]] double end_s() const { return double{start_s} + duration_s; }
};

struct RunningTask {
  long id = 0;
  int executor = 0;
  double start_s = 0;
};

/// Sums over a stage's successful tasks.
struct StageTotals {
  double input_mb = 0;
  double output_mb = 0;
  double shuffle_read_mb = 0;
  double shuffle_write_mb = 0;
  double spill_mb = 0;
  double cpu_s = 0;  ///< Zero in logs that do not record it.
  double gc_s = 0;
  double shuffle_write_s = 0;
  double input_records = 0;

  StageTotals& operator+=(const StageTotals& other);
};

/// The most that was seen in one executor or one task. Zero where the log does not say.
struct MemoryPeaks {
  double heap_mb = 0;   ///< Garbage included. Spark reads it only now and then.
  double task_mb = 0;   ///< What one task held for its sorts, joins and aggregations.
  double spill_mb = 0;  ///< What one task spilled, at its size in memory.

  void raise_to(const MemoryPeaks& other);
};

/// What tells the stages of Spark SQL apart, since most of them share a name. It is known before they start.
struct SqlPlace {
  int query = -1;          ///< The same for all stages of one query in one trace; -1 outside SQL.
  int shuffles_read = 0;   ///< None for a scan, two for a join of shuffled sides.
  uint32_t operators = 0;  ///< A bit for each kind, which some share; none where the log does not say.
  uint32_t pieces = 0;     ///< Spark fuses most operators into pieces, and numbers a query's: a bit for each.

  bool operator==(const SqlPlace&) const = default;
};

/// All attempts of a stage together.
struct Stage {
  int id = 0;
  std::string name;
  StageKind kind = StageKind::Spark;
  std::vector<int> parents;  ///< Indexes into Trace::stages, all lower than this stage's.
  int task_count = 0;        ///< As the engine declared it.
  int attempts = 0;
  bool skipped = false;  ///< Declared, but its output was already there.
  std::optional<double> submitted_s;
  std::optional<double> completed_s;  ///< Its first successful end.
  std::vector<Task> tasks;            ///< In order of ending.
  std::vector<RunningTask> running;   ///< Live traces only.
  int unlogged_tasks = 0;             ///< Live traces only: done, but not yet in `tasks`.
  StageTotals totals;
  int cache_source = -1;  ///< The stage that built cached data which this one reads again.
  double cached_mb = 0;   ///< All that the job wanted to keep in memory while this stage ran.
  SqlPlace sql;
  int source_rdd = -1;       ///< The same for stages that scan the very same data; -1 if not known.
  int slots_per_task = 1;    ///< More where its resource profile leaves it only a part of the cluster.
  bool runs_python = false;  ///< Its tasks' CPU time leaves out that of the Python workers.
  uint32_t query_mark = 0;   ///< A hash of its SQL query's text and scans.
  MemoryPeaks peaks;
  std::string call_site;  ///< The user's own code, as in `job.py:12`; empty if the log does not show it.
};

struct Executor {
  std::string id;
  std::string host;
  int slots = 0;         ///< Tasks at once.
  int reduce_slots = 0;  ///< Hadoop 1 keeps these apart; zero elsewhere.
  double storage_mb = 0;
  double added_s = 0;
  std::optional<double> removed_s;
  bool lost = false;  ///< Removed without a drain, so its shuffle output went too.
  int cores = 0;      ///< Zero where the log does not say.
  MemoryFault memory_fault = MemoryFault::None;
};

/// Where an application ran and what it was, as far as its log tells.
struct Origin {
  Platform platform = Platform::Unknown;
  std::string architecture;
  std::string region;
  std::string master_type;
  bool is_spot = false;
  std::string job_id;                 ///< The platform's or scheduler's own, the same for every run of a job.
  std::string job_title;              ///< What people call that, or else the script or class that ran.
  std::vector<uint32_t> query_marks;  ///< Hashes of its SQL queries and of what they scanned; sorted.
  bool uses_gpus = false;             ///< By a plugin, whether or not it asks Spark for any.
  bool is_from_operator = false;      ///< A SparkApplication on Kubernetes.
};

/// One Spark application attempt or MapReduce job. Times count from its start.
/// A running job is a Trace whose outcome is Unfinished.
struct Trace {
  EngineKind engine = EngineKind::Spark;
  std::string engine_version;
  std::string app_id;
  std::string attempt;
  std::string name;
  std::string instance_type;  ///< Where the platform records it.
  UnixTime started_at = 0;
  double end_s = 0;       ///< The end, or the last thing seen.
  bool complete = false;  ///< The log has both the start and the end.
  Outcome outcome = Outcome::Unfinished;
  std::string damage;  ///< Set if part of the log is missing, so that the job looks smaller than it was.
  std::vector<std::string> warnings;
  long tasks_succeeded = 0;
  long tasks_failed = 0;
  std::vector<Stage> stages;
  std::vector<Executor> executors;
  std::map<std::string, std::string> settings;  ///< Allow-listed keys only.
  Origin origin;
  double files_mb = 0;  ///< The files that its SQL scans opened, each once; zero unless they are its input.
  bool is_stream = false;
  std::vector<ExecutorShape> other_shapes;  ///< Of its resource profiles beside the default one.
  double failed_tasks_s = 0;                ///< In attempts that failed; not in those that were killed.
  std::string error;                        ///< Of its last failed job or query: one line, secrets masked.
  int exit_code = 0;                        ///< Only Spark 4 logs it.

  [[nodiscard]] std::optional<double> number_setting(const std::string& key) const;
  [[nodiscard]] bool is_set(const std::string& key, bool otherwise = false) const;
};

/// The cluster as the events show it, at its largest.
struct Shape {
  int executors = 0;
  int slots = 0;
  int slots_per_executor = 1;
  int executors_per_node = 1;
  int reduce_slots_per_executor = 0;
  double storage_mb_per_slot = 0;
  int cores_per_executor = 0;  ///< Zero where the log does not say.
  bool resized = false;        ///< Much of the work ran on a smaller cluster than that.

  [[nodiscard]] int nodes() const { return (executors + executors_per_node - 1) / executors_per_node; }
};

[[nodiscard]] Shape shape_of(const Trace& trace);

/// As its settings have it. A size that cannot be read counts as not set.
[[nodiscard]] ExecutorShape shape_set_in(const Trace& trace);

/// The same, with the cores that its executors had.
[[nodiscard]] ExecutorShape executor_shape_of(const Trace& trace);

/// The most tasks that each executor ran at once, of one kind of stage or of all.
[[nodiscard]] std::vector<int> peak_concurrency(const Trace& trace, std::optional<StageKind> kind = {});

/// The first successful attempt of each partition, in order of launch: no speculation or recomputing.
[[nodiscard]] std::vector<Task> first_attempts(const Stage& stage);

/// To follow its number: its line of code or its operation, in brackets after a space. May be empty.
[[nodiscard]] std::string place_of(const Stage& stage);

/// The bytes that its tasks counted, once: not what they read from a cache, in a rerun or in a second scan.
[[nodiscard]] double input_mb_of(const Trace& trace);

/// Jobs that one command ran one after another, as one job. Executors of the same name are one.
[[nodiscard]] Trace chained(const std::vector<Trace>& jobs);

[[nodiscard]] const char* name_of(EngineKind engine);

}  // namespace pacer
