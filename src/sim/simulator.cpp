#include "sim/simulator.h"

#include <utility>

#include "core/abandon.h"
#include "core/statistics.h"

namespace pacer {

Simulator::Simulator(const Workload& workload, SimulationListener* listener)
    : workload_(workload),
      listener_(listener),
      stages_(workload.stages.size()),
      stages_left_(count_of(workload.stages)) {
  for (int index = 0; index < count_of(stages_); ++index) {
    const StageWork& work = workload.stages[index];
    StageState& stage = stages_[index];
    stage.work = &work;
    stage.tasks_s = work.tasks.seconds().data();
    stage.index = index;
    stage.left = stage.count = work.tasks.count();
    stage.warmup_s = work.warmup_s;
    stage.shuffle_s = work.shuffle_s;
    stage.waiting_for = count_of(work.after);
    for (const int earlier : work.after) stages_[earlier].followers.push_back(index);
    for (const int input : work.inputs) {
      stages_[input].readers.push_back(index);
      stages_[input].owners.resize(stages_[input].count, -1);
    }
    if (work.slow_start < 1 && work.after.size() == 1) {
      StageState& maps = stages_[work.after.front()];
      const int maps_first = std::max(1, static_cast<int>(std::ceil(work.slow_start * maps.count)));
      maps.milestone = std::max(0, maps.count - maps_first);
      stage.overlapped = &maps;
    }
    if (work.after.empty()) events_.push({work.gap_s, Event::Kind::StageDue, index});
  }
}

int Simulator::add_node(const Node& node) {
  const int index = count_of(nodes_);
  nodes_.push_back({.node = node, .first_slot = count_of(slots_)});
  for (int i = 0; i < node.slots + node.reduce_slots; ++i) {
    slots_.push_back({.pace = 1 / node.speed,
                      .node = index,
                      .warm_stage = node.warm_stage,
                      .pool = i < node.slots ? 0 : 1,
                      .cold = node.cold});
  }
  earliest_.reserve(slots_.size());
  if (index == 0 && node.reduce_slots > 0) {
    for (StageState& stage : stages_) stage.pool = stage.work->kind == StageKind::Reduce ? 1 : 0;
  }
  if (!node.cold) count_node(nodes_.back(), true);
  if (node.ready_s <= now_s_)
    open_node(index);
  else
    events_.push({node.ready_s, Event::Kind::NodeReady, index});
  return index;
}

void Simulator::open_node(int node) {
  NodeState& state = nodes_[node];
  if (state.leaving) return;
  count_node(state, true);
  for (int i = 0; i < state.node.slots + state.node.reduce_slots; ++i) {
    Slot& slot = slots_[state.first_slot + i];
    slot.open = true;
    if (slot.stage == nullptr) idle_[slot.pool].push_back(state.first_slot + i);
  }
}

void Simulator::count_node(NodeState& state, bool counted) {
  if (state.counted == counted) return;
  state.counted = counted;
  slot_count_ += counted ? state.node.slots : -state.node.slots;
  storage_mb_ += counted ? state.node.storage_mb : -state.node.storage_mb;
  capacity_changed_ = true;
}

void Simulator::set_speed(int node, double speed) {
  const NodeState& state = nodes_[node];
  for (int i = state.first_slot; i < state.first_slot + state.node.slots + state.node.reduce_slots; ++i) {
    Slot& slot = slots_[i];
    slot.end_s = now_s_ + (slot.end_s - now_s_) / slot.pace / speed;
    slot.pace = 1 / speed;
    earliest_.set(i, slot.end_s);
  }
}

void Simulator::drain(int node) {
  NodeState& state = nodes_[node];
  state.leaving = true;
  count_node(state, false);
  for (int i = 0; i < state.node.slots + state.node.reduce_slots; ++i)
    slots_[state.first_slot + i].open = false;
}

void Simulator::kill(int node) {
  drain(node);
  NodeState& state = nodes_[node];
  state.dead = true;
  for (int i = 0; i < state.node.slots + state.node.reduce_slots; ++i) abort_task(state.first_slot + i);
  // Last first: recomputing a stage needs its own inputs again.
  for (auto stage = stages_.rbegin(); stage != stages_.rend(); ++stage) reopen_if_output_lost(*stage);
  // Early reduces must not keep every slot from the maps that they wait for.
  for (StageState& stage : stages_) {
    for (const int slot : std::exchange(stage.parked, {})) abort_task(slot);
  }
}

void Simulator::abort_task(int slot_index) {
  Slot& slot = slots_[slot_index];
  StageState* stage = std::exchange(slot.stage, nullptr);
  if (stage == nullptr) return;
  slot.end_s = INFINITY;
  earliest_.set(slot_index, INFINITY);
  if (slot.open) idle_[slot.pool].push_back(slot_index);
  stage->redo.push_back(slot.task);
  refresh_queue(*stage);
}

void Simulator::reopen_if_output_lost(StageState& stage) {
  if (std::ranges::all_of(stage.readers, [&](int reader) { return stages_[reader].left == 0; })) return;
  const bool was_whole = stage.left == 0;
  for (int task = 0; task < stage.count; ++task) {
    if (stage.owners[task] < 0 || !nodes_[stage.owners[task]].dead) continue;
    stage.owners[task] = -1;
    stage.redo.push_back(task);
    ++stage.left;
  }
  if (was_whole && stage.left > 0) {
    ++stages_left_;
    for (const int reader : stage.readers) {
      ++stages_[reader].missing_inputs;
      refresh_queue(stages_[reader]);
    }
  }
  refresh_queue(stage);
}

void Simulator::resume_task(int stage, int node, double left_s) {
  const NodeState& state = nodes_[node];
  for (int i = state.first_slot; i < state.first_slot + state.node.slots + state.node.reduce_slots; ++i) {
    Slot& slot = slots_[i];
    if (slot.stage != nullptr) continue;
    slot.stage = &stages_[stage];
    slot.task = -1;
    slot.warm_stage = stage;
    slot.cold = false;
    slot.end_s = now_s_ + left_s;
    earliest_.set(i, slot.end_s);
    ++stages_[stage].left;
    return;
  }
}

bool Simulator::is_idle(int node) const {
  const NodeState& state = nodes_[node];
  const auto first = slots_.begin() + state.first_slot;
  return std::all_of(first, first + state.node.slots + state.node.reduce_slots,
                     [](const Slot& slot) { return slot.stage == nullptr; });
}

double Simulator::busy_until_s(int node) const {
  const NodeState& state = nodes_[node];
  double until_s = now_s_;
  for (int i = state.first_slot; i < state.first_slot + state.node.slots + state.node.reduce_slots; ++i) {
    if (slots_[i].stage != nullptr) until_s = std::max(until_s, slots_[i].end_s);
  }
  return until_s;
}

double Simulator::factor_of(const StageState& stage) const {
  return stage.work->scale * stage.work->stretch.factor(slot_count_, storage_mb_);
}

void Simulator::refresh_queue(StageState& stage) {
  std::set<int>& runnable = runnable_[stage.pool];
  if (stage.started && stage.missing_inputs == 0 && (stage.next < stage.count || !stage.redo.empty())) {
    stage.factor = factor_of(stage);
    runnable.insert(stage.index);
  } else {
    runnable.erase(stage.index);
  }
  front_[stage.pool] = runnable.empty() ? nullptr : &stages_[*runnable.begin()];
}

void Simulator::dispatch() {
  const bool resized = std::exchange(capacity_changed_, false);
  for (const int pool : {0, 1}) {
    if (resized) {
      for (const int index : runnable_[pool]) stages_[index].factor = factor_of(stages_[index]);
    }
    while (front_[pool] != nullptr && !idle_[pool].empty()) {
      const int slot = idle_[pool].back();
      idle_[pool].pop_back();
      if (slots_[slot].open && slots_[slot].stage == nullptr) launch(slot, *front_[pool]);
    }
  }
}

inline void Simulator::launch(int slot_index, StageState& stage) {
  Slot& slot = slots_[slot_index];
  const bool usual = stage.next + 1 < stage.count && slot.warm_stage == stage.index &&
                     stage.overlapped == nullptr && listener_ == nullptr;
  if (!usual) [[unlikely]] {
    const int task = stage.next < stage.count ? stage.next++ : stage.redo.back();
    return launch_unusual(slot_index, stage, task);
  }
  slot.stage = &stage;
  slot.task = stage.next++;
  slot.end_s = now_s_ + (stage.tasks_s[slot.task] * stage.factor + stage.shuffle_s) * slot.pace;
  earliest_.set(slot_index, slot.end_s);
}

void Simulator::launch_unusual(int slot_index, StageState& stage, int task) {
  Slot& slot = slots_[slot_index];
  if (!stage.redo.empty() && stage.redo.back() == task) stage.redo.pop_back();
  slot.stage = &stage;
  slot.task = task;
  double warmup_s = slot.warm_stage == stage.index ? 0 : stage.warmup_s;
  slot.warm_stage = stage.index;
  NodeState& node = nodes_[slot.node];
  if (node.first_stage < 0) node.first_stage = stage.index;
  if (slot.cold && node.first_stage == stage.index) warmup_s = std::max(warmup_s, workload_.cold_start_s);
  slot.cold = false;
  if (stage.overlapped != nullptr && stage.overlapped->left > 0) {
    slot.end_s = INFINITY;
    stage.parked.push_back(slot_index);
  } else {
    slot.end_s = now_s_ + (stage.tasks_s[task] * stage.factor + stage.shuffle_s + warmup_s) * slot.pace;
  }
  earliest_.set(slot_index, slot.end_s);
  if (stage.next == stage.count && stage.redo.empty()) refresh_queue(stage);
  if (listener_ != nullptr) listener_->task_started(stage.index, task, slot.node, now_s_);
  if (pause_at_ && has_launched(*pause_at_)) {
    pause_at_.reset();
    events_.push({now_s_, Event::Kind::Pause, 0});
  }
}

bool Simulator::has_launched(int stages) {
  while (launched_stages_ < stages && stages_[launched_stages_].next == stages_[launched_stages_].count)
    ++launched_stages_;
  return launched_stages_ >= stages;
}

inline void Simulator::end_task(int slot_index) {
  Slot& slot = slots_[slot_index];
  StageState& stage = *slot.stage;
  if (!stage.owners.empty() && slot.task >= 0) stage.owners[slot.task] = slot.node;
  if (listener_ != nullptr) [[unlikely]]
    listener_->task_ended(stage.index, slot.task, slot.node, now_s_);
  --stage.left;
  const bool milestone = stage.left <= stage.milestone;
  if (!milestone && slot.open && front_[slot.pool] != nullptr) [[likely]]
    return launch(slot_index, *front_[slot.pool]);
  slot.stage = nullptr;
  slot.end_s = INFINITY;
  earliest_.set(slot_index, INFINITY);
  if (slot.open) idle_[slot.pool].push_back(slot_index);
  if (!milestone) return;
  reach_milestone(stage);
  dispatch();
}

void Simulator::reach_milestone(StageState& stage) {
  if (stage.left == 0) {
    if (stage.started) end_stage(stage);
    return;
  }
  stage.milestone = 0;
  for (const int follower : stage.followers) {
    if (stages_[follower].overlapped == &stage) start_stage(stages_[follower]);
  }
}

void Simulator::start_stage(StageState& stage) {
  if (stage.started) return;
  stage.started = true;
  if (listener_ != nullptr) listener_->stage_started(stage.index, now_s_);
  refresh_queue(stage);
  if (stage.left == 0) end_stage(stage);
}

void Simulator::end_stage(StageState& stage) {
  --stages_left_;
  stage.milestone = 0;
  last_stage_end_s_ = stage.ended_s = now_s_;
  if (stage.ended) {
    // It ran again for output that was lost; only its readers were waiting.

    for (const int reader : stage.readers) {
      --stages_[reader].missing_inputs;
      refresh_queue(stages_[reader]);
    }
    return;
  }
  stage.ended = true;
  if (listener_ != nullptr) listener_->stage_ended(stage.index, now_s_);
  for (const int index : stage.followers) {
    StageState& follower = stages_[index];
    for (const int parked : std::exchange(follower.parked, {})) {
      Slot& slot = slots_[parked];
      slot.end_s = now_s_ + (follower.work->first_shuffle_s + follower.tasks_s[slot.task] * follower.factor) *
                                slot.pace;
      earliest_.set(parked, slot.end_s);
    }
    --follower.waiting_for;
    if (follower.waiting_for > 0) continue;
    if (follower.work->gap_s > 0)
      events_.push({now_s_ + follower.work->gap_s, Event::Kind::StageDue, index});
    else
      start_stage(follower);
  }
}

void Simulator::run_until(double until_s) {
  stop_if_abandoned();
  dispatch();
  while (stages_left_ > 0) {
    const double event_s = events_.empty() ? INFINITY : events_.top().at_s;
    const double stop_s = std::min(event_s, until_s);
    const size_t events_before = events_.size();
    while (!earliest_.empty() && events_.size() == events_before) {
      const int slot = earliest_.slot();
      const double task_end_s = slots_[slot].end_s;
      if (task_end_s > stop_s) break;
      now_s_ = task_end_s;
      end_task(slot);
    }
    if (events_.size() != events_before) continue;
    if (events_.empty() || event_s > until_s) break;
    now_s_ = std::max(now_s_, event_s);
    const Event event = events_.top();
    events_.pop();
    if (event.kind == Event::Kind::Pause) return;
    if (event.kind == Event::Kind::StageDue)
      start_stage(stages_[event.subject]);
    else
      open_node(event.subject);
    dispatch();
  }
  if (std::isfinite(until_s)) now_s_ = std::max(now_s_, until_s);
}

void Simulator::run_to_last_launch(int stages) {
  if (has_launched(stages)) return;
  pause_at_ = stages;
  run_until(INFINITY);
}

std::optional<double> Simulator::end_s() const {
  return stages_left_ == 0 ? std::optional{last_stage_end_s_ + workload_.tail_s} : std::nullopt;
}

double Simulator::finish() {
  run_until(INFINITY);
  return end_s().value_or(INFINITY);
}

Capacity recorded_capacity(const Workload& workload) {
  return {workload.shape.slots, workload.shape.storage_mb_per_slot};
}

std::vector<Node> nodes_of(const Workload& workload, Capacity capacity) {
  // Slots beyond one for each task stay idle, however many there are; their memory still counts.
  const long useful = std::max<long>(workload.task_count(), workload.shape.slots_per_executor);
  const int slots = static_cast<int>(std::min<long>({capacity.slots, 2 * useful, Earliest::most_slots / 8}));
  const int each = std::max(1, workload.shape.slots_per_executor);
  const int count = (slots + each - 1) / each;
  std::vector<Node> nodes;
  nodes.reserve(count);
  for (int i = 0; i < count; ++i) {
    const int own = std::min(each, slots - i * each);
    nodes.push_back({.slots = own,
                     .reduce_slots = workload.shape.reduce_slots_per_executor,
                     .storage_mb = capacity.storage_mb_per_slot * capacity.slots * own / slots,
                     .ready_s = workload.join_s(i, count)});
  }
  return nodes;
}

double replay_s(const Workload& workload, Capacity capacity) {
  Simulator simulator{workload};
  for (const Node& node : nodes_of(workload, capacity)) simulator.add_node(node);
  return simulator.finish();
}

}  // namespace pacer
