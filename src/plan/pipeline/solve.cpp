#include "plan/pipeline/solve.h"

#include <algorithm>
#include <map>
#include <utility>

#include "plan/pipeline/schedule.h"
#include "plan/pipeline/shares.h"
#include "plan/pipeline/time_prices.h"

namespace pacer::pipeline {
namespace {

/// Pooling leaves about this much of a step's own margin. It only guides the search; each schedule is judged
/// by its true bound.
constexpr double pooled_margin = 0.7;
constexpr int stretches_tried = 7;
constexpr double least_stretch = 0.4;
constexpr double most_stretch = 1.3;
constexpr int most_rounds = 5;
constexpr size_t common_types_tried = 3;

/// Moves of single steps, and of pairs, are judged exactly, which is too slow for many steps.
constexpr int most_steps_moved = 40;
constexpr int most_steps_paired = 8;
constexpr int neighbours_tried = 6;
/// Where the deadline cannot be met, the last few percent of speed are not worth any price.
constexpr double as_fast_within = 1.02;

bool is_better_schedule(const Schedule& one, const Schedule& other) {
  return std::pair{std::max(1.0, one.excess), one.cost} <
         std::pair{std::max(1.0, other.excess), other.cost * (1 - 1e-9)};
}

std::vector<int> choices_in(const Schedule& schedule) {
  std::vector<int> choices;
  choices.reserve(schedule.steps.size());
  for (const Placed& placed : schedule.steps) choices.push_back(placed.choice);
  return choices;
}

/// What a round of the search holds a step to.
struct Limits {
  int most_nodes = unlimited_nodes;
  double boot_s = 0;

  bool operator==(const Limits&) const = default;
};

/// A step that has no choice within the limits, or of that type, keeps those nearest to them.
Ladder ladder_of(const Step& step, const Limits& limits, const std::optional<std::string>& type) {
  const bool has_the_type = type && std::ranges::count(step.types, *type, &InstanceType::name) > 0;
  const int most_nodes =
      std::max(limits.most_nodes, std::ranges::min(step.choices, {}, &Choice::nodes).nodes);
  Ladder all;
  for (int index = 0; index < std::ssize(step.choices); ++index) {
    const Choice& choice = step.choices[index];
    if (choice.nodes > most_nodes || (has_the_type && step.type_of(choice).name != *type)) continue;
    const double held_s = limits.boot_s + choice.time_s;
    all.push_back(
        {index, held_s + pooled_margin * (choice.upper_s - choice.time_s), step.cost_of(choice, held_s)});
  }
  if (all.empty()) all.push_back({0, limits.boot_s + step.choices.front().upper_s, 0});
  std::ranges::sort(all, {}, [](const Rung& rung) { return std::pair{rung.time_s, rung.cost}; });
  Ladder ladder;
  for (const Rung& rung : all) {
    if (ladder.empty() || rung.cost < ladder.back().cost) ladder.push_back(rung);
  }
  return ladder;
}

/// One type for all lets clusters be kept, so those that most steps can use are tried beside a free choice.
std::vector<std::optional<std::string>> types_to_try(const Workflow& workflow) {
  std::map<std::string, int> users;
  for (const Step& step : workflow.steps) {
    if (step.engine.empty() || step.types.size() == 1) continue;
    for (const InstanceType& type : step.types) ++users[type.name];
  }
  std::vector<std::optional<std::string>> types;
  for (const auto& [name, count] : users) {
    if (count > 1) types.emplace_back(name);
  }
  std::ranges::stable_sort(types, std::greater{},
                           [&](const auto& type) { return users.at(type.value_or("")); });
  types.resize(std::min(types.size(), common_types_tried));
  types.emplace_back();
  return types;
}

class Search {
 public:
  explicit Search(const Workflow& workflow)
      : workflow_(workflow),
        best_(schedule_for(workflow, std::vector<int>(workflow.steps.size()), workflow.max_nodes)) {}

  Schedule run() && {
    for (const std::optional<std::string>& type : types_to_try(workflow_)) search_rounds(type);
    if (workflow_.graph.size() <= most_steps_moved) {
      while (improve()) continue;
    }
    return std::move(best_);
  }

 private:
  bool consider(const std::vector<int>& choices) {
    Schedule schedule = schedule_for(workflow_, choices, workflow_.max_nodes);
    const bool is_better = is_better_schedule(schedule, best_);
    if (is_better) best_ = std::move(schedule);
    return is_better;
  }

  /// The cheapest that is on time if nodes were plenty, else the fastest.
  Schedule search_stretches(const std::vector<Ladder>& ladders) {
    std::optional<Schedule> found;
    double low = least_stretch;
    double high = most_stretch;
    for (int trial = 0; trial < stretches_tried; ++trial) {
      const double stretch = (low + high) / 2;
      const std::vector<int> choices = cheapest_within(workflow_, ladders, stretch);
      consider(choices);
      Schedule unhindered = schedule_for(workflow_, choices, unlimited_nodes);
      (unhindered.is_feasible() ? low : high) = stretch;
      if (!found || is_better_schedule(unhindered, *found)) found = std::move(unhindered);
    }
    return found.value_or(best_);
  }

