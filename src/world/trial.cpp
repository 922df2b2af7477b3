#include "world/trial.h"

#include <fmt/core.h>

#include "core/errors.h"
#include "core/statistics.h"
#include "plan/search.h"
#include "sim/makespan.h"
#include "sim/profile.h"
#include "world/dice.h"
#include "world/recorder.h"

namespace pacer {
namespace {

constexpr double boot_share = 0.15;
constexpr int least_max_nodes = 12;
constexpr int most_hidden_runs = 10;
constexpr int most_folds = 3;
constexpr int copies_of_a_lone_run = 8;
constexpr double task_noise = 0.1;
constexpr double run_noise = 0.05;
constexpr int decisions_per_run = 60;
constexpr int polls_per_decision = 4;

/// Another run of the same job, as far as one can be made up: all that a lone run's policy may know.
PastRun noisy_copy(const PastRun& run, uint64_t seed) {
  Dice dice{seed};
  Workload workload = slowed(workload_of(*run.trace), dice.factor(run_noise));
  for (StageWork& stage : workload.stages) {
    std::vector<float> tasks_s = stage.tasks.seconds();
    for (float& time_s : tasks_s) time_s *= static_cast<float>(dice.factor(task_noise));
    stage.tasks = Durations{std::move(tasks_s)};
  }
  Trace trace = record(workload, recorded_capacity(workload));
  trace.engine = run.trace->engine;
  trace.settings = run.trace->settings;
  std::map<int, int> position;
  for (Stage& stage : trace.stages) {
    const int source = workload.stages[stage.id].source;
    const Stage& original = run.trace->stages[source];
    position[source] = static_cast<int>(&stage - trace.stages.data());
    stage.totals = original.totals;
    // Else a task that is long for its data would seem to have waited for a crowded disk.
    const std::vector<Task> original_tasks = first_attempts(original);
    for (Task& task : stage.tasks)
      task.read_mb = original_tasks[task.partition * original_tasks.size() / stage.tasks.size()].read_mb;
    stage.cached_mb = original.cached_mb;
    if (position.contains(original.cache_source)) stage.cache_source = position[original.cache_source];
  }
  for (size_t i = 0; i < trace.executors.size(); ++i)
    trace.executors[i].host = std::to_string(i / workload.shape.executors_per_node);
  PastRun copy = run;
  copy.runtime = Seconds{trace.end_s};
  copy.resized = false;
  copy.trace = std::make_shared<const Trace>(std::move(trace));
  return copy;
}

Weather draw_standard_weather(Dice& dice, Seconds from, Seconds to) {
  const Seconds moment{dice.between(from.count(), to.count())};
  const double roll = dice.between(0, 1);
  if (roll < 0.4) return {};
  if (roll < 0.6) return {.name = "slowdown", .slowdown = dice.between(1.1, 1.4), .moment = moment};
  if (roll < 0.7) return {.name = "stragglers", .straggler_share = 0.1};
  if (roll < 0.8) return {.name = "lost node", .nodes_lost = 1, .moment = moment};
  if (roll < 0.9) return {.name = "larger input", .input = dice.between(1.1, 1.5)};
  return {.name = "smaller input", .input = dice.between(0.5, 0.9)};
}

Weather draw_rough_weather(Dice& dice, Seconds from, Seconds to) {
  const auto some_time = [&] { return Seconds{dice.between(from.count(), to.count())}; };
  const Seconds moment = some_time();
  const double roll = dice.between(0, 1);
  if (roll < 0.2) return {};
  if (roll < 0.5) {
    const Seconds other = some_time();
    return {.name = "slow spell",
            .slowdown = dice.between(1.3, 2),
            .moment = std::min(moment, other),
            .slow_until = std::max(moment, other)};
  }
  if (roll < 0.65) return {.name = "two lost nodes", .nodes_lost = 2, .moment = moment};
  if (roll < 0.8) return {.name = "slow boots", .boot = 2};
  return {.name = "other input", .input = dice.between(0.5, 2)};
}

std::optional<TrialResult> cheapest_among(const std::vector<int>& sizes, const Trial& trial,
                                          bool any_will_do) {
  const RunSpec& spec = trial.inputs.spec;
  const Workload workload = with_input(trial.scenario.truth, trial.scenario.weather.input);
  std::optional<TrialResult> best;
  PolicyInputs inputs = trial.inputs;
  for (const int nodes : sizes) {
    if (best && any_will_do) break;
    // A calm replay after the quickest boot, less a tenth for a luckier order of tasks, rules most sizes out.
    const Seconds at_best =
        0.7 * spec.boot +
        Seconds{0.9 * replay_s(workload, {nodes * spec.slots_per_node, workload.shape.storage_mb_per_slot})};
    if (at_best > spec.deadline || (best && spec.bill.cost(spec.type, nodes, at_best) > best->cost)) continue;
    inputs.start_nodes = nodes;
    TrialResult result = run_trial(trial, *make_fixed(inputs));
    if (result.met && (!best || result.cost < best->cost)) best = std::move(result);
  }
  return best;
}

Fleet::Options fleet_options_for(const RunSpec& spec, Seconds poll) {
  return {.store = "world",
          .run = "trial",
          .lease = spec.deadline,
          .list_lag = spec.boot + spec.period,
          .retry = poll};
}

RentedOptions rented_options_for(const RunSpec& spec, Seconds poll) {
  return {.spec = spec, .poll = poll, .patience = patience_in(spec)};
}

}  // namespace

Patience patience_in(const RunSpec& spec) {
  return {.join = 3 * spec.boot + spec.deadline / 4, .lease = spec.deadline};
}

SimulatedPacer::SimulatedPacer(World& world, const Trial& trial)
    : poll_(trial.inputs.spec.period / polls_per_decision),
      logbook_(world.journal(), world.clock()),
      fleet_(world.provider(), logbook_, fleet_options_for(trial.inputs.spec, poll_)),
      cluster_(fleet_, world.engine(), rented_options_for(trial.inputs.spec, poll_)) {}

JobEnding SimulatedPacer::steer_by(const Policy& policy, std::function<void(const Snapshot&)> on_step) {
  return steer(cluster_, policy, logbook_, {.poll = poll_, .on_step = std::move(on_step)});
}

TrialResult run_trial(const Trial& trial, const Policy& policy) {
  World world{trial.scenario};
  SimulatedPacer pacer{world, trial};
  std::vector<Seconds> bounds;
  const JobEnding ending = pacer.steer_by(policy, [&](const Snapshot& step) {
    if (step.decision.finish) bounds.push_back(step.decision.finish->upper);
  });
  pacer.cluster().close();
  const auto held = std::ranges::count_if(bounds, [&](Seconds bound) { return ending.at <= bound; });
  return {.met = ending.outcome == Outcome::Succeeded && ending.at <= trial.inputs.spec.deadline,
          .finish = ending.at,
          .cost = pacer.cluster().usage().cost,
          .decisions = pacer.ledger().decisions(),
          .bound_held =
              bounds.empty() ? std::nullopt : std::optional{static_cast<double>(held) / count_of(bounds)}};
}

std::optional<TrialResult> hindsight(const Trial& trial) {
  const RunSpec& spec = trial.inputs.spec;
  return cheapest_among(distinct_sizes(spec.min_nodes, spec.max_nodes), trial, false);
}

bool can_be_met(const Trial& trial) {
  const RunSpec& spec = trial.inputs.spec;
  std::vector<int> sizes = distinct_sizes(spec.min_nodes, spec.max_nodes);
  // Deadlines are drawn for half the largest size at most, so the sizes from there on are the likeliest.
  std::ranges::rotate(sizes, std::ranges::lower_bound(sizes, spec.max_nodes / 2));
  return cheapest_among(sizes, trial, true).has_value();
}

TrialDrawer::TrialDrawer(const Experience& experience, const Catalog& catalog, TrialOptions options)
    : options_(std::move(options)) {
  const std::vector<PastRun>& runs = experience.runs();
  const PredictorOptions fitting{.confidence = options_.confidence,
                                 .fit = {.parallelism_follows_cluster = false}};
  for (int index = count_of(runs) - 1; index >= 0 && count_of(hidden_) < most_hidden_runs; --index) {
    if (!runs[index].trace) continue;
    // Costs are averaged over the trials, so all must have one unit.
    const std::string& unit = experience.configuration_of(runs[index]).setup.type.cost_unit;
    if (!hidden_.empty() && unit != cost_unit()) continue;
    Hidden hidden{.truth = workload_of(*runs[index].trace),
                  .setup = experience.configuration_of(runs[index]).setup};
    hidden.setup.input_mb = runs[index].input_mb;
    hidden.run = index;
    // Every policy runs the same command, so no stage's task count follows its choice of size.
    for (StageWork& stage : hidden.truth.stages) {
      if (stage.partitioning == Partitioning::FollowsCluster) stage.partitioning = Partitioning::Fixed;
      stage.splitting = {};
    }
    hidden.max_nodes = options_.max_nodes.value_or(std::max(least_max_nodes, useful_nodes(hidden.truth)));
    for (int copy = 0; copy < (runs.size() == 1 ? copies_of_a_lone_run : 1); ++copy) {
      std::vector<PastRun> known = runs;
      known.erase(known.begin() + index);
      if (known.empty()) known.push_back(noisy_copy(runs[index], copy));
      hidden.predictor =
          std::make_shared<const Predictor>(Experience{experience.job(), std::move(known), catalog}, fitting);
      hidden_.push_back(hidden);
    }
  }
  if (hidden_.empty()) {
    throw InputError(
        {.cause = fmt::format("a backtest replays a log, and '{}' has only a run table", experience.job()),
         .remedy = "import an event log or a job history of it"});
  }
  if (options_.train) train_folds(experience, catalog);
}

void TrialDrawer::train_folds(const Experience& experience, const Catalog& catalog) {
  const std::vector<PastRun>& runs = experience.runs();
  const int folds = runs.size() == 1 ? 1 : std::min(most_folds, count_of(hidden_));
  for (int fold = 0; fold < folds; ++fold) {
    std::vector<PastRun> known = runs;
    for (int index = fold; index < count_of(hidden_); index += folds)
      known[hidden_[index].run].flaw = "hidden";
    std::erase_if(known, [](const PastRun& run) { return run.flaw == "hidden"; });
    if (std::ranges::none_of(known, [](const PastRun& run) { return run.trace != nullptr; }))
      known.push_back(noisy_copy(runs[hidden_[fold].run], 0));
    const std::shared_ptr<const Network> network =
        options_.train({experience.job(), std::move(known), catalog});
    for (int index = fold; index < count_of(hidden_); index += folds) hidden_[index].network = network;
  }
}

Trial TrialDrawer::draw(uint64_t seed, int attempt) const {
  Dice dice{seed, uint64_t{1'000'000} + attempt};
  const Hidden& hidden = hidden_[dice.below(count_of(hidden_))];
  const Shape& shape = hidden.truth.shape;
  const int slots_per_node = shape.slots_per_executor * shape.executors_per_node;
  const int nodes = std::max(
      1, static_cast<int>(std::lround(dice.between(hidden.max_nodes / 6.0, hidden.max_nodes / 2.0))));
  const Seconds time{replay_s(hidden.truth, {nodes * slots_per_node, shape.storage_mb_per_slot})};
  const double stretch = dice.between(1, 1.3);
  const Seconds deadline =
      options_.boot ? stretch * (*options_.boot + time) : stretch * time / (1 - boot_share * stretch);
  const Seconds boot = options_.boot.value_or(boot_share * deadline);
  // The standard boot stands for all of a join. A user's own is the machine's, and the log shows the rest.
  const Seconds executor_start{options_.boot ? hidden.truth.join_s(0, 1) : 0};
  const Seconds period = deadline / decisions_per_run;
  const RunSpec spec{.deadline = deadline,
                     .confidence = options_.confidence,
                     .max_nodes = hidden.max_nodes,
                     .type = hidden.setup.type,
                     .slots_per_node = slots_per_node,
                     .bill = options_.bill,
                     .boot = boot,
                     .join = boot + executor_start,
                     .exit_lag = period / polls_per_decision,
                     .period = period};
  const Predictor* predictor = hidden.predictor.get();
  Question announced{.input_mb = hidden.setup.input_mb};
  for (const auto& [name, value] : hidden.setup.parameters) {
    if (predictor->experience().latest().parameters.contains(name)) announced.parameters[name] = value;
  }
  const Weather weather = options_.is_rough ? draw_rough_weather(dice, boot, boot + time)
                                            : draw_standard_weather(dice, boot, boot + time);
  return {{.truth = hidden.truth,
           .slots_per_node = slots_per_node,
           .boot = boot,
           .executor_start = executor_start,
           .weather = weather,
           .seed = static_cast<uint64_t>(dice.below(1 << 30))},
          {.spec = spec, .predictor = predictor, .question = announced, .network = hidden.network}};
}

}  // namespace pacer
