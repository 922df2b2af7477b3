#include "advise/why/diagnosis.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "core/run_digest.h"
#include "core/text.h"

namespace pacer {
namespace {

const Stage* broken_stage_of(const Trace& trace) {
  for (const Stage& stage : std::views::reverse(trace.stages)) {
    if (stage.submitted_s && !stage.completed_s) return &stage;
  }
  return nullptr;
}

MemoryToTry more_for_the_driver(const Trace& trace) {
  const std::string key = "spark.driver.memory";
  const auto set = trace.settings.find(key);
  const int now_mb =
      spark_size_mb(set == trace.settings.end() ? "" : set->second).value_or(ExecutorShape{}.heap_mb);
  return {key, now_mb, round_size_mb(2.0 * now_mb)};
}

/// Executors that died of it earlier, and were made good, did not end the run.
std::optional<MemoryToTry> memory_that_ran_out(const Trace& trace, const std::string& error,
                                               const std::string& output) {
  if (trace.engine != EngineKind::Spark) return std::nullopt;
  const MemoryFault in_executors = memory_fault_of(trace);
  // A JVM that runs out of memory stops its context, and the job may hear of that first.
  const bool names_no_cause = (!contains(error, "Exception") && !contains(error, "Error")) ||
                              contains(error, "SparkContext was shut down");
  const bool lost_executors =
      contains(error, "ExecutorLostFailure") || contains(error, "FetchFailed") || names_no_cause;
  MemoryFault fault = memory_fault_in(error);
  if (lost_executors) fault = std::max({fault, in_executors, memory_fault_in(output)});
  if (fault == MemoryFault::None) return std::nullopt;
  const bool is_a_tasks = in_executors != MemoryFault::None || contains(error + output, "Lost task");
  if (!is_a_tasks || trace.origin.platform == Platform::Local) return more_for_the_driver(trace);
  return memory_to_try(fault, shape_set_in(trace));
}

/// The plugin sends only that a job failed, and a failed job need not be what ended the run.
std::string error_of(const Trace& trace, const RunEnding& ending) {
  const std::string printed = error_line_in(ending.output);
  const bool logged_tells = contains(trace.error, " ");
  const bool is_only_a_wrapper = printed.empty() || printed.starts_with("py4j.");
  if (logged_tells && is_only_a_wrapper) return trace.error;
  return printed.empty() ? ending.error : printed;
}

}  // namespace

Diagnosis diagnose(const Trace* trace, const RunEnding& ending) {
  const Trace unknown;
  const Trace& log = trace != nullptr ? *trace : unknown;
  Diagnosis diagnosis{error_of(log, ending), ending.exit_status, ending.output};
  if (!diagnosis.exit_status && log.exit_code != 0) diagnosis.exit_status = log.exit_code;
  const Stage* stage = broken_stage_of(log);
  const std::string where =
      stage != nullptr ? fmt::format(" in stage {}{}", stage->id, place_of(*stage)) : "";
  if (stage != nullptr) diagnosis.stage = stage->id;

  diagnosis.memory = memory_that_ran_out(log, diagnosis.error, ending.output);
  if (diagnosis.memory) {
    const char* who = diagnosis.memory->key.starts_with("spark.driver") ? "Its driver" : "Its executors";
    const std::string remedy =
        trace != nullptr ? diagnosis.memory->in_words() : "double " + diagnosis.memory->key;
    diagnosis.summary = fmt::format("{} ran out of memory{}: {}.", who, where, remedy);
    if (trace == nullptr) diagnosis.memory.reset();
  } else if (diagnosis.error.empty()) {
    diagnosis.summary = fmt::format("It failed or was killed{}, and its log gives no error.", where);
  } else {
    diagnosis.summary = fmt::format("It failed{}: {}", where, diagnosis.error);
  }
  return diagnosis;
}

}  // namespace pacer
