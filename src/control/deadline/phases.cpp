#include "control/deadline/phases.h"

#include <algorithm>
#include <cmath>

#include "core/statistics.h"

namespace pacer {
namespace {

/// A stage's tasks, with those that are under way.
struct Bulk {
  double work_s = 0;
  double longest_s = 0;
  double last_task_s = 0;
  int tasks = 0;

  [[nodiscard]] double time_s(int slots) const { return std::max(longest_s, work_s / slots); }
};

std::vector<Bulk> bulks_of(const Remainder& remainder, int slots) {
  std::vector<Bulk> bulks;
  bulks.reserve(remainder.workload.stages.size());
  for (const StageWork& stage : remainder.workload.stages) {
    const std::vector<float>& tasks_s = stage.tasks.seconds();
    Bulk bulk{stage.work_s(), stage.scale * stage.tasks.longest_s(), 0, stage.tasks.count()};
    if (!tasks_s.empty())
      bulk.last_task_s =
          stage.scale * *std::max_element(tasks_s.end() - std::min(slots, bulk.tasks), tasks_s.end());
    bulks.push_back(bulk);
  }
  for (const Underway& task : remainder.underway) {
    Bulk& bulk = bulks[task.stage];
    if (remainder.workload.stages[task.stage].tasks.count() < slots)
      bulk.last_task_s = std::max(bulk.last_task_s, task.left_s);
    bulk.work_s += task.left_s;
    bulk.longest_s = std::max(bulk.longest_s, task.left_s);
    ++bulk.tasks;
  }
  return bulks;
}

/// By stage: whether it and all later ones wait for all that are before it.
std::vector<bool> barriers_of(const Workload& workload, const std::vector<Bulk>& bulks, int most_slots) {
  const int count = count_of(workload.stages);
  std::vector<double> ready_s(count);
  std::vector<double> end_s(count);
  std::vector<double> earlier_end_s(count + 1);
  for (int index = 0; index < count; ++index) {
    const StageWork& stage = workload.stages[index];
    for (const int earlier : stage.after) ready_s[index] = std::max(ready_s[index], end_s[earlier]);
    end_s[index] = ready_s[index] + stage.gap_s + bulks[index].time_s(most_slots);
    if (stage.slow_start < 1) ready_s[index] = 0;
    earlier_end_s[index + 1] = std::max(earlier_end_s[index], end_s[index]);
  }
  std::vector<bool> barriers(count);
  double later_ready_s = INFINITY;
  for (int index = count - 1; index >= 0; --index) {
    later_ready_s = std::min(later_ready_s, ready_s[index]);
    barriers[index] = later_ready_s >= earlier_end_s[index];
  }
  return barriers;
}

/// The stages from one barrier to the next.
struct Segment {
  int begin = 0;
  int end = 0;
  double pause_s = INFINITY;  ///< Before it.
  double time_s = 0;
};

std::vector<Segment> segments_of(const Workload& workload, const std::vector<Bulk>& bulks, int slots,
                                 int most_slots) {
  const std::vector<bool> barriers = barriers_of(workload, bulks, most_slots);
  std::vector<Segment> segments;
  for (int index = 0; index < count_of(bulks); ++index) {
    if (index == 0 || barriers[index]) segments.push_back({.begin = index});
    Segment& segment = segments.back();
    const StageWork& stage = workload.stages[index];
    if (std::ranges::all_of(stage.after, [&](int earlier) { return earlier < segment.begin; }))
      segment.pause_s = std::min(segment.pause_s, stage.gap_s);
    segment.end = index + 1;
    segment.time_s += bulks[index].time_s(slots);
  }
  return segments;
}

Phase phase_of(const Remainder& remainder, const std::vector<Bulk>& bulks, int begin, int end, int slots) {
  Phase phase{.end_stage = end, .ends_reading_shuffle = remainder.frailties[end - 1].reads_shuffle};
  double time_s = 1e-9;
  double longest_s = 0;
  double variance = 0;
  double tail_variance = 0;
  for (int index = begin; index < end; ++index) {
    const Bulk& bulk = bulks[index];
    const Frailty& frailty = remainder.frailties[index];
    const double own_s = bulk.time_s(slots);
    time_s += own_s;
    if (own_s > longest_s) phase.tasks = bulk.tasks;
    longest_s = std::max(longest_s, own_s);
    variance += squared(frailty.doubt * own_s);
    tail_variance += squared(ForecastTuning::last_wave_doubt * frailty.dispersion * bulk.last_task_s);
    phase.last_task_s = std::max(phase.last_task_s, bulk.last_task_s);
    phase.mean_task_s += own_s * bulk.work_s / std::max(1, bulk.tasks);
    phase.at_stake_s += own_s * frailty.at_stake_s;
  }
  phase.doubt = std::sqrt(variance) / time_s;
  phase.tail_doubt_s = std::sqrt(tail_variance);
  phase.mean_task_s /= time_s;
  phase.at_stake_s /= time_s;
  return phase;
}

}  // namespace

std::vector<Phase> phases_of(const Remainder& remainder, int slots, int most_slots, double least_s) {
  const std::vector<Bulk> bulks = bulks_of(remainder, slots);
  const std::vector<Segment> segments = segments_of(remainder.workload, bulks, slots, most_slots);
  double total_s = 0;
  for (const Segment& segment : segments) total_s += segment.pause_s + segment.time_s;
  least_s = std::max(least_s, total_s / ForecastTuning::phases_planned);

  std::vector<Phase> phases;
  int begin = 0;
  double open_s = 0;
  double driver_s = 0;
  const auto close_at = [&](int end) {
    if (end == begin) return;
    phases.push_back(phase_of(remainder, bulks, begin, end, slots));
    phases.back().driver_s = std::exchange(driver_s, 0);
    begin = end;
    open_s = 0;
  };
  for (const Segment& segment : segments) {
    // The stage that is under way stands alone, since its last wave is the next chance to let nodes go.
    if (segment.pause_s + segment.time_s >= least_s || open_s >= least_s || phases.empty())
      close_at(segment.begin);
    if (segment.pause_s >= least_s) {
      phases.push_back({.end_stage = begin, .is_pause = true, .driver_s = segment.pause_s});
    } else {
      driver_s += segment.pause_s;
      open_s += segment.pause_s;
    }
    open_s += segment.time_s;
  }
  close_at(count_of(bulks));
  phases.push_back({.end_stage = begin, .is_pause = true, .driver_s = remainder.workload.tail_s});
  return phases;
}

}  // namespace pacer
