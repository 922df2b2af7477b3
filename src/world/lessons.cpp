#include "world/lessons.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <set>

#include "control/deadline/outlook.h"
#include "core/statistics.h"
#include "sim/profile.h"
#include "world/dice.h"

namespace pacer {
namespace {

constexpr int moments_per_run = 10;
constexpr double lesson_run_noise = 0.05;
constexpr int tuning_trials = 80;
constexpr double tuning_met_share = 0.96;

/// Far from the seeds of any backtest.
constexpr uint64_t first_lesson_seed = uint64_t{1} << 52;

std::vector<Lesson> lessons_in(const Outline& outline, const Trace& trace, double slots,
                               std::optional<double> input_mb, Dice dice,
                               const std::vector<Sample>* samples = nullptr, double began_s = 0) {
  std::vector<Lesson> lessons;
  for (int moment = 0; moment < moments_per_run; ++moment) {
    const double at_s = trace.end_s * (moment + dice.between(0, 1)) / moments_per_run;
    lessons.push_back(
        {views_of(outline, frames_until(outline, trace_until(trace, at_s), at_s, samples, began_s), slots,
                  input_mb),
         at_s, trace.end_s - at_s});
  }
  return lessons;
}

}  // namespace

Outline outline_for(const TrialDrawer& drawer, const Experience& experience) {
  const RunSpec spec = drawer.draw(0, 0).inputs.spec;
  Workload workload = workload_of(*experience.exemplar()->trace);
  workload.input_mb = experience.exemplar()->input_mb;
  return outline_of(workload, std::max(1, spec.max_nodes / 3) * spec.slots_per_node);
}

std::vector<Lesson> world_lessons(const TrialDrawer& drawer, const Outline& outline, uint64_t seed,
                                  int runs) {
  std::vector<Lesson> lessons(static_cast<size_t>(runs) * moments_per_run);
  tbb::parallel_for(0, runs, [&](int index) {
    const uint64_t own_seed = first_lesson_seed + (seed << 20) + index;
    Dice dice{own_seed};
    Trial trial = drawer.draw(own_seed, 0);
    RunSpec& spec = trial.inputs.spec;
    const int nodes = static_cast<int>(std::lround(
        std::exp(dice.between(std::log(std::max(1.0, spec.max_nodes / 8.0)), std::log(spec.max_nodes)))));
    const Capacity capacity{nodes * spec.slots_per_node, trial.scenario.truth.shape.storage_mb_per_slot};
    const double usual_s = replay_s(trial.scenario.truth, capacity);
    trial.scenario.truth = slowed(trial.scenario.truth, dice.factor(lesson_run_noise));
    trial.scenario.weather.moment = spec.boot + Seconds{dice.between(0, usual_s)};
    trial.inputs.start_nodes = nodes;
    World world{trial.scenario};
    const JobEnding ending = SimulatedPacer{world, trial}.steer_by(*make_fixed(trial.inputs));
    Trace trace = *world.engine().take_history();
    trace.end_s = ending.at.count() - trace.started_at;
    std::vector<Lesson> own =
        lessons_in(outline, trace, capacity.slots, trial.inputs.question.input_mb, dice);
    for (Lesson& lesson : own) lesson.slowdown = trace.end_s / usual_s;
    std::ranges::move(own, lessons.begin() + index * moments_per_run);
  });
  return lessons;
}

std::vector<Lesson> real_lessons(const Outline& outline, const PastRun& run,
                                 const std::vector<Sample>& samples, double began_s) {
  return lessons_in(outline, *run.trace, shape_of(*run.trace).slots, run.input_mb, Dice{first_lesson_seed},
                    &samples, began_s);
}

std::vector<double> forecast_left_s(const Predictor& predictor, const PastRun& run,
                                    const std::vector<Lesson>& lessons) {
  const Shape shape = shape_of(*run.trace);
  const RunSpec spec{.deadline = run.runtime,
                     .max_nodes = shape.nodes(),
                     .type = predictor.experience().latest().type,
                     .slots_per_node = shape.slots_per_executor * shape.executors_per_node,
                     .period = run.runtime / 60};
  const Expectation expectation = expect({spec, &predictor, {.input_mb = run.input_mb}}, shape.nodes());
  std::vector<double> left_s;
  for (const Lesson& lesson : lessons) {
    const Trace trace = trace_until(*run.trace, lesson.elapsed_s);
    Observation seen{.now = Seconds{lesson.elapsed_s}, .wanted = shape.nodes(), .trace = &trace};
    std::set<std::string> hosts;
    for (int index = 0; index < count_of(trace.executors); ++index) {
      const Executor& executor = trace.executors[index];
      if (executor.slots > 0 && executor.added_s <= lesson.elapsed_s && !executor.removed_s &&
          hosts.insert(executor.host).second)
        seen.nodes.push_back({executor.host, NodeState::Working, {}, index});
    }
    seen.nodes.resize(std::max(count_of(seen.nodes), shape.nodes()));
    left_s.push_back(
        (Outlook{expectation, spec, seen, Outlook::SlowNodes::Keep}.finish_at(shape.nodes()) - seen.now)
            .count());
  }
  return left_s;
}

Tensors tensors_of(const Outline& outline, const std::vector<Lesson>& lessons) {
  const long count = std::ssize(lessons);
  Tensors tensors = {{"configuration", {{count, configuration_width}, {}}},
                     {"speed", {{count, view_window, speed_width}, {}}},
                     {"utilisation", {{count, view_window, utilisation_width}, {}}},
                     {"left", {{count}, {}}},
                     {"total", {{count}, {}}}};
  const auto append = [&](const char* name, const std::vector<float>& values) {
    std::ranges::copy(values, std::back_inserter(tensors[name].values));
  };
  for (const Lesson& lesson : lessons) {
    append("configuration", lesson.views.configuration);
    append("speed", lesson.views.speed);
    append("utilisation", lesson.views.utilisation);
    append("left", {static_cast<float>(lesson_target(outline, lesson.left_s))});
    append("total", {static_cast<float>(lesson_target(outline, lesson.elapsed_s + lesson.left_s))});
  }
  return tensors;
}

Trigger tuned_trigger(const TrialDrawer& drawer, const Network& network, uint64_t seed) {
  std::vector<Trial> trials(tuning_trials);
  tbb::parallel_for(0, tuning_trials, [&](int index) {
    for (int attempt = 0; attempt < 20; ++attempt) {
      trials[index] = drawer.draw(2 * first_lesson_seed + (seed << 20) + index, attempt);
      if (can_be_met(trials[index])) return;
    }
  });
  constexpr double papers_wait = Trigger{}.wait;
  std::pair<int, Trigger> best{-1, {}};
  for (const Trigger trigger : {Trigger{},
                                {1, papers_wait},
                                {0.96, papers_wait},
                                {0.96, 0},
                                {0.92, 0},
                                {0.88, 0},
                                {0.84, 0},
                                {0.78, 0}}) {
    const auto tried = std::make_shared<const Network>(Network{network.outline, network.weights, trigger});
    std::atomic<int> met = 0;
    tbb::parallel_for(0, tuning_trials, [&](int index) {
      trials[index].inputs.network = tried;
      met += run_trial(trials[index], *make_multiview(trials[index].inputs)).met ? 1 : 0;
    });
    if (met > best.first) best = {met, trigger};
    if (met >= tuning_met_share * tuning_trials) break;
  }
  return best.second;
}

}  // namespace pacer
