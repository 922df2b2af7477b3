#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "advise/backtest.h"
#include "advise/jobs.h"
#include "advise/plan.h"
#include "advise/predict.h"
#include "run/runs.h"

namespace pacer {

/// Results as JSON, the same for --json and for the API.
using Json = nlohmann::ordered_json;

template <class Value>
[[nodiscard]] Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

[[nodiscard]] inline Json or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

/// Bytes that are not UTF-8 are replaced.
[[nodiscard]] std::string text_of(const Json& document, int indent = -1);

[[nodiscard]] Json json_of(const std::vector<SizeChange>& decisions);
[[nodiscard]] Json json_of_setup(const Setup& setup);
[[nodiscard]] Json json_of_run(const PastRun& run);
[[nodiscard]] Json json_of_summary(const RunSummary& run);
/// Such as 2027-01-05, for a day that counts from 1970.
[[nodiscard]] std::string date_of_day(long day);

[[nodiscard]] Json document_of(const Planned& planned);
[[nodiscard]] Json document_of(const Predicted& predicted);
[[nodiscard]] Json document_of(const std::vector<JobSummary>& jobs);
[[nodiscard]] Json document_of(const JobDetail& job);
[[nodiscard]] Json document_of(const Backtested& backtested);
[[nodiscard]] Json document_of(const RunDetail& run);

/// The lines that start the planned clusters, as a shell takes them.
[[nodiscard]] std::vector<std::string> lines_to_paste(const Planned& planned);

/// The fields of a job cluster; null for another platform.
[[nodiscard]] Json json_of_databricks(const ClusterPlan& part, const Planned& planned);

[[nodiscard]] Json json_of(const std::vector<Deed>& deeds);

}  // namespace pacer
