#include "plan/pipeline/shares.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "plan/pipeline/schedule.h"

namespace pacer::pipeline {
namespace {

/// A step whose bound is tight still gets some of the time that is left over.
constexpr double least_margin = 0.1;
constexpr double confidence_before_others = 0.8;

/// What comes after a step, along the path that is most pressed for time.
struct Rest {
  double latest_s = 0;  ///< The step's end that leaves the rest just their medians.
  double weight = 0;
};

}  // namespace

void add_shares(const Workflow& workflow, Schedule& schedule) {
  const Graph& graph = workflow.graph;
  const auto weight_of = [&](int step) {
    const Choice& choice = workflow.steps[step].choices[schedule.steps[step].choice];
    return choice.upper_s - choice.time_s + least_margin * choice.time_s;
  };
  const auto length_s = [&](int step) { return schedule.steps[step].end_s - schedule.steps[step].start_s; };
  std::vector<Rest> rests;
  for (int step = 0; step < graph.size(); ++step) {
    rests.push_back({std::min(workflow.deadline_s, workflow.steps[step].deadline_s.value_or(INFINITY))});
    schedule.steps[step].latest_s = rests.back().latest_s;
  }
  for (const int step : std::views::reverse(schedule.order)) {
    const Rest through{rests[step].latest_s - length_s(step), rests[step].weight + weight_of(step)};
    const Placed& placed = schedule.steps[step];
    const double fastest_s =
        placed.boot_s + std::ranges::min(workflow.steps[step].choices, {}, &Choice::time_s).time_s;
    for (const int earlier : awaited_by(step, graph, schedule)) {
      if (through.latest_s - through.weight < rests[earlier].latest_s - rests[earlier].weight)
        rests[earlier] = through;
      schedule.steps[earlier].latest_s =
          std::min(schedule.steps[earlier].latest_s, placed.latest_s - fastest_s);
    }
  }
  for (const int step : schedule.order) {
    double start_s = 0;
    for (const int earlier : awaited_by(step, graph, schedule))
      start_s = std::max(start_s, schedule.steps[earlier].share_s);
    const double end_s = start_s + length_s(step);
    const double part = weight_of(step) / std::max(1e-9, weight_of(step) + rests[step].weight);
    Placed& placed = schedule.steps[step];
    placed.share_s = std::min(placed.latest_s, end_s + part * (rests[step].latest_s - end_s));
    placed.share_s = std::max(placed.share_s, start_s);
  }
}

double confidence_for(int step, const Workflow& workflow) {
  const std::vector<int>& followers = workflow.graph.followers(step);
  const auto can_hurry = [&](int follower) { return workflow.steps[follower].choices.size() > 1; };
  const bool can_be_made_up_for =
      !workflow.steps[step].deadline_s && !followers.empty() && std::ranges::all_of(followers, can_hurry);
  return can_be_made_up_for ? std::min(workflow.confidence, confidence_before_others) : workflow.confidence;
}

Workflow what_is_left(Workflow whole, const std::vector<Standing>& standings, double now_s) {
  whole.deadline_s -= now_s;
  for (size_t index = 0; index < standings.size(); ++index) {
    Step& step = whole.steps[index];
    const Standing& standing = standings[index];
    // A deadline that is past can be met by nothing, and must not set the pace of all the rest.
    if (step.deadline_s)
      step.deadline_s = *step.deadline_s > now_s ? std::optional{*step.deadline_s - now_s} : std::nullopt;
    if (standing.phase == Standing::Phase::Done) step = {};
    if (standing.phase != Standing::Phase::Running) continue;
    Choice left = standing.choice;
    left.time_s = std::max(0.0, left.time_s - now_s);
    left.upper_s = std::max(left.time_s, left.upper_s - now_s);
    step.choices = {left};
    step.boot_s = step.input_spread = 0;
    step.is_guess = false;
    step.is_running = true;
  }
  return whole;
}

}  // namespace pacer::pipeline
