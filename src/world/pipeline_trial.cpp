#include "world/pipeline_trial.h"

#include <ranges>

#include "control/pipeline_steps.h"
#include "core/errors.h"
#include "plan/pipeline/shares.h"
#include "plan/pipeline/solve.h"
#include "plan/search.h"

namespace pacer::pipeline {
namespace {

constexpr int most_draws = 200;

struct Night {
  const Graph& graph;
  std::vector<Trial> trials;
  double deadline_s = 0;
  Weather weather;
};

/// The longest path through each step, by those times.
std::vector<double> longest_through(const Graph& graph, const std::vector<double>& times_s) {
  std::vector<double> before_s(graph.size());
  std::vector<double> after_s(graph.size());
  for (const int step : graph.order()) {
    for (const int earlier : graph.after(step))
      before_s[step] = std::max(before_s[step], before_s[earlier] + times_s[earlier]);
  }
  for (const int step : std::views::reverse(graph.order())) {
    for (const int later : graph.followers(step))
      after_s[step] = std::max(after_s[step], after_s[later] + times_s[later]);
  }
  for (int step = 0; step < graph.size(); ++step) before_s[step] += times_s[step] + after_s[step];
  return before_s;
}

Night draw_night(const Graph& graph, const std::vector<TrialDrawer>& drawers, uint64_t seed) {
  Night night{graph};
  std::vector<double> deadlines_s;
  night.weather = drawers.front().draw(seed, most_draws * graph.size()).scenario.weather;
  if (night.weather.input == 1) night.weather = {.name = "usual input"};
  for (int step = 0; step < graph.size(); ++step) {
    for (int attempt = 0; std::ssize(night.trials) == step; ++attempt) {
      if (attempt == most_draws)
        throw InputError({graph.name(step), "no size meets the deadlines that were drawn for this job",
                          "raise --max-nodes"});
      Trial trial = drawers[step].draw(seed, most_draws * step + attempt);
      trial.scenario.weather.input = night.weather.input;
      if (can_be_met(trial)) night.trials.push_back(std::move(trial));
    }
    deadlines_s.push_back(night.trials.back().inputs.spec.deadline.count());
  }
  night.deadline_s = std::ranges::max(longest_through(graph, deadlines_s));
  return night;
}

TrialResult steered_within(Trial trial, double time_s) {
  trial.inputs.spec.deadline = Seconds{std::max(1.0, time_s)};
  return run_trial(trial, *make_forecast(trial.inputs));
}

/// The steps' results as one. Only its first start counts as no resize.
TrialResult as_one(const Night& night, const std::vector<TrialResult>& results) {
  TrialResult whole;
  std::vector<double> times_s;
  for (const TrialResult& result : results) {
    times_s.push_back(result.finish.count());
    whole.cost += result.cost;
    whole.decisions.insert(whole.decisions.end(),
                           result.decisions.begin() + (whole.decisions.empty() ? 0 : 1),
                           result.decisions.end());
  }
  whole.finish = Seconds{std::ranges::max(longest_through(night.graph, times_s))};
  whole.met = whole.finish.count() <= night.deadline_s;
  return whole;
}

/// By the time that each job takes on a size of the middle of those drawn. A branch that is shorter than
/// another is stretched to it.
TrialResult divided_once(const Night& night) {
  const Graph& graph = night.graph;
  std::vector<double> times_s;
  for (const Trial& trial : night.trials) {
    const PolicyInputs& inputs = trial.inputs;
    const int nodes = std::clamp(inputs.spec.max_nodes / 3, 1, inputs.spec.max_nodes);
    times_s.push_back((inputs.spec.boot + inputs.predictor->forecast(inputs.setup_at(nodes)).time).count());
  }
  std::vector<double> rests_s(graph.size());
  for (const int step : std::views::reverse(graph.order())) {
    for (const int later : graph.followers(step))
      rests_s[step] = std::max(rests_s[step], rests_s[later] + times_s[later]);
  }
  std::vector<double> dues_s(graph.size());
  std::vector<TrialResult> results(graph.size());
  for (const int step : graph.order()) {
    double start_s = 0;
    for (const int earlier : graph.after(step)) start_s = std::max(start_s, dues_s[earlier]);
    const double share_s = (night.deadline_s - start_s) * times_s[step] / (times_s[step] + rests_s[step]);
    dues_s[step] = start_s + share_s;
    results[step] = steered_within(night.trials[step], share_s);
  }
  return as_one(night, results);
}

/// The cheapest fixed sizes, each on a cluster of its own, known only afterwards.
TrialResult in_hindsight(const Night& night) {
  Workflow workflow{night.graph, {}, night.deadline_s};
  std::vector<std::vector<TrialResult>> tried;
  for (Trial trial : night.trials) {
    const RunSpec& spec = trial.inputs.spec;
    Step& step = workflow.steps.emplace_back(Step{.types = {spec.type}, .choices = {}, .bill = spec.bill});
    tried.emplace_back();
    for (const int nodes : distinct_sizes(spec.min_nodes, spec.max_nodes)) {
      trial.inputs.start_nodes = nodes;
      const double time_s =
          tried.back().emplace_back(run_trial(trial, *make_fixed(trial.inputs))).finish.count();
      step.choices.push_back({0, nodes, time_s, time_s});
    }
  }
  const Schedule best = solve(workflow);
  std::vector<TrialResult> results;
  results.reserve(tried.size());
  for (int step = 0; step < night.graph.size(); ++step)
    results.push_back(tried[step][best.steps[step].choice]);
  return as_one(night, results);
}

/// As a real run does at each start, it sees only the steps that have ended by then.
class Redivision {
 public:
  Redivision(const Night& night, bool keeps_clusters)
      : night_(night),
        trials_(night.trials),
        keeps_clusters_(keeps_clusters),
        standings_(trials_.size()),
        results_(trials_.size()),
        ends_s_(trials_.size(), INFINITY) {
    plan_with_input(1);
  }

