#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "core/job_name.h"
#include "core/trace.h"
#include "core/units.h"

namespace pacer {

using Parameters = std::map<std::string, double>;

/// How an input's size was found. Each is nearer than the one before to what users can say of tonight's.
/// Stored by number.
enum class InputMeasure {
  Unstated,  ///< A row of a table, which is taken to be like any other.
  Counted,   ///< The bytes that tasks counted.
  Files,     ///< The sizes of the files that SQL scans opened.
  Given,     ///< By the user, or measured where it lies.
};

/// One past run of a job: a row of a run table, or a log.
struct PastRun {
  std::string job;
  std::string identity;     ///< The same for the same run, in whatever form it was read.
  std::string source;       ///< Where it was read.
  UnixTime started_at = 0;  ///< Zero if unknown.
  std::string instance_type;
  int nodes = 0;
  int slots = 0;  ///< Of the whole cluster; zero if only the type tells.
  std::optional<double> input_mb;
  Parameters parameters;
  Seconds runtime{};
  bool resized = false;                ///< Its runtime is that of no fixed size.
  std::string flaw;                    ///< Why it is not learned from; empty if it is.
  std::shared_ptr<const Trace> trace;  ///< Null for a row of a table.
  InputMeasure input_measure = InputMeasure::Unstated;

  [[nodiscard]] bool was_run_by_pacer() const { return source.starts_with(source_of_own_runs); }

  /// What users call it: pacer's own id, else the application's. Empty for a row of a table.
  [[nodiscard]] std::string id() const;

  /// The run's id follows.
  static constexpr std::string_view source_of_own_runs = "run ";
};

inline const std::string run_failed = "it failed or was killed";

/// The flaw of a log that was read too early, or whose driver died.
inline const std::string log_has_no_end = "the log has no end";

[[nodiscard]] std::string identity_of(const std::string& app_id, const std::string& attempt,
                                      UnixTime started_at);

[[nodiscard]] PastRun run_of(Trace trace, std::string source);

/// The time of a job on a cluster that is already up.
struct Forecast {
  Seconds time{};   ///< The median.
  Seconds upper{};  ///< Holds at the confidence that was asked for.
};

}  // namespace pacer
