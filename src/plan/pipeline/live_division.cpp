#include "plan/pipeline/live_division.h"

#include <algorithm>
#include <cmath>

#include "core/statistics.h"
#include "plan/pipeline/schedule.h"
#include "plan/pipeline/solve.h"

namespace pacer::pipeline {
namespace {

/// A step has strayed when it is off its plan by this share of the time that was left.
constexpr double notable_straying = 0.03;
constexpr double least_straying_s = 1;
/// One that outlasts its forecast is taken to need this share of that straying more.
constexpr double overrun_to_come = 0.5;
/// The end is at risk when this much of the way from its median to its bound is past the deadline.
constexpr double risky_margin = 0.35;

}  // namespace

LiveDivision::LiveDivision(Workflow whole)
    : whole_(std::move(whole)),
      standings_(whole_.steps.size()),
      dues_s_(whole_.steps.size()),
      caps_(whole_.steps.size()) {}

void LiveDivision::replace(int step, Step changed) {
  changed.deadline_s = whole_.steps[step].deadline_s;
  whole_.steps[step] = std::move(changed);
  is_stale_ = true;
}

void LiveDivision::move_the_deadline(double deadline_s) {
  whole_.deadline_s = deadline_s;
  is_stale_ = true;
}

void LiveDivision::settle(int step, Standing::Phase phase) {
  is_stale_ = is_stale_ || standings_[step].phase != phase;
  standings_[step].phase = phase;
  caps_[step] = 0;
}

/// A running step keeps its share, unless the end is in danger, it cannot hold it, or nothing would gain by
/// it.
void LiveDivision::move_the_share_of(int step) {
  const Placed& placed = schedule_.steps[step];
  double& due_s = dues_s_[step];
  if (is_at_risk()) {
    due_s = std::min(due_s, planned_at_s_ + placed.share_s);
    return;
  }
  double needed_s = whole_.graph.followers(step).empty() ? placed.latest_s : INFINITY;
  for (const int follower : whole_.graph.followers(step))
    needed_s = std::min(needed_s, schedule_.steps[follower].start_s);
  due_s = std::max(due_s, planned_at_s_ + std::min(needed_s, placed.latest_s));
}

void LiveDivision::divide(double now_s) {
  std::vector<Standing> standings = standings_;
  for (Standing& standing : standings) {
    Choice& choice = standing.choice;
    if (choice.time_s < now_s) choice.time_s = now_s + overrun_to_come * (now_s - choice.time_s);
  }
  left_ = what_is_left(whole_, standings, now_s);
  schedule_ = solve(left_);
  planned_at_s_ = now_s;
  is_stale_ = false;
  for (int step = 0; step < whole_.graph.size(); ++step) {
    if (standings_[step].phase == Standing::Phase::Running) move_the_share_of(step);
    if (standings_[step].phase == Standing::Phase::Waiting)
      dues_s_[step] = now_s + schedule_.steps[step].share_s;
  }
}

bool LiveDivision::review(double now_s) {
  const double notable_s = std::max(least_straying_s, notable_straying * std::abs(left_.deadline_s));
  bool runs_any = false;
  for (int step = 0; step < whole_.graph.size() && !is_stale_; ++step) {
    if (standings_[step].phase != Standing::Phase::Running) continue;
    runs_any = true;
    const double planned_s = planned_at_s_ + schedule_.steps[step].end_s;
    const bool has_strayed =
        std::abs(std::max(now_s, standings_[step].choice.time_s) - planned_s) > notable_s;
    is_stale_ = has_strayed && now_s - planned_at_s_ >= least_straying_s;
  }
  // Another scheduler may be slow to start the next step.
  if (!is_stale_ && (runs_any || now_s - planned_at_s_ < notable_s)) return false;
  divide(now_s);
  return true;
}

/// Nodes to spare are shared with the steps that will start while this one runs.
int LiveDivision::most_nodes_for(int step, int free_nodes) const {
  const std::vector<bool> is_downstream = whole_.graph.downstream_of(step);
  double wanted = 0;
  for (int other = 0; other < whole_.graph.size(); ++other) {
    const bool overlaps = standings_[other].phase == Standing::Phase::Waiting && !is_downstream[other] &&
                          schedule_.steps[other].start_s < schedule_.steps[step].end_s;
    wanted += overlaps || other == step ? choice_of(other).nodes : 0;
  }
  const int nodes = choice_of(step).nodes;
  return std::max(std::min(nodes, free_nodes), static_cast<int>(nodes / wanted * free_nodes));
}

std::optional<Allotment> LiveDivision::start(int step, double now_s, bool starts_anyway) {
  review(now_s);
  const Placed& placed = schedule_.steps[step];
  const Choice& choice = choice_of(step);
  const double in_use = sum(caps_);
  const auto free_nodes = static_cast<int>(std::max(0.0, whole_.max_nodes - in_use));
  const int fewest = std::ranges::min(left_.steps[step].choices, {}, &Choice::nodes).nodes;
  const bool must_wait =
      in_use > 0 && choice.nodes > 0 && (free_nodes < std::max(fewest, (choice.nodes + 1) / 2));
  if (must_wait && !starts_anyway) return std::nullopt;

  Allotment allotment{
      .cluster = {left_.steps[step].type_of(choice), choice.nodes},
      .most_nodes = choice.nodes == 0 ? 0 : std::max(fewest, most_nodes_for(step, free_nodes)),
      .confidence = confidence_for(step, left_),
      .latest_s = planned_at_s_ + placed.latest_s,
      .cost_share = placed.cost / std::max(1e-12, schedule_.cost)};
  if (left_.steps[step].is_guess)
    allotment.cost_share =
        1.0 / static_cast<double>(std::ranges::count(standings_, Standing::Phase::Waiting, &Standing::phase));
  allotment.cluster.nodes = std::min(choice.nodes, allotment.most_nodes);
  const auto heir = std::ranges::find(schedule_.steps, step, &Placed::kept_from);
  if (heir != schedule_.steps.end())
    allotment.nodes_handed_on = choice_of(static_cast<int>(heir - schedule_.steps.begin())).nodes;

  const double end_s = now_s + placed.end_s - placed.start_s;
  standings_[step] = {Standing::Phase::Running,
                      {choice.type, allotment.cluster.nodes, end_s, end_s + choice.upper_s - choice.time_s}};
  if (whole_.max_nodes < unlimited_nodes) caps_[step] = allotment.most_nodes;
  return allotment;
}

void LiveDivision::expect(int step, double end_s, double upper_s) {
  standings_[step].choice.time_s = end_s;
  standings_[step].choice.upper_s = upper_s;
}

std::optional<int> LiveDivision::heir_of(int step, int nodes, double now_s) {
  expect(step, now_s, now_s);
  standings_[step].choice.nodes = std::max(1, nodes);
  divide(now_s);
  const auto heir = std::ranges::find(schedule_.steps, step, &Placed::kept_from);
  if (heir == schedule_.steps.end() || heir->start_s > 0) return std::nullopt;
  // The division that named the heir stands, since it counts on the cluster.
  settle(step, Standing::Phase::Done);
  is_stale_ = false;
  return static_cast<int>(heir - schedule_.steps.begin());
}

bool LiveDivision::is_at_risk() const {
  const auto may_miss = [](double time_s, double upper_s, double deadline_s) {
    return time_s + risky_margin * (upper_s - time_s) > deadline_s;
  };
  for (size_t step = 0; step < left_.steps.size(); ++step) {
    if (may_miss(schedule_.steps[step].end_s, schedule_.steps[step].upper_s,
                 left_.steps[step].deadline_s.value_or(INFINITY)))
      return true;
  }
  return may_miss(schedule_.time_s, schedule_.upper_s, left_.deadline_s);
}

std::vector<int> LiveDivision::critical_path() const {
  std::vector<int> path = critical_path_of(left_, schedule_);
  std::erase_if(path, [&](int step) { return standings_[step].phase == Standing::Phase::Done; });
  return path;
}

}  // namespace pacer::pipeline
