#include "core/trace.h"

#include <algorithm>
#include <set>
#include <unordered_set>

#include "core/statistics.h"
#include "core/text.h"

namespace pacer {
namespace {

/// Spark launches a slot's next task a little before it stamps the end of the last one.
constexpr double overlap_share = 0.1;
constexpr double resized_below = 0.85;

std::vector<const Executor*> executors_at_peak(const Trace& trace) {
  std::vector<std::pair<double, int>> changes;
  for (const Executor& executor : trace.executors) {
    changes.emplace_back(executor.added_s, executor.slots);
    if (executor.removed_s) changes.emplace_back(*executor.removed_s, -executor.slots);
  }
  std::ranges::sort(changes);
  long slots = 0;
  long peak = 0;
  double peak_s = 0;
  for (const auto& [at_s, change] : changes) {
    slots += change;
    if (slots > peak) std::tie(peak, peak_s) = std::pair{slots, at_s};
  }
  std::vector<const Executor*> present;
  for (const Executor& executor : trace.executors) {
    const bool gone = executor.removed_s && *executor.removed_s <= peak_s;
    if (executor.slots > 0 && executor.added_s <= peak_s && !gone) present.push_back(&executor);
  }
  return present;
}

/// The cluster's slots, averaged over the time in which stages ran.
double mean_slots_while_working(const Trace& trace) {
  double first_s = trace.end_s;
  double last_s = 0;
  for (const Stage& stage : trace.stages) {
    for (const Task& task : stage.tasks) {
      first_s = std::min<double>(first_s, task.start_s);
      last_s = std::max(last_s, task.end_s());
    }
  }
  if (last_s <= first_s) return INFINITY;
  double slot_seconds = 0;
  for (const Executor& executor : trace.executors) {
    const double from_s = std::max(first_s, executor.added_s);
    const double to_s = std::min(last_s, executor.removed_s.value_or(last_s));
    slot_seconds += executor.slots * std::max(0.0, to_s - from_s);
  }
  return slot_seconds / (last_s - first_s);
}

double input_mb_without_reruns(const Stage& stage) {
  if (count_of(stage.tasks) <= stage.task_count) return stage.totals.input_mb;
  const auto read_mb = [](const std::vector<Task>& tasks) {
    double total = 0;
    for (const Task& task : tasks) total += task.read_mb;
    return total;
  };
  const double all_mb = read_mb(stage.tasks);
  return all_mb > 0 ? stage.totals.input_mb * read_mb(first_attempts(stage)) / all_mb : stage.totals.input_mb;
}

}  // namespace

StageTotals& StageTotals::operator+=(const StageTotals& other) {
  input_mb += other.input_mb;
  output_mb += other.output_mb;
  shuffle_read_mb += other.shuffle_read_mb;
  shuffle_write_mb += other.shuffle_write_mb;
  spill_mb += other.spill_mb;
  cpu_s += other.cpu_s;
  gc_s += other.gc_s;
  shuffle_write_s += other.shuffle_write_s;
  input_records += other.input_records;
  return *this;
}

void MemoryPeaks::raise_to(const MemoryPeaks& other) {
  heap_mb = std::max(heap_mb, other.heap_mb);
  task_mb = std::max(task_mb, other.task_mb);
  spill_mb = std::max(spill_mb, other.spill_mb);
}

bool Trace::is_set(const std::string& key, bool otherwise) const {
  const auto found = settings.find(key);
  return found == settings.end() ? otherwise : lower(trim(found->second)) == "true";
}

std::optional<double> Trace::number_setting(const std::string& key) const {
  const auto found = settings.find(key);
  return found == settings.end() ? std::nullopt : parse_number(found->second);
}

Shape shape_of(const Trace& trace) {
  const auto present = executors_at_peak(trace);
  if (present.empty()) return {};
  Shape shape{.executors = count_of(present)};
  std::set<std::string_view> hosts;
  std::vector<int> slots;
  double storage_mb = 0;
  double cores = 0;
  for (const Executor* executor : present) {
    cores += executor->cores;
    hosts.insert(executor->host);
    slots.push_back(executor->slots);
    storage_mb += executor->storage_mb;
    shape.reduce_slots_per_executor = std::max(shape.reduce_slots_per_executor, executor->reduce_slots);
  }
  shape.slots = static_cast<int>(std::min(sum(slots), 1e6));
  shape.slots_per_executor = static_cast<int>(std::lround(mean(slots)));
  shape.cores_per_executor = static_cast<int>(std::lround(cores / shape.executors));
  shape.executors_per_node = static_cast<int>(std::lround(1.0 * shape.executors / count_of(hosts)));
  shape.storage_mb_per_slot = storage_mb / shape.slots;
  shape.resized = mean_slots_while_working(trace) < resized_below * shape.slots;
  return shape;
}

ExecutorShape shape_set_in(const Trace& trace) {
  return shape_set_by([&](const std::string& key) -> std::optional<std::string> {
    const auto found = trace.settings.find(key);
    // EMR's own default, which its logs do not show.
    const bool is_emrs_factor =
        trace.origin.platform == Platform::Emr && key == "spark.yarn.executor.memoryOverheadFactor";
    if (found == trace.settings.end())
      return is_emrs_factor ? std::optional<std::string>{"0.1875"} : std::nullopt;
    const bool is_a_size = key.ends_with("emory") || key.ends_with("Overhead") || key.ends_with("size");
    return is_a_size && !spark_size_mb(found->second) ? std::nullopt : std::optional{found->second};
  });
}

ExecutorShape executor_shape_of(const Trace& trace) {
  ExecutorShape shape = shape_set_in(trace);
  if (!trace.other_shapes.empty() && trace.settings.contains("spark.executor.cores")) return shape;
  const Shape cluster = shape_of(trace);
  shape.cores = std::max(cluster.cores_per_executor, cluster.slots_per_executor * shape.cores_per_task);
  return shape;
}

std::vector<int> peak_concurrency(const Trace& trace, std::optional<StageKind> kind) {
  std::vector<std::tuple<double, int, int>> changes;
  for (const Stage& stage : trace.stages) {
    if (kind && stage.kind != *kind) continue;
    for (const Task& task : stage.tasks) {
      changes.emplace_back(task.start_s, 1, task.executor);
      changes.emplace_back(task.start_s + (1 - overlap_share) * task.duration_s, -1, task.executor);
    }
  }
  std::ranges::sort(changes);
  std::vector<int> now(trace.executors.size());
  std::vector<int> peak(trace.executors.size());
  for (const auto& [at_s, change, executor] : changes) {
    now[executor] += change;
    peak[executor] = std::max(peak[executor], now[executor]);
  }
  return peak;
}

std::vector<Task> first_attempts(const Stage& stage) {
  std::vector<Task> tasks;
  tasks.reserve(stage.tasks.size());
  // Partitions are nearly always dense, and a bit each is far cheaper than a hash.
  std::vector<bool> seen(2 * stage.tasks.size());
  std::unordered_set<int> seen_sparse;
  const auto is_new = [&](int partition) {
    if (partition < 0) return count_of(tasks) < stage.task_count;
    if (partition >= count_of(seen)) return seen_sparse.insert(partition).second;
    const bool fresh = !seen[partition];
    seen[partition] = true;
    return fresh;
  };
  for (const Task& task : stage.tasks) {
    if (is_new(task.partition)) tasks.push_back(task);
  }
  std::ranges::stable_sort(tasks, {}, [](const Task& task) {
    return std::pair{task.start_s, task.partition};
  });
  return tasks;
}

std::string place_of(const Stage& stage) {
  constexpr size_t longest_operation = 30;
  std::string operation = stage.name.substr(0, stage.name.find(" at "));
  // Spark's own threads start the stages of adaptive execution.
  if (operation.starts_with('$') || operation == "run" || operation.size() > longest_operation)
    operation.clear();
  const std::string separator = operation.empty() || stage.call_site.empty() ? "" : " at ";
  const std::string place = printable(operation) + separator + stage.call_site;
  return place.empty() ? "" : " (" + place + ")";
}

double input_mb_of(const Trace& trace) {
  double total = 0;
  std::map<int, double> by_source;
  for (const Stage& stage : trace.stages) {
    if (stage.cache_source >= 0) continue;
    const double mb = input_mb_without_reruns(stage);
    const double before_mb = stage.source_rdd < 0 ? 0 : by_source[stage.source_rdd];
    total += std::max(0.0, mb - before_mb);
    if (stage.source_rdd >= 0) by_source[stage.source_rdd] = std::max(mb, before_mb);
  }
  return total;
}

Trace chained(const std::vector<Trace>& jobs) {
  Trace whole = jobs.front();
  for (auto job = jobs.begin() + 1; job != jobs.end(); ++job) {
    const double offset_s = job->started_at - whole.started_at;
    std::vector<int> executors;
    for (Executor executor : job->executors) {
      const auto known = std::ranges::find(whole.executors, executor.id, &Executor::id);
      executors.push_back(static_cast<int>(known - whole.executors.begin()));
      executor.added_s += offset_s;
      if (executor.removed_s) *executor.removed_s += offset_s;
      if (known == whole.executors.end()) whole.executors.push_back(std::move(executor));
    }
    const int first = static_cast<int>(whole.stages.size());
    int first_query = 0;
    int first_rdd = 0;
    for (const Stage& stage : whole.stages) {
      first_query = std::max(first_query, stage.sql.query + 1);
      first_rdd = std::max(first_rdd, stage.source_rdd + 1);
    }
    for (Stage stage : job->stages) {
      stage.id = static_cast<int>(whole.stages.size());
      for (int& parent : stage.parents) parent += first;
      if (stage.cache_source >= 0) stage.cache_source += first;
      if (stage.sql.query >= 0) stage.sql.query += first_query;
      if (stage.source_rdd >= 0) stage.source_rdd += first_rdd;
      if (stage.submitted_s) *stage.submitted_s += offset_s;
      if (stage.completed_s) *stage.completed_s += offset_s;
      for (Task& task : stage.tasks) {
        task.start_s += static_cast<float>(offset_s);
        task.executor = executors[task.executor];
      }
      for (RunningTask& task : stage.running)
        task = {task.id, executors[task.executor], task.start_s + offset_s};
      whole.stages.push_back(std::move(stage));
    }
    whole.end_s = std::max(whole.end_s, offset_s + job->end_s);
    whole.complete = whole.complete && job->complete;
    if (whole.outcome != Outcome::Failed) whole.outcome = job->outcome;
    if (whole.damage.empty()) whole.damage = job->damage;
    if (!job->error.empty()) whole.error = job->error;
    whole.failed_tasks_s += job->failed_tasks_s;
    whole.files_mb += job->files_mb;
    whole.is_stream = whole.is_stream || job->is_stream;
    whole.tasks_succeeded += job->tasks_succeeded;
    whole.tasks_failed += job->tasks_failed;
  }
  return whole;
}

const char* name_of(EngineKind engine) { return engine == EngineKind::Spark ? "spark" : "mapreduce"; }

}  // namespace pacer
