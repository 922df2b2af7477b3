#include "core/run.h"

#include <fmt/core.h>

#include "core/input_size.h"

namespace pacer {
namespace {

std::string flaw_of(const Trace& trace) {
  if (trace.is_stream) return "it is a streaming query, which has no run time";
  if (trace.outcome == Outcome::Failed) return run_failed;
  if (trace.outcome == Outcome::Unfinished) return log_has_no_end;
  if (!trace.damage.empty()) return trace.damage;
  if (trace.tasks_succeeded == 0 || trace.end_s <= 0) return "it ran no tasks";
  return "";
}

}  // namespace

std::string PastRun::id() const {
  if (was_run_by_pacer()) return source.substr(source_of_own_runs.size());
  return identity.starts_with("row/") || identity.starts_with("row@")
             ? ""
             : identity.substr(0, identity.find('/'));
}

std::string identity_of(const std::string& app_id, const std::string& attempt, UnixTime started_at) {
  return fmt::format("{}/{}/{:.3f}", app_id, attempt, started_at);
}

PastRun run_of(Trace trace, std::string source) {
  const Shape shape = shape_of(trace);
  PastRun run{.job = job_name_of(trace.name),
              .identity = identity_of(trace.app_id, trace.attempt, trace.started_at),
              .source = std::move(source),
              .started_at = trace.started_at,
              .instance_type = trace.instance_type,
              .nodes = shape.nodes(),
              .slots = shape.slots,
              .runtime = Seconds{trace.end_s},
              .resized = shape.resized,
              .flaw = flaw_of(trace)};
  run.input_measure = trace.files_mb > 0 ? InputMeasure::Files : InputMeasure::Counted;
  run.input_mb = input_mb_by(run.input_measure, trace);
  if (run.flaw.empty() && shape.slots == 0) run.flaw = "it shows no executors";
  run.trace = std::make_shared<const Trace>(std::move(trace));
  return run;
}

}  // namespace pacer