  /// Each round learns from the last which steps keep a cluster, and which crowd each other.
  void search_rounds(const std::optional<std::string>& type) {
    std::vector<Limits> limits;
    limits.reserve(workflow_.steps.size());
    for (const Step& step : workflow_.steps) limits.push_back({workflow_.max_nodes, step.boot_s});
    for (int round = 0; round < most_rounds; ++round) {
      std::vector<Ladder> ladders;
      ladders.reserve(limits.size());
      for (size_t step = 0; step < limits.size(); ++step)
        ladders.push_back(ladder_of(workflow_.steps[step], limits[step], type));
      const Schedule unhindered = search_stretches(ladders);
      std::vector<Limits> tighter = limits;
      for (size_t step = 0; round == 0 && step < limits.size(); ++step)
        tighter[step].boot_s = unhindered.steps[step].boot_s;
      make_room(unhindered, tighter);
      if (std::exchange(limits, tighter) == tighter) return;
    }
  }

  /// Steps that would run at once on too many nodes give them up in proportion.
  void make_room(const Schedule& schedule, std::vector<Limits>& limits) const {
    const auto nodes_of = [&](int step) {
      return workflow_.steps[step].choices[schedule.steps[step].choice].nodes;
    };
    std::vector<int> running;
    for (const int started : schedule.order) {
      running.push_back(started);
      std::erase_if(running,
                    [&](int step) { return schedule.steps[step].end_s <= schedule.steps[started].start_s; });
      double nodes = 0;
      for (const int step : running) nodes += nodes_of(step);
      if (nodes <= workflow_.max_nodes) continue;
      for (const int step : running)
        limits[step].most_nodes =
            std::min(limits[step].most_nodes, static_cast<int>(nodes_of(step) / nodes * workflow_.max_nodes));
    }
  }

  /// Those nearest in time.
  [[nodiscard]] std::vector<int> neighbours_of(int step) const {
    const std::vector<Choice>& all = workflow_.steps[step].choices;
    const Choice& now = all[best_.steps[step].choice];
    std::vector<int> others;
    for (int index = 0; index < std::ssize(all); ++index) {
      if (&all[index] != &now) others.push_back(index);
    }
    std::ranges::stable_sort(others, {}, [&](int index) {
      return std::pair{all[index].type != now.type, std::abs(all[index].nodes - now.nodes)};
    });
    others.resize(std::min<size_t>(others.size(), neighbours_tried));
    return others;
  }

  bool improve_pair(int one, int other) {
    std::vector<int> choices = choices_in(best_);
    const std::vector<int> seconds = neighbours_of(other);
    bool has_improved = false;
    for (const int first : neighbours_of(one)) {
      for (const int second : seconds) {
        choices[one] = first;
        choices[other] = second;
        has_improved = consider(choices) || has_improved;
      }
    }
    return has_improved;
  }

  bool improve() {
    const int count = workflow_.graph.size();
    bool has_improved = false;
    for (int step = 0; step < count; ++step) {
      std::vector<int> choices = choices_in(best_);
      for (choices[step] = 0; choices[step] < std::ssize(workflow_.steps[step].choices); ++choices[step])
        has_improved = consider(choices) || has_improved;
    }
    for (int one = 0; one < count && count <= most_steps_paired; ++one) {
      for (int other = 0; other < one; ++other) has_improved = improve_pair(one, other) || has_improved;
    }
    return has_improved;
  }

  const Workflow& workflow_;
  Schedule best_;
};

Schedule nearest_at_a_fair_price(const Workflow& workflow, const Schedule& fastest) {
  Workflow eased = workflow;
  const auto ease = [&](double& deadline_s) {
    deadline_s = std::max(1e-3, deadline_s) * fastest.excess * as_fast_within;
  };
  ease(eased.deadline_s);
  for (Step& step : eased.steps) {
    if (step.deadline_s) ease(*step.deadline_s);
  }
  const Schedule cheaper = Search{eased}.run();
  return cheaper.is_feasible() ? schedule_for(workflow, choices_in(cheaper), workflow.max_nodes) : fastest;
}

}  // namespace

Schedule solve(Workflow workflow) {
  Schedule best;
  // A step with no history is left an even part of the time, or as much of that as the others can spare.
  for (const double part : {1.0, 0.5, 0.2, 0.02}) {
    const double guess_s = part * std::max(1.0, workflow.deadline_s) / workflow.graph.depth();
    for (Step& step : workflow.steps) {
      if (step.is_guess)
        step.choices.front().time_s = step.choices.front().upper_s =
            std::max(guess_s - step.boot_s, guess_s / 2);
    }
    best = Search{workflow}.run();
    if (best.is_feasible() || std::ranges::none_of(workflow.steps, &Step::is_guess)) break;
  }
  if (!best.is_feasible()) best = nearest_at_a_fair_price(workflow, best);
  add_shares(workflow, best);
  return best;
}

}  // namespace pacer::pipeline
