#include "session/learning.h"

#include <algorithm>

#include "core/input_size.h"

namespace pacer {
namespace {

/// A run that was not told its input keeps what its log shows, if that can be set beside the earlier runs'.
/// Else it is taken to have had what it was planned for.
void settle_input(PastRun& run, const PlannedJob& job) {
  if (job.question.input_mb) {
    run.input_mb = job.question.input_mb;
    run.input_measure = InputMeasure::Given;
    return;
  }
  if (job.predictor == nullptr) return;
  const PastRun& last = job.predictor->experience().runs().back();
  if (!last.input_mb || (run.input_mb && last.trace && input_mb_by(run.input_measure, *last.trace))) return;
  run.input_mb = *last.input_mb * job.question.input_factor.value_or(1);
  run.input_measure = last.trace ? last.input_measure : InputMeasure::Given;
}

}  // namespace

std::string learn(Store& store, const RunRecord& record, Trace trace, const PlannedJob& job,
                  const std::string& name, const std::string& flaw) {
  trace.instance_type = record.instance_type;
  const bool ran_on_workers =
      std::ranges::any_of(trace.executors, [](const Executor& executor) { return executor.id != "driver"; });
  PastRun run = run_of(std::move(trace), std::string{PastRun::source_of_own_runs} + record.id);
  if (run.flaw.empty()) run.flaw = ran_on_workers ? flaw : "it set its own master, and used no worker";
  run.job = name;
  settle_input(run, job);
  run.parameters = job.question.parameters;
  if (job.predictor != nullptr)
    run.parameters.merge(Parameters{job.predictor->experience().runs().back().parameters});
  store.history().add_own(run);
  return run.flaw;
}

}  // namespace pacer
