#include "savings/appraise.h"

#include <fmt/core.h>

#include "advise/pipeline_plan.h"
#include "core/errors.h"
#include "core/memory_advice.h"
#include "core/statistics.h"
#include "savings/observations.h"
#include "savings/prescription.h"
#include "savings/track_record.h"

namespace pacer::savings {
namespace {

constexpr int runs_in_a_mean = 30;
constexpr double least_work_s = 1;

PasteForm form_of(const Origin& origin) {
  switch (origin.platform) {
    case Platform::Emr:
      return PasteForm::Emr;
    case Platform::EmrServerless:
      return PasteForm::EmrServerless;
    case Platform::Dataproc:
      return PasteForm::Dataproc;
    case Platform::Databricks:
      return PasteForm::Databricks;
    default:
      return origin.is_from_operator ? PasteForm::SparkApplication : PasteForm::SparkSubmit;
  }
}

Appraisal without_a_sound_run(const Evidence& evidence) {
  const KnownRun& last = evidence.runs.back();
  Appraisal appraisal{evidence.job, evidence.runs.size() == 1
                                        ? "the one run cannot be learned from, since " + last.run.flaw
                                        : "no run can be learned from; of the last, " + last.run.flaw};
  if (last.digest.memory_fault == MemoryFault::None) return appraisal;
  appraisal.obstacle += ". It ran out of memory";
  appraisal.form = form_of({.platform = last.digest.platform});
  if (last.digest.platform == Platform::Local || last.digest.platform == Platform::Databricks)
    return appraisal;
  const MemoryToTry more =
      memory_to_try(last.digest.memory_fault, shape_set_in({.settings = last.digest.settings}));
  appraisal.obstacle += ": " + more.in_words();
  appraisal.changes.settings[more.key] = spark_size(more.mb);
  return appraisal;
}

/// Empty if nothing stands in the way.
std::string obstacle_in(const Runs& current) {
  const auto logged =
      std::ranges::find_if(current, [](const KnownRun* known) { return known->run.trace != nullptr; });
  if (current.back()->run.instance_type == pipeline::command_type)
    return "a plain command holds no executors";
  if (logged == current.end())
    return "its latest runs are rows of a table, which show no tasks; import a log, or use 'pacer plan'";
  const Trace& log = *(*logged)->run.trace;
  if (log.engine != EngineKind::Spark)
    return "MapReduce holds a container only while its task runs; 'pacer plan' sizes its cluster";
  const bool has_work = std::ranges::any_of(current, [](const KnownRun* known) {
    double work_s = 0;
    if (!known->run.trace) return false;
    for (const Stage& stage : known->run.trace->stages) work_s += task_time_s(stage);
    return work_s >= least_work_s;
  });
  return has_work ? "" : "the tasks ran for less than a second in all";
}

/// How the simulator's time follows the input.
double elasticity_of(const Subject& subject) {
  const Workload& workload = subject.as_it_is.workload;
  const Capacity capacity = recorded_capacity(workload);
  return std::clamp(std::log2(replay_s(with_input(workload, 2), capacity) / replay_s(workload, capacity)),
                    0.0, 1.0);
}

void add_record(const Subject& subject, const std::vector<Runs>& periods, Appraisal& appraisal) {
  const Rates& rates = subject.as_it_is.rates;
  std::map<std::string, Rates> by_type;
  const CostOfRun cost_of = [&](const KnownRun& known) {
    const std::string& type = known.run.instance_type;
    if (!by_type.contains(type))
      by_type.emplace(type, Rates{subject.catalog, subject.terms.tariff, type, &subject.log});
    const Rates& own = by_type.at(type);
    return (own.currency() == rates.currency() ? own : rates).amount_of(known.digest.holding);
  };
  for (const Runs& period : periods) {
    appraisal.runs += count_of(period);
    for (const KnownRun* known : period) appraisal.cost += cost_of(*known);
  }
  const int recent = std::min(runs_in_a_mean, count_of(subject.current));
  for (auto known = subject.current.end() - recent; known != subject.current.end(); ++known)
    appraisal.run_now += cost_of(**known).times(1.0 / recent);
  appraisal.last_run = subject.current.back()->run.started_at;
  appraisal.runs_per_month = runs_per_month(subject.evidence);
  if (periods.size() > 1 && !subject.is_a_session())
    appraisal.past_changes = changes_between(periods, elasticity_of(subject), cost_of);
  if (subject.evidence.deadline) appraisal.drift = drift_of(subject.current, *subject.evidence.deadline);
}

/// From the typical run to the mean one.
void scale_savings(Appraisal& appraisal, const Amount& typical) {
  const Amount& mean = appraisal.run_now;
  const auto scale = [&](Amount& amount) {
    for (double Amount::*part : {&Amount::core_hours, &Amount::gib_hours, &Amount::money})
      amount.*part *= typical.*part > 0 ? mean.*part / typical.*part : 0;
  };
  scale(appraisal.saving);
  for (Finding& finding : appraisal.findings) {
    scale(finding.worth);
    scale(finding.saving);
  }
}

}  // namespace

Appraisal appraise(const Evidence& evidence, const Catalog& catalog, const Terms& terms) try {
  const std::vector<Runs> periods = periods_of(evidence);
  if (periods.empty()) return without_a_sound_run(evidence);
  if (std::string obstacle = obstacle_in(periods.back()); !obstacle.empty())
    return {evidence.job, std::move(obstacle)};

  const Subject subject{evidence, periods.back(), catalog, terms};
  Appraisal appraisal{.job = evidence.job,
                      .currency = subject.as_it_is.rates.currency(),
                      .judged_run = subject.typical.run.id(),
                      .executors_now = subject.shape.executors,
                      .time_now_s = subject.log.end_s,
                      .form = form_of(subject.log.origin),
                      .standing = ever_changed(evidence, *subject.current.back()),
                      .timeline = timeline_of(subject.log)};
  if (evidence.deadline) appraisal.deadline_s = evidence.deadline->count();
  add_record(subject, periods, appraisal);
  prescribe(subject, appraisal);
  scale_savings(appraisal, subject.now().amount);
  return appraisal;
} catch (const InputError& error) {
  return {evidence.job, error.what()};
}

}  // namespace pacer::savings
