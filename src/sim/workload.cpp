#include "sim/workload.h"

#include <algorithm>
#include <cmath>

#include "core/statistics.h"

namespace pacer {
namespace {

/// Past this, tasks get longer and not more numerous: the makespan is the same, and memory stays bounded.
constexpr double most_tasks = 2e6;

/// A container and its JVM, which each reducer needs whatever its share of the data.
constexpr double reducer_start_s = 1.5;

/// However crowded the recorded cluster was, a task is taken to need this much less on an empty one at best.
constexpr double most_waiting = 0.5;

int task_count_near(double count) {
  return static_cast<int>(std::lround(std::clamp(count, 1.0, most_tasks)));
}

}  // namespace

Durations::Durations(std::vector<float> seconds)
    : seconds_(std::make_shared<const std::vector<float>>(std::move(seconds))), total_s_(sum(*seconds_)) {
  if (count() > 0) longest_s_ = std::ranges::max(*seconds_);
}

Durations Durations::resampled(int new_count) const {
  if (new_count == count() || count() == 0) return *this;
  std::vector<float> picked(new_count);
  for (int i = 0; i < new_count; ++i)
    picked[i] = seconds()[static_cast<size_t>((i + 0.5) * count() / new_count)];
  const double picked_mean_s = mean(picked);
  for (float& time_s : picked)
    time_s = static_cast<float>(picked_mean_s > 0 ? time_s * mean_s() / picked_mean_s : mean_s());
  return Durations{std::move(picked)};
}

double Stretch::miss_rate(double storage_mb) const {
  if (cached_mb <= storage_mb || storage_mb <= 0) return 0;
  return std::min(1.0, miss_steepness * (1 - storage_mb / cached_mb));
}

double Stretch::factor(int slots, double storage_mb) const {
  if (contention == 0) return cache_factor(storage_mb);
  const double running = std::max(1, std::min(slots, width));
  // Waiting for shared disks and links is a share of the task: it can grow without end, but only vanish.
  const double crowding = running / recorded_running;
  const double slowdown = crowding >= 1 ? std::pow(crowding, contention)
                                        : 1 - std::min(most_waiting, contention) * (1 - crowding);
  return slowdown * cache_factor(storage_mb);
}

double Splitting::tasks_on(int slots) const {
  const double tasks =
      std::max(fewest_tasks, std::min(most_tasks, std::floor(tasks_per_slot * slots + 1e-6)));
  return shuffle_partitions > 0 ? std::min(tasks, shuffle_partitions) : tasks;
}

long Workload::task_count() const {
  long count = 0;
  for (const StageWork& stage : stages) count += stage.tasks.count();
  return count;
}

double Workload::join_s(int index, int count) const {
  if (joins_s.empty()) return 0;
  return joins_s[std::min(joins_s.size() - 1,
                          static_cast<size_t>((index + 0.5) * count_of(joins_s) / count))];
}

void repartition(StageWork& stage, int count) {
  if (stage.tasks.count() == 0 || count == stage.tasks.count()) return;
  const double share = 1.0 * stage.tasks.count() / count;
  const bool is_skewed = stage.stretch.width < stage.tasks.count();
  stage.tasks = stage.tasks.resampled(count);
  stage.scale *= share;
  stage.shuffle_s *= share;
  stage.first_shuffle_s *= share;
  stage.read_mb_per_task *= share;
  stage.stretch.width = is_skewed ? task_count_near(stage.stretch.width / share) : count;
}

Workload with_input(Workload workload, double ratio) {
  if (workload.input_mb) *workload.input_mb *= ratio;
  for (StageWork& stage : workload.stages) {
    stage.scale *= ratio;
    stage.shuffle_s *= ratio;
    stage.first_shuffle_s *= ratio;
    stage.read_mb_per_task *= ratio;
    stage.shuffle_write_mb *= ratio;
    stage.stretch.cached_mb *= ratio;
    stage.splitting.fewest_tasks *= ratio;
    stage.splitting.most_tasks *= ratio;
    if (stage.partitioning == Partitioning::FollowsInput)
      repartition(stage, task_count_near(stage.tasks.count() * ratio));
  }
  return workload;
}

bool follows_the_cluster(const Workload& workload) {
  return std::ranges::any_of(workload.stages, [](const StageWork& stage) {
    return stage.partitioning == Partitioning::FollowsCluster || stage.splitting.tasks_per_slot > 0;
  });
}

Workload with_parallelism_for(Workload workload, int slots) {
  for (StageWork& stage : workload.stages) {
    if (stage.partitioning == Partitioning::FollowsCluster)
      repartition(stage,
                  task_count_near(std::floor(1.0 * stage.tasks.count() * slots / workload.shape.slots)));
    else if (stage.splitting.tasks_per_slot > 0)
      repartition(stage, task_count_near(stage.splitting.tasks_on(slots)));
  }
  return workload;
}

Workload with_reducers(Workload workload, int reducers) {
  for (StageWork& stage : workload.stages) {
    if (stage.kind != StageKind::Reduce || stage.tasks.total_s() <= 0 || reducers == stage.tasks.count())
      continue;
    const double start_s = std::min(reducer_start_s, stage.scale * stage.tasks.mean_s() / 2);
    const double work_s = stage.work_s() + start_s * (reducers - stage.tasks.count());
    repartition(stage, task_count_near(reducers));
    stage.scale *= work_s / stage.work_s();
  }
  return workload;
}

Workload slowed(Workload workload, double factor) {
  workload.tail_s *= factor;
  workload.cold_start_s *= factor;
  for (double& time_s : workload.joins_s) time_s *= factor;
  for (StageWork& stage : workload.stages) {
    for (double* time_s :
         {&stage.gap_s, &stage.scale, &stage.warmup_s, &stage.first_shuffle_s, &stage.shuffle_s})
      *time_s *= factor;
  }
  return workload;
}

}  // namespace pacer
