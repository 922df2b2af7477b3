#include "savings/subject.h"

#include <ranges>

#include "core/statistics.h"
#include "sim/makespan.h"
#include "sim/profile.h"

namespace pacer::savings {
namespace {

constexpr int candidates_for_typical = 5;
constexpr int recent_count = 15;
constexpr int runs_of_a_size = 3;
constexpr int runs_of_a_habit = 3;
constexpr int most_runs_fitted = 18;

/// The bound counts on only this much of what the simulator gains by a remedy.
constexpr double trusted_gain = 0.5;
/// Tasks that are packed closer are slowed a little even where none has to wait.
constexpr double least_exposure = 0.1;

const KnownRun& typical_of(const Runs& current) {
  Runs logs;
  for (const KnownRun* known : std::views::reverse(current)) {
    if (known->run.trace && count_of(logs) < candidates_for_typical) logs.push_back(known);
  }
  std::ranges::stable_sort(logs, {}, [](const KnownRun* known) { return known->run.runtime; });
  return *logs[logs.size() / 2];
}

/// Runs at other sizes correct the simulator. Without any, the typical run says all that the others do.
Predictor predictor_for(const Evidence& evidence, const KnownRun& typical, const Catalog& catalog,
                        const Terms& terms) {
  std::vector<PastRun> runs = {typical.run};
  std::map<int, int> taken = {{typical.run.slots, runs_of_a_size}};
  for (const KnownRun& other : std::views::reverse(evidence.runs)) {
    const bool tells = other.run.flaw.empty() && !other.run.resized && differ_only_in_size(other, typical) &&
                       !differences(other, typical).empty();
    if (tells && count_of(runs) < most_runs_fitted && taken[other.run.slots]++ < runs_of_a_size)
      runs.push_back(other.run);
  }
  std::ranges::reverse(runs);
  const PredictorOptions options{runs.size() > 1 ? "auto" : "replay", terms.confidence};
  return {Experience{evidence.job, std::move(runs), catalog}, options};
}

auto recent_of(const Runs& runs) { return runs | std::views::reverse | std::views::take(recent_count); }

double largest_input_over(const KnownRun& typical, const Runs& current) {
  double ratio = 1;
  for (const KnownRun* known : recent_of(current)) {
    if (known->run.input_mb && typical.run.input_mb)
      ratio = std::max(ratio, *known->run.input_mb / *typical.run.input_mb);
  }
  return ratio;
}

double mean_join_s(const Workload& workload) { return mean(workload.joins_s); }

}  // namespace

Subject::Subject(const Evidence& known, Runs latest, const Catalog& prices, const Terms& wanted)
    : evidence(known),
      catalog(prices),
      terms(wanted),
      current(std::move(latest)),
      typical(typical_of(current)),
      log(*typical.run.trace),
      as_it_is{
          workload_of(log), executor_shape_of(log), {catalog, terms.tariff, typical.run.instance_type, &log}},
      shape(as_it_is.workload.shape),
      predictor(predictor_for(evidence, typical, catalog, terms)),
      heaviest_input_(largest_input_over(typical, current)),
      replayed_now_s_(std::max(1e-3, replayed_s(as_it_is, shape.executors))),
      forecast_now_(forecast_at(shape.executors)),
      margin_(run_to_run_margin()) {
  now_ = prospect(as_it_is, shape.executors);
}

bool Subject::is_elastic() const {
  return log.is_set("spark.dynamicAllocation.enabled") ||
         (log.origin.platform == Platform::Databricks && shape.resized);
}

bool Subject::is_a_session() const {
  const bool is_a_shell = log.name == "Spark shell" || log.name == "PySparkShell";
  return is_a_shell && log.origin.job_title.empty() && log.origin.job_id.empty() &&
         count_of(current) < runs_of_a_habit;
}

int Subject::executor_step() const {
  return as_it_is.rates.node() ? std::max(1, shape.executors_per_node) : 1;
}

Capacity Subject::capacity_of(const Proposal& proposal, int executors) const {
  const int slots = executors == shape.executors ? shape.slots : executors * shape.slots_per_executor;
  return {slots, proposal.workload.shape.storage_mb_per_slot};
}

double Subject::replayed_s(const Proposal& proposal, int executors, double input) const {
  const Capacity capacity = capacity_of(proposal, executors);
  Workload workload = input == 1 ? proposal.workload : with_input(proposal.workload, input);
  if (executors != shape.executors) workload = with_parallelism_for(std::move(workload), capacity.slots);
  return replay_s(workload, capacity);
}

Forecast Subject::forecast_at(int executors) const {
  return predictor.forecast(predictor.experience().setup_for({.executors = executors}));
}

/// The bound over the time on the largest recent input: the model's, or more if real runs have shown more.
double Subject::run_to_run_margin() const {
  std::vector<double> times_s;
  for (const KnownRun* known : recent_of(current)) times_s.push_back(known->run.runtime.count());
  const double heaviest_s =
      log.end_s * replayed_s(as_it_is, shape.executors, heaviest_input_) / replayed_now_s_;
  return std::max(forecast_now_.upper / forecast_now_.time, quantile(times_s, terms.confidence) / heaviest_s);
}

/// The share of the time in stages that feel the change of size. Of the rest the log leaves no doubt.
double Subject::exposure(const Proposal& proposal, int executors, double time_s) const {
  const Capacity capacity = capacity_of(proposal, executors);
  const double storage_mb = capacity.slots * capacity.storage_mb_per_slot;
  double exposed_s = 0;
  for (const StageWork& stage : proposal.workload.stages) {
    const bool runs_alike = stage.tasks.count() <= std::min(capacity.slots, shape.slots);
    if (!runs_alike || stage.stretch.cached_mb > storage_mb / 2)
      exposed_s += stage_makespan(stage, proposal.workload, capacity).upper_s;
  }
  return std::clamp(exposed_s / time_s, least_exposure, 1.0);
}

Holding Subject::holding_of(const Proposal& proposal, int executors, double time_s) const {
  const Holding driver = driver_holding_of(log, log.end_s);
  Holding held = typical.digest.holding;
  held = {held.core_s - driver.core_s, held.gib_s - driver.gib_s, held.worker_s};
  const double join_s = std::min(mean_join_s(as_it_is.workload), 0.99 * std::min(time_s, log.end_s));
  double executor_s = 0;
  for (const Executor& executor : log.executors) executor_s += executor.slots > 0 ? held_s(executor, log) : 0;
  // At another size, every executor is taken to be held from its start to the end.
  held =
      held.times(executors == shape.executors ? (time_s - join_s) / (log.end_s - join_s)
                                              : executors * (time_s - join_s) / std::max(1e-9, executor_s));
  held.gib_s *= 1.0 * proposal.executor.container_mb() / as_it_is.executor.container_mb();
  return held += driver_holding_of(log, time_s);
}

Prospect Subject::prospect(const Proposal& proposal, int executors) const {
  const double replay = replayed_s(proposal, executors);
  const double unchanged = proposal.changes_tasks ? replayed_s(as_it_is, executors) : replay;
  double learned = 1;
  double doubt = 1;
  if (executors != shape.executors) {
    const Forecast forecast = forecast_at(executors);
    if (predictor.experience().runs().size() > 1)
      learned = (forecast.time / forecast_now_.time) / (unchanged / replayed_now_s_);
    const double wider = (forecast.upper / forecast.time) / (forecast_now_.upper / forecast_now_.time);
    doubt = std::pow(std::max(1.0, wider), exposure(proposal, executors, replay));
  }

  // What the replay leaves out, such as the waits for executors of dynamic allocation, stays as it was.
  const double unreplayed_s = log.end_s - replayed_now_s_;
  const auto in_reality = [&](double replay_s) {
    return learned * (unreplayed_s > 0 ? replay_s + unreplayed_s : replay_s * log.end_s / replayed_now_s_);
  };
  const double time_s = in_reality(replay);

  doubt *= 1 + (1 - trusted_gain) * std::max(0.0, in_reality(unchanged) / time_s - 1);
  const double heaviest_s =
      heaviest_input_ > 1 ? in_reality(replayed_s(proposal, executors, heaviest_input_)) : time_s;
  const Rates& rates = proposal.rates;
  Prospect prospect{executors, time_s, heaviest_s * doubt * margin_,
                    rates.amount_of(holding_of(proposal, executors, time_s))};
  prospect.weight = rates.weight_of(prospect.amount);
  prospect.upper_weight = rates.weight_of(rates.amount_of(holding_of(proposal, executors, time_s * doubt)));
  prospect.is_in_time = evidence.deadline ? prospect.upper_s <= evidence.deadline->count()
                                          : time_s * doubt <= (1 + terms.slower) * log.end_s * (1 + 1e-9);
  return prospect;
}

}  // namespace pacer::savings
