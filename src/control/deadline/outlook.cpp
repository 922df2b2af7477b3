#include "control/deadline/outlook.h"

#include "control/deadline/tuning.h"
#include "core/statistics.h"
#include "sim/profile.h"

namespace pacer {
namespace {

const Trace nothing_yet;

Seconds expected_beginning(const RunSpec& spec, const Observation& seen) {
  if (seen.trace != nullptr) return seen.began;
  return std::max(spec.boot, seen.now + ForecastTuning::least_wait_left * std::min(spec.boot, spec.join));
}

/// Tonight's own nodes tell best how long one takes to come. Before any has, a late start does.
Seconds join_tonight(const RunSpec& spec, const Observation& seen, Seconds began) {
  std::vector<double> joins_s;
  Seconds longest_wait{};
  for (const NodeView& node : seen.nodes) {
    if (seen.trace == nullptr || node.ordered_at <= began || node.pinned) continue;
    if (node.executor >= 0)
      joins_s.push_back((began - node.ordered_at).count() + seen.trace->executors[node.executor].added_s);
    else if (node.state == NodeState::Booting)
      longest_wait = std::max(longest_wait, seen.now - node.ordered_at);
  }
  const double lateness = spec.boot > Seconds{} ? began / spec.boot / ForecastTuning::usual_boot_spread : 1;
  const Seconds usual = spec.join * std::clamp(lateness, 1.0, ForecastTuning::most_boot_lateness);
  const Seconds longest = ForecastTuning::most_boot_lateness * usual;
  if (joins_s.empty()) return std::clamp(longest_wait, usual, longest);
  joins_s.push_back(usual.count());
  // An executor that was started again seems to have taken all its node's life to come.
  return std::clamp(Seconds{median(std::move(joins_s))}, Seconds{}, longest);
}

LiveJob live_job_of(const Trace& trace, const RunSpec& spec, const Observation& seen, Seconds began,
                    Seconds work_began) {
  LiveJob job{.trace = trace,
              .now_s = (seen.now - began).count(),
              .memory_s = ForecastTuning::memory_share * spec.deadline.count()};
  for (const NodeView& node : seen.nodes) {
    if (node.ordered_at <= work_began) continue;
    job.starts.push_back({(node.ordered_at - began).count(),
                          node.executor >= 0 ? trace.executors[node.executor].added_s : INFINITY});
  }
  return job;
}

/// Nothing if a stage has told the input's size, or none will.
std::optional<InputShow> input_show_of(const Remainder& remainder, const Trace& trace) {
  if (!remainder.knows_the_stages || remainder.progress > ForecastTuning::enough_progress ||
      remainder.pace.input != 1)
    return std::nullopt;
  double work_s = 0;
  for (const StageWork& stage : remainder.workload.stages) work_s += stage.work_s();
  double before_s = 0;
  for (int index = 0; index < count_of(remainder.workload.stages); ++index) {
    const StageWork& stage = remainder.workload.stages[index];
    before_s += stage.gap_s;
    if (stage.work_s() > ForecastTuning::least_input_seen * work_s) {
      const bool is_in_sight = std::ranges::any_of(trace.stages, [&](const Stage& live) {
        return live.name == stage.name && !live.completed_s && live.task_count > 1;
      });
      if (is_in_sight) return std::nullopt;
      return InputShow{before_s, index,
                       stage.partitioning == Partitioning::FollowsInput ? stage.tasks.count() : 0};
    }
    before_s += stage.scale * stage.tasks.longest_s();
  }
  return std::nullopt;
}

/// The standard deviation of the log of the time left.
double doubt_of(const Remainder& remainder, const Expectation& expectation) {
  if (remainder.progress == 0 && expectation.work_s > 0) return expectation.doubt;
  if (!remainder.knows_the_stages) return ForecastTuning::doubt_without_stages;
  return std::min(remainder.pace.doubt, expectation.doubt + std::abs(std::log(remainder.pace.slowdown)));
}

}  // namespace

Outlook::Outlook(const Expectation& expectation, const RunSpec& spec, const Observation& seen,
                 SlowNodes slow_nodes)
    : expectation_(expectation),
      spec_(spec),
      seen_(seen),
      trace_(seen.trace != nullptr ? *seen.trace : nothing_yet),
      began_(expected_beginning(spec, seen)),
      work_began_(began_ + Seconds{first_task_s(trace_)}),
      join_(join_tonight(spec, seen, began_)),
      drain_(spec.drain > Seconds{} ? spec.drain : ForecastTuning::drain_share * spec.join),
      remainder_(remainder_of(expectation, live_job_of(trace_, spec, seen, began_, work_began_),
                              spec.max_nodes * spec.slots_per_node)) {
  take_stock(slow_nodes);
  const int usual_nodes = std::max(seen.wanted, spec.max_nodes / 3 + 1);
  phases_ = phases_of(remainder_, usual_nodes * spec.slots_per_node, spec.max_nodes * spec.slots_per_node,
                      2 * spec.period.count());
}

void Outlook::take_stock(SlowNodes slow_nodes) {
  std::vector<double> busy_for_s(trace_.executors.size());
  // A node may hold several executors; the one that its view names stands for them all.
  std::map<std::string_view, int> by_host;
  for (const NodeView& view : seen_.nodes) {
    if (view.executor >= 0) by_host[trace_.executors[view.executor].host] = view.executor;
  }
  for (Underway& task : remainder_.underway) {
    const auto standing_for = by_host.find(trace_.executors[task.executor].host);
    if (standing_for != by_host.end()) task.executor = standing_for->second;
    busy_for_s[task.executor] = std::max(busy_for_s[task.executor], task.left_s);
  }
  has_worked_.assign(busy_for_s.size(), false);
  for (const Stage& stage : trace_.stages) {
    for (const Task& task : stage.tasks) has_worked_[task.executor] = true;
  }
  for (const NodeView& view : seen_.nodes) {
    Held node{&view};
    if (view.executor >= 0) {
      node.busy_for_s = busy_for_s[view.executor];
      node.shuffle_held_s = remainder_.shuffle_held_s[view.executor];
      node.slowdown = remainder_.pace.executor_slowdown[view.executor];
    }
    held_.push_back(node);
  }
  const auto is_replaced = [&](const Held& node) {
    return slow_nodes == SlowNodes::Replace && node.slowdown > 1 && !node.view->pinned;
  };
  const auto leaves = [&](const Held& node) {
    return node.view->state == NodeState::Draining || is_replaced(node);
  };
  // A node that is busy for long is paid for that long anyway, and one with much output is slow to leave.
  std::ranges::stable_sort(held_, {}, [&](const Held& node) {
    const double to_leave_s =
        node.busy_for_s + ForecastTuning::recompute_risk * node.shuffle_held_s / spec_.slots_per_node;
    return std::tuple{leaves(node),         !node.view->pinned,
                      !node.view->has_room, node.view->state == NodeState::Booting,
                      node.slowdown,        -to_leave_s};
  });
  staying_ = count_of(held_) - static_cast<int>(std::ranges::count_if(held_, leaves));
  slow_nodes_ = static_cast<int>(std::ranges::count_if(
      held_, [](const Held& node) { return node.slowdown > 1 && node.view->state == NodeState::Working; }));
}

std::vector<std::string> Outlook::let_go(int nodes) const {
  std::vector<std::string> ids;
  for (int i = std::min(nodes, staying_); i < count_of(held_); ++i) {
    if (held_[i].view->state != NodeState::Draining && !held_[i].view->id.empty())
      ids.push_back(held_[i].view->id);
  }
  return ids;
}

/// No node works before the job's first executor could.
double Outlook::ready_s(Seconds ordered_at) const {
  const Seconds first_join = began_ + Seconds{expectation_.workload.join_s(0, 1)};
  const Seconds due =
      trace_.executors.empty() ? std::max(ordered_at + join_, first_join) : ordered_at + join_;
  return std::max(due - seen_.now, ForecastTuning::least_wait_left * join_).count();
}

Seconds Outlook::leaves_after(const Held& node) const {
  if (node.view->state == NodeState::Booting)
    return spec_.orders_are_binding ? Seconds{ready_s(node.view->ordered_at)} + drain_ : Seconds{};
  double busy_s = node.busy_for_s;
  const Phase& phase = phases_.front();
  if (spec_.drain_awaits_readers && phase.ends_reading_shuffle) {
    const bool is_last_wave = remainder_.workload.stages[phase.end_stage - 1].tasks.count() == 0;
    busy_s = is_last_wave ? phase.last_task_s : busy_s + phase.mean_task_s;
  }
  return Seconds{busy_s} + drain_;
}

/// The nodes that stay come first.
Simulator Outlook::cluster_of(int nodes, bool are_new_ones_ready) const {
  const int kept = std::min(nodes, staying_);
  const double storage_mb = expectation_.storage_mb_per_slot * spec_.slots_per_node;
  Simulator simulator{remainder_.workload};
  std::vector<int> node_of_executor(remainder_.warm_stage.size(), -1);
  bool has_slots = nodes > kept;
  const auto add_held = [&](int i) {
    const NodeView& view = *held_[i].view;
    Node node{.slots = view.slots > 0 ? view.slots : spec_.slots_per_node,
              .storage_mb = storage_mb,
              .speed = 1 / held_[i].slowdown,
              .cold = view.ordered_at > work_began_};
    if (!view.has_room) node.slots = 0;
    has_slots = has_slots || (i < kept && node.slots > 0);
    if (view.executor >= 0) {
      node.warm_stage = remainder_.warm_stage[view.executor];
      node.cold = node.cold && !has_worked_[view.executor];
    } else if (!are_new_ones_ready) {
      node.ready_s = ready_s(view.ordered_at);
    }
    const int index = simulator.add_node(node);
    if (view.executor >= 0) node_of_executor[view.executor] = index;
    return index;
  };
  for (int i = 0; i < kept; ++i) add_held(i);
  for (int i = kept; i < nodes; ++i) {
    simulator.add_node({.slots = spec_.slots_per_node,
                        .storage_mb = storage_mb,
                        .ready_s = are_new_ones_ready ? 0 : ready_s(seen_.now),
                        .cold = seen_.now > work_began_});
  }
  std::vector<int> leaving;
  for (int i = kept; i < count_of(held_); ++i) leaving.push_back(add_held(i));
  // Others' work ends some time, and the sizes can be compared only if each has an end.
  if (!has_slots) simulator.add_node({.slots = 1, .storage_mb = storage_mb, .ready_s = join_.count()});
  for (const Underway& task : remainder_.underway) {
    if (node_of_executor[task.executor] >= 0)
      simulator.resume_task(task.stage, node_of_executor[task.executor], task.left_s);
  }
  for (const int node : leaving) simulator.drain(node);
  return simulator;
}

Course Outlook::course_of(Simulator simulator, int nodes) const {
  Course course{.idle_s = std::vector<std::vector<double>>(phases_.size())};
  for (size_t index = 0; index < phases_.size(); ++index) {
    const Phase& phase = phases_[index];
    if (phase.is_pause || (spec_.drain_awaits_readers && phase.ends_reading_shuffle)) continue;
    simulator.run_to_last_launch(phase.end_stage);
    // The nodes that can go now are for this decision to let go. A later one would put it off for ever.
    if (simulator.now_s() < spec_.period.count()) continue;
    course.idle_s[index].reserve(nodes);
    for (int node = 0; node < nodes; ++node) course.idle_s[index].push_back(simulator.busy_until_s(node));
  }
  simulator.finish();

  const double correction = expectation_.correction(nodes * spec_.slots_per_node);
  double start_s = 0;
  int stage = 0;
  for (size_t index = 0; index < phases_.size(); ++index) {
    const Phase& phase = phases_[index];
    double end_s = start_s + (phase.is_pause ? phase.driver_s : 0);
    for (; stage < phase.end_stage; ++stage) end_s = std::max(end_s, simulator.stage_end_s(stage));
    for (double& time_s : course.idle_s[index]) time_s = std::clamp(end_s - time_s, 0.0, end_s - start_s);
    std::ranges::sort(course.idle_s[index], std::greater{});
    course.phase_s.push_back((end_s - start_s) * (index == 0 && phase.is_pause ? 1 : correction));
    start_s = end_s;
  }
  course.phase_s.back() += spec_.exit_lag.count();
  return course;
}

Course Outlook::course_at(int nodes) const {
  Course course = course_of(cluster_of(nodes, false), nodes);
  for (int i = std::min(nodes, staying_); i < count_of(held_); ++i) {
    if (held_[i].view->state == NodeState::Working)
      course.phase_s.front() +=
          ForecastTuning::recompute_risk * held_[i].shuffle_held_s / (nodes * spec_.slots_per_node);
  }
  return course;
}

Seconds Outlook::finish_at(int nodes) const { return seen_.now + Seconds{sum(course_at(nodes).phase_s)}; }

Timetable Outlook::timetable() const {
  Timetable timetable{.now = seen_.now,
                      .phases = phases_,
                      .quickest_s = course_of(cluster_of(spec_.max_nodes, true), spec_.max_nodes).phase_s,
                      .first_task_s = ready_s(seen_.now),
                      .join = join_,
                      .warmup = Seconds{expectation_.workload.cold_start_s},
                      .drain = drain_,
                      .committed = seen_.spent,
                      .can_drain = seen_.can_drain};
  for (int i = 0; i < count_of(held_); ++i) {
    const NodeView& view = *held_[i].view;
    const HeldNode node{seen_.now - view.ordered_at, leaves_after(held_[i])};
    timetable.first_task_s =
        std::min(timetable.first_task_s, view.executor >= 0 ? 0 : ready_s(view.ordered_at));
    if (i < staying_) {
      timetable.held.push_back(node);
      timetable.working += view.state == NodeState::Working ? 1 : 0;
    } else {
      timetable.committed += spec_.bill.worker_cost(spec_.type, node.age + node.leaves_after) -
                             spec_.bill.worker_cost(spec_.type, node.age);
    }
  }
  return timetable;
}

Threats Outlook::threats() const {
  const double doubt = doubt_of(remainder_, expectation_);
  const double lasting = remainder_.knows_the_stages ? std::min(ForecastTuning::most_lasting_doubt,
                                                                ForecastTuning::lasting_pace_doubt * doubt)
                                                     : doubt;
  const Seconds busy_time{remainder_.work_s / spec_.slots_per_node};
  const RunScale scale{spec_.deadline, std::max(spec_.deadline, busy_time), expectation_.is_input_announced,
                       spec_.bill.spot};
  return {.hazards = hazards_of(spec_.climate, scale),
          .pace_doubt = std::hypot(expectation_.scatter, doubt),
          .lasting_doubt = std::hypot(expectation_.scatter, lasting),
          .input_show = input_show_of(remainder_, trace_)};
}

}  // namespace pacer