  TrialResult run() && {
    start_ready_steps(0, -1);
    for (size_t ended = 0; ended < trials_.size(); ++ended) {
      const auto step = static_cast<int>(std::ranges::min_element(ends_s_) - ends_s_.begin());
      const double now_s = std::exchange(ends_s_[step], INFINITY);
      if (ended == 0 && night_.weather.input != 1) plan_with_input(night_.weather.input);
      standings_[step].choice = {0, results_[step].decisions.back().nodes, now_s, now_s};
      start_ready_steps(now_s, step);
      standings_[step].phase = Standing::Phase::Done;
    }
    return as_one(night_, results_);
  }

 private:
  void plan_with_input(double factor) {
    whole_ = {night_.graph, {}, night_.deadline_s, trials_.front().inputs.spec.confidence};
    for (Trial& trial : trials_) {
      Question& question = trial.inputs.question;
      if (question.input_mb)
        *question.input_mb *= factor;
      else
        question.input_factor = factor;
      whole_.steps.push_back(step_of({trial.inputs}));
      if (keeps_clusters_) whole_.steps.back().engine = "simulated";
    }
  }

  void start_ready_steps(double now_s, int ended) {
    const auto is_over = [&](int step) {
      return step == ended || standings_[step].phase == Standing::Phase::Done;
    };
    const Workflow left = what_is_left(whole_, standings_, now_s);
    std::optional<Schedule> schedule;
    for (const int step : night_.graph.order()) {
      if (standings_[step].phase != Standing::Phase::Waiting ||
          !std::ranges::all_of(night_.graph.after(step), is_over))
        continue;
      if (!schedule) schedule = solve(left);
      start(step, left, *schedule, now_s, ended);
    }
  }

  void start(int step, const Workflow& left, const Schedule& schedule, double now_s, int ended) {
    const Placed& placed = schedule.steps[step];
    const int nodes = left.steps[step].choices[placed.choice].nodes;
    Trial trial = trials_[step];
    RunSpec& spec = trial.inputs.spec;
    spec.confidence = confidence_for(step, left);
    if (ended >= 0 && placed.kept_from == ended) {
      trial.scenario.nodes_at_hand = standings_[ended].choice.nodes;
      trial.scenario.weather.moment -= std::exchange(spec.boot, spec.period);
      trial.inputs.start_nodes = nodes;
    }
    const auto heir = std::ranges::find(schedule.steps, step, &Placed::kept_from);
    if (heir != schedule.steps.end())
      spec.nodes_handed_on = left.steps[heir - schedule.steps.begin()].choices[heir->choice].nodes;
    results_[step] = steered_within(trial, placed.share_s);
    ends_s_[step] = now_s + results_[step].finish.count();
    standings_[step] = {Standing::Phase::Running, {0, nodes, now_s + placed.end_s, now_s + placed.share_s}};
  }

  const Night& night_;
  std::vector<Trial> trials_;
  const bool keeps_clusters_;
  Workflow whole_;
  std::vector<Standing> standings_;
  std::vector<TrialResult> results_;
  std::vector<double> ends_s_;  ///< Of those that run.
};

}  // namespace

const std::vector<Division>& divisions() {
  static const std::vector<Division> all = {
      {"forecast", "divided anew at each start, on kept clusters"},
      {"apart", "the same, each job on a cluster of its own"},
      {"proportional", "divided once, in proportion to the jobs' times"},
      {hindsight_name, "the cheapest fixed sizes, known only afterwards"}};
  return all;
}

PlayedTrial play_pipeline(const Graph& graph, const std::vector<TrialDrawer>& drawers, uint64_t seed,
                          const std::vector<std::string>& names) {
  const Night night = draw_night(graph, drawers, seed);
  PlayedTrial played{seed, night.weather, night.trials.front().inputs.spec};
  played.spec.deadline = Seconds{night.deadline_s};
  for (const std::string& name : names) {
    if (name == "proportional")
      played.results.push_back(divided_once(night));
    else
      played.results.push_back(name == hindsight_name ? in_hindsight(night)
                                                      : Redivision{night, name != "apart"}.run());
  }
  return played;
}

}  // namespace pacer::pipeline
