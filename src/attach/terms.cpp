#include "attach/terms.h"

#include <algorithm>
#include <ranges>

#include "advise/missed_deadline.h"
#include "advise/pipeline_plan.h"
#include "control/pipeline_steps.h"
#include "core/statistics.h"
#include "run/runs.h"
#include "session/climate.h"
#include "session/target_market.h"

namespace pacer {
namespace {

constexpr size_t runs_recalled = 5;
constexpr int other_runs_searched = 50;
constexpr int room_over_the_last_size = 2;
constexpr Seconds least_exit_lag{1.5};

/// Only until an executor has been seen to come.
Seconds guessed_arrival(const std::string& manager) {
  if (manager == "standalone") return Seconds{8};
  return manager == "yarn" ? Seconds{15} : Seconds{30};
}

struct PastWaits {
  std::vector<double> arrivals_s;
  std::vector<double> beginnings_s;
  std::vector<double> exit_lags_s;  ///< What the command did after its last driver.
};

std::optional<double> arrival_s_in(const std::vector<Entry>& entries) {
  std::vector<double> waits_s;
  for (const Entry& entry : entries) {
    if (const auto* arrived = std::get_if<event::Arrived>(&entry.event))
      waits_s.push_back(arrived->waited.count());
  }
  return waits_s.empty() ? std::nullopt : std::optional{median(waits_s)};
}

PastWaits waits_in_own_runs(const Experience& experience, const RunLog& log) {
  const std::string opening = "run ";
  PastWaits waits;
  for (const PastRun& run : experience.runs() | std::views::reverse | std::views::take(runs_recalled)) {
    const auto record =
        run.source.starts_with(opening) ? log.find(run.source.substr(opening.size())) : std::nullopt;
    if (!record || !is_attached(*record)) continue;
    const std::vector<Entry> entries = log.journal(record->id)->entries();
    if (const auto arrival_s = arrival_s_in(entries)) waits.arrivals_s.push_back(*arrival_s);
    if (const auto began = Ledger{entries}.began()) {
      waits.beginnings_s.push_back(began->count());
      waits.exit_lags_s.push_back((record->elapsed - *began - run.runtime).count());
    }
  }
  return waits;
}

std::vector<double> arrivals_s_of_other_jobs(const RunLog& log) {
  std::vector<double> arrivals_s;
  for (const RunRecord& record : log.records(other_runs_searched)) {
    if (!is_attached(record) || record.state != RunState::Succeeded) continue;
    if (const auto arrival_s = arrival_s_in(log.journal(record.id)->entries()))
      arrivals_s.push_back(*arrival_s);
    if (arrivals_s.size() == runs_recalled) break;
  }
  return arrivals_s;
}

std::optional<Shape> logged_shape_of(const KnownJob& job) {
  const PastRun* log = job.predictor ? job.predictor->experience().exemplar() : nullptr;
  return log == nullptr ? std::nullopt : std::optional{shape_of(*log->trace)};
}

int slots_for(const KnownJob& job, const DriverStatus& driver) {
  if (driver.executor_cores) return std::max(1, static_cast<int>(*driver.executor_cores / driver.task_cpus));
  return logged_shape_of(job).value_or(Shape{}).slots_per_executor;
}

/// The job stays on the machines that it had, so only the price is the executor's own.
InstanceType executor_type(const KnownJob& job, const Tariff& tariff, const Reservation& reserved) {
  InstanceType type = job.predictor ? job.predictor->experience().latest().type : InstanceType{};
  type.price_per_hour = tariff.per_hour(reserved);
  type.cost_unit = tariff.unit;
  return type;
}

}  // namespace

SizeLimits limits_for(const AttachTerms& terms, const KnownJob& job, const DriverStatus& driver) {
  // A job with no size of its own takes what it needs, and must not be held far below that.
  const int own = driver.own_executors.value_or(room_over_the_last_size * last_size_of(job).value_or(0));
  const int usual =
      std::max({usual_max_nodes, own, terms.start_nodes.value_or(0), terms.min_nodes.value_or(0)});
  const int most_steered = most_executors_of({.slots_per_node = slots_for(job, driver)});
  const int least_of_spark = std::clamp(driver.min_executors.value_or(1), 1, most_steered);
  int most = terms.max_nodes.value_or(driver.max_executors.value_or(usual));
  most = std::min(most, terms.ceiling_nodes.value_or(most));
  most = std::max(least_of_spark, std::min({most, driver.max_executors.value_or(most), most_steered}));
  return {std::clamp(terms.min_nodes.value_or(1), least_of_spark, most), most};
}

DriverStatus as_last_logged(const KnownJob& job) {
  const PastRun* log = job.predictor->experience().exemplar();
  if (log == nullptr) return {};
  const ExecutorShape shape = shape_set_in(*log->trace);
  return {.executor_memory_gib = shape.container_mb() / 1024.0, .task_cpus = 1.0 * shape.cores_per_task};
}

pipeline::Step attached_step(const AttachTerms& terms, const std::string& name, const Question& question,
                             Services& services) {
  if (std::optional<pipeline::Step> step =
          pipeline::command_step(name, services.store(), terms.modelling.confidence))
    return std::move(*step);
  PriceList prices;
  KnownJob job{.planned = {.name = name, .question = question}};
  job.predict_by(Fitter{services, prices, terms.modelling}.stored(name));
  if (!job.predictor) {
    return {.types = {{.price_per_hour = 0, .cost_unit = terms.tariff.unit}},
            .choices = {{.nodes = std::min(terms.start_nodes.value_or(2),
                                           terms.max_nodes.value_or(usual_max_nodes))}},
            .is_guess = true};
  }
  const RunLog log = services.store().run_log();
  // What the command does before its driver starts.
  const Seconds began{median(waits_in_own_runs(job.predictor->experience(), log).beginnings_s)};
  pipeline::Step step =
      pipeline::step_of({inputs_for(terms, job, Seconds{1}, as_last_logged(job), began, log)});
  step.types.front().name.clear();
  return step;
}

std::optional<int> last_size_of(const KnownJob& job) {
  const std::optional<Shape> shape = logged_shape_of(job);
  return shape ? std::optional{shape->executors} : std::nullopt;
}

PolicyInputs inputs_for(const AttachTerms& terms, const KnownJob& job, Seconds deadline,
                        const DriverStatus& driver, Seconds began, const RunLog& log) {
  PastWaits waits = job.predictor ? waits_in_own_runs(job.predictor->experience(), log) : PastWaits{};
  if (waits.arrivals_s.empty()) waits.arrivals_s = arrivals_s_of_other_jobs(log);
  const Seconds arrival =
      waits.arrivals_s.empty() ? guessed_arrival(driver.manager) : Seconds{median(waits.arrivals_s)};

  const int slots = slots_for(job, driver);
  const Reservation executor{slots * driver.task_cpus, driver.executor_memory_gib};
  const InstanceType driver_type{.name = "driver", .price_per_hour = terms.tariff.per_hour(driver.driver)};
  RunSpec spec{.deadline = time_to_steer_to(deadline),
               .budget = terms.budget,
               .confidence = terms.modelling.confidence,
               .type = executor_type(job, terms.tariff, executor),
               .slots_per_node = slots,
               .bill = {.minimum = {}, .master_type = driver_type},
               .boot = began,
               .join = terms.arrival.value_or(arrival),
               .exit_lag = std::max(least_exit_lag, Seconds{median(waits.exit_lags_s)}),
               .period = usual_period(deadline),
               // On YARN a shuffle service keeps an executor's output.
               .drain_awaits_readers = driver.manager != "yarn",
               // Only Kubernetes ends an executor that is still starting.
               .orders_are_binding = driver.manager != "kubernetes"};
  spec = with_climate(std::move(spec), log, attached_target, job.planned.name);
  const SizeLimits limits = limits_for(terms, job, driver);
  spec.min_nodes = limits.least;
  spec.max_nodes = limits.most;

  // A job that pacer does not know starts as its owner would have it.
  std::optional<int> start = terms.start_nodes;
  if (!start && !job.predictor) start = driver.own_executors;
  if (start) start = std::clamp(*start, spec.min_nodes, spec.max_nodes);
  return {spec, job.predictor.get(), job.planned.question, start};
}

}  // namespace pacer
