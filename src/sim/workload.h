#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/trace.h"

namespace pacer {

/// Task times in order of launch. Shared and immutable, so that copying a Workload costs nothing per task.
class Durations {
 public:
  Durations() : Durations(std::vector<float>{}) {}
  explicit Durations(std::vector<float> seconds);

  [[nodiscard]] const std::vector<float>& seconds() const { return *seconds_; }
  [[nodiscard]] int count() const { return static_cast<int>(seconds_->size()); }
  [[nodiscard]] double total_s() const { return total_s_; }
  [[nodiscard]] double longest_s() const { return longest_s_; }
  [[nodiscard]] double mean_s() const { return count() == 0 ? 0 : total_s_ / count(); }

  /// `count` tasks that follow the same pattern from first to last, with the same mean.
  [[nodiscard]] Durations resampled(int count) const;

 private:
  std::shared_ptr<const std::vector<float>> seconds_;
  double total_s_ = 0;
  double longest_s_ = 0;
};

/// How a stage's task times change with the cluster that they run on.
struct Stretch {
  int width = 1;                ///< The most tasks that can run at once.
  double recorded_running = 1;  ///< How many did in the log.
  double contention = 0;        ///< Task time grows as (tasks at once) to this power.
  double io_share = 0;          ///< 0 for a stage that moves no data, 1 for one that does little else.
  double cached_mb = 0;         ///< What must fit in memory for this stage to find its input there.
  double hit = 1;               ///< Task time on a cache hit, as a share of the recorded time.
  double miss = 0;              ///< What a miss adds, likewise.
  double miss_steepness = 1;    ///< The share of misses, over that of the cache which does not fit.

  [[nodiscard]] double miss_rate(double storage_mb) const;
  [[nodiscard]] double cache_factor(double storage_mb) const { return hit + miss * miss_rate(storage_mb); }
  [[nodiscard]] double factor(int slots, double storage_mb) const;
};

enum class Partitioning {
  Fixed,           ///< More input makes its tasks longer.
  FollowsInput,    ///< More input makes more tasks.
  FollowsCluster,  ///< The job's parallelism was set to match the cluster.
};

/// Spark SQL divides a small scan or shuffle among the cores that there are, within limits of size.
struct Splitting {
  double tasks_per_slot = 0;  ///< Zero for a stage that is not divided so.
  double fewest_tasks = 1;
  double most_tasks = 1;
  double shuffle_partitions = 0;  ///< Where it is a shuffle, there are never more tasks than these.

  [[nodiscard]] double tasks_on(int slots) const;
};

struct StageWork {
  std::string name;
  StageKind kind = StageKind::Spark;
  int source = -1;          ///< Its index in the trace.
  std::vector<int> after;   ///< Earlier stages that must end before it starts.
  std::vector<int> inputs;  ///< Those of them whose shuffle output it reads.
  double gap_s = 0;         ///< The driver's own time before it starts.
  Durations tasks;          ///< Without warm-up, and without a reduce's copy phase.
  double scale = 1;         ///< Applies to `tasks`.
  double warmup_s = 0;      ///< Added to each slot's first task of this stage.
  Partitioning partitioning = Partitioning::Fixed;
  Stretch stretch;
  double read_mb_per_task = 0;
  double shuffle_write_mb = 0;
  SqlPlace sql;
  Splitting splitting;

  // A reduce stage may start before its one input, the maps, has ended.
  double slow_start = 1;       ///< The share of maps that must be done first.
  double first_shuffle_s = 0;  ///< What is left of an early reduce's copy phase when the last map ends.
  double shuffle_s = 0;        ///< The copy phase of a reduce that starts after that.

  [[nodiscard]] double work_s() const { return scale * tasks.total_s(); }
};

/// What the simulator replays: a trace with the cluster taken out of it.
struct Workload {
  std::vector<StageWork> stages;  ///< Earlier ones get slots first.
  double tail_s = 0;              ///< The driver's own time after the last stage.
  double cold_start_s = 0;        ///< The warm-up of a slot that joins mid-job.
  std::vector<double> joins_s;    ///< When the first executors became ready, in order.
  Shape shape;                    ///< The recorded cluster.
  std::optional<double> input_mb;

  [[nodiscard]] long task_count() const;

  /// When the `index`th of `count` executors that start with the job is ready.
  [[nodiscard]] double join_s(int index, int count) const;
};

/// The same job on `ratio` times the input.
[[nodiscard]] Workload with_input(Workload workload, double ratio);

/// Whether the next function changes it.
[[nodiscard]] bool follows_the_cluster(const Workload& workload);

/// The same job with its parallelism set for `slots`, in the stages where it followed the cluster.
[[nodiscard]] Workload with_parallelism_for(Workload workload, int slots);

[[nodiscard]] Workload with_reducers(Workload workload, int reducers);

/// Every time in it multiplied by `factor`.
[[nodiscard]] Workload slowed(Workload workload, double factor);

/// The stage's work shared among `count` tasks.
void repartition(StageWork& stage, int count);

}  // namespace pacer
