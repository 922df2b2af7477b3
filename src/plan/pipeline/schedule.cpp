#include "plan/pipeline/schedule.h"

#include <algorithm>
#include <cmath>
#include <queue>
#include <ranges>
#include <set>
#include <utility>

#include "plan/pipeline/bounds.h"

namespace pacer::pipeline {
namespace {

class Scheduler {
 public:
  Scheduler(const Workflow& workflow, const std::vector<int>& choices, int max_nodes)
      : workflow_(workflow), graph_(workflow.graph), max_nodes_(max_nodes), latest_starts_s_(choices.size()) {
    for (const int choice : choices) schedule_.steps.push_back({.choice = choice});
    for (const int step : std::views::reverse(graph_.order())) {
      double latest_s = workflow.steps[step].deadline_s.value_or(workflow.deadline_s);
      for (const int follower : graph_.followers(step))
        latest_s = std::min(latest_s, latest_starts_s_[follower]);
      latest_starts_s_[step] = latest_s - workflow.steps[step].boot_s - choice_of(step).upper_s;
    }
    for (int step = 0; step < graph_.size(); ++step) {
      unended_.push_back(graph_.after(step).size());
      if (unended_.back() == 0) make_ready(step);
    }
  }

  Schedule run() && {
    start_ready_steps(-1);
    while (!ends_.empty()) {
      const auto [end_s, step] = ends_.top();
      ends_.pop();
      schedule_.time_s = end_s;
      nodes_in_use_ -= choice_of(step).nodes;
      for (const int follower : graph_.followers(step)) {
        if (--unended_[follower] == 0) make_ready(follower);
      }
      start_ready_steps(step);
    }
    return std::move(schedule_);
  }

 private:
  [[nodiscard]] const Choice& choice_of(int step) const {
    return workflow_.steps[step].choices[schedule_.steps[step].choice];
  }

  /// Those that are done or under way come before all that are to start.
  void make_ready(int step) {
    const bool needs_no_turn = workflow_.steps[step].is_running || choice_of(step).nodes == 0;
    if (needs_no_turn) return start(step, -1);
    ready_.emplace(latest_starts_s_[step], step);
  }

  [[nodiscard]] bool can_keep(int ended, int step) const {
    const Step& from = workflow_.steps[ended];
    const Step& to = workflow_.steps[step];
    return !to.engine.empty() && from.engine == to.engine &&
           from.type_of(choice_of(ended)).name == to.type_of(choice_of(step)).name;
  }

  void start_ready_steps(int ended) {
    // Steps that are done take no time, and must not let others start before those that run.
    const bool more_end_now = !ends_.empty() && ends_.top().first <= schedule_.time_s;
    if (ended >= 0 && choice_of(ended).nodes > 0) freed_ = ended;
    if (more_end_now) return;
    for (auto next = ready_.begin(); next != ready_.end() && nodes_in_use_ < max_nodes_;) {
      const int step = next->second;
      if (nodes_in_use_ > 0 && nodes_in_use_ + choice_of(step).nodes > max_nodes_) {
        ++next;
        continue;
      }
      next = ready_.erase(next);
      start(step, freed_ >= 0 && can_keep(freed_, step) ? std::exchange(freed_, -1) : -1);
      if (ended >= 0 && !std::ranges::binary_search(graph_.after(step), ended))
        schedule_.steps[step].waits_for = ended;
    }
    freed_ = -1;
  }

  void start(int step, int kept_from) {
    const Choice& choice = choice_of(step);
    Placed& placed = schedule_.steps[step];
    // On a kept cluster the job starts at once, and only the nodes that it lacks have to boot.
    const double lacking =
        kept_from < 0 ? 1 : std::max(0.0, 1 - 1.0 * choice_of(kept_from).nodes / choice.nodes);
    placed.kept_from = kept_from;
    placed.boot_s = lacking * workflow_.steps[step].boot_s;
    placed.start_s = schedule_.time_s;
    placed.end_s = placed.start_s + placed.boot_s + choice.time_s;
    placed.cost = workflow_.steps[step].cost_of(choice, placed.end_s - placed.start_s);
    schedule_.cost += placed.cost;
    schedule_.order.push_back(step);
    nodes_in_use_ += choice.nodes;
    ends_.emplace(placed.end_s, step);
  }

  using Timed = std::pair<double, int>;

  const Workflow& workflow_;
  const Graph& graph_;
  const long max_nodes_;
  Schedule schedule_;  ///< Its time is now.
  std::vector<double> latest_starts_s_;
  std::vector<size_t> unended_;
  std::set<Timed> ready_;
  std::priority_queue<Timed, std::vector<Timed>, std::greater<>> ends_;
  long nodes_in_use_ = 0;
  int freed_ = -1;  ///< A step that has just ended, and whose cluster nobody has taken.
};

}  // namespace

Schedule schedule_for(const Workflow& workflow, const std::vector<int>& choices, int max_nodes) {
  Schedule schedule = Scheduler{workflow, choices, max_nodes}.run();
  add_bounds(workflow, schedule);
  return schedule;
}

std::vector<int> awaited_by(int step, const Graph& graph, const Schedule& schedule) {
  std::vector<int> steps = graph.after(step);
  if (schedule.steps[step].waits_for >= 0) steps.push_back(schedule.steps[step].waits_for);
  return steps;
}

std::vector<int> critical_path_of(const Workflow& workflow, const Schedule& schedule) {
  const auto urgency = [&](int step) {
    const double deadline_s =
        std::min(workflow.deadline_s, workflow.steps[step].deadline_s.value_or(INFINITY));
    const Placed& placed = schedule.steps[step];
    return schedule.is_feasible() ? placed.end_s : placed.upper_s / std::max(1e-3, deadline_s);
  };
  std::vector<int> path = {std::ranges::max(std::views::reverse(schedule.order), {}, urgency)};
  for (std::vector<int> earlier; !(earlier = awaited_by(path.back(), workflow.graph, schedule)).empty();)
    path.push_back(std::ranges::max(earlier, {}, [&](int step) { return schedule.steps[step].end_s; }));
  std::ranges::reverse(path);
  return path;
}

}  // namespace pacer::pipeline
