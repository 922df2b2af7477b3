#include "advise/timeline.h"

#include <algorithm>

#include "core/statistics.h"

namespace pacer {
namespace {

constexpr int most_lanes = 100;
/// A page cannot show a shorter pause, and a lane then has no more spells than this for each stage.
constexpr double finest_parts_of_a_run = 400;

/// `save at /jobs/orders.py:12` as `save at orders.py:12`.
std::string without_folders(const std::string& stage_name) {
  const size_t path = stage_name.find(" at /");
  if (path == std::string::npos) return stage_name;
  return stage_name.substr(0, path) + " at " + stage_name.substr(stage_name.rfind('/') + 1);
}

void add_spells_of(const Stage& stage, StageTimeline& timeline) {
  std::vector<Task> tasks = stage.tasks;
  std::ranges::sort(tasks, {}, &Task::start_s);
  const double unseen_pause_s = timeline.end_s / finest_parts_of_a_run;
  for (const Task& task : tasks) {
    if (task.executor < 0 || task.executor >= count_of(timeline.lanes)) continue;
    std::vector<StageTimeline::Spell>& spells = timeline.lanes[task.executor].spells;
    if (spells.empty() || spells.back().stage != stage.id ||
        task.start_s > spells.back().end_s + unseen_pause_s)
      spells.push_back({stage.id, task.start_s, task.end_s()});
    spells.back().end_s = std::max(spells.back().end_s, task.end_s());
  }
}

StageTimeline timeline_of_trace(const Trace& trace) {
  StageTimeline timeline{.end_s = trace.end_s};
  for (const Executor& executor : trace.executors)
    timeline.lanes.push_back(
        {executor.id, executor.added_s, executor.removed_s.value_or(trace.end_s), executor.lost});
  for (const Stage& stage : trace.stages) {
    if (!stage.submitted_s) continue;
    timeline.stages.push_back({{stage.id, *stage.submitted_s, stage.completed_s.value_or(trace.end_s)},
                               without_folders(stage.name),
                               stage.task_count});
    add_spells_of(stage, timeline);
  }
  std::erase_if(timeline.lanes, [](const StageTimeline::Lane& lane) {
    return lane.executor == "driver" && lane.spells.empty();
  });
  timeline.lanes_left_out = std::max(0, count_of(timeline.lanes) - most_lanes);
  timeline.lanes.resize(timeline.lanes.size() - timeline.lanes_left_out);
  return timeline;
}

}  // namespace

std::optional<StageTimeline> timeline_of_run(const std::string& id, const Store& store) {
  const History history = store.history();
  const std::optional<std::string> job = history.job_of_id(id);
  if (!job) return std::nullopt;
  const std::vector<PastRun> runs = history.runs(*job, 0);
  const auto run =
      std::find_if(runs.rbegin(), runs.rend(), [&](const PastRun& one) { return one.id() == id; });
  const std::shared_ptr<const Trace> trace = run == runs.rend() ? nullptr : history.trace(run->identity);
  return trace ? std::optional{timeline_of_trace(*trace)} : std::nullopt;
}

}  // namespace pacer
