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
[[nodiscard]] Json json_of_record(const RunRecord& record);

[[nodiscard]] Json document_of(const Planned& planned);
[[nodiscard]] Json document_of(const Predicted& predicted);
[[nodiscard]] Json document_of(const std::vector<JobSummary>& jobs);
[[nodiscard]] Json document_of(const JobDetail& job);
[[nodiscard]] Json document_of(const Backtested& backtested);
[[nodiscard]] Json document_of(const RunDetail& run);

/// "on time", "late", or its state.
[[nodiscard]] std::string verdict_on(const RunRecord& record);

/// The fields of a job cluster; null for another platform.
[[nodiscard]] Json json_of_databricks(const ClusterPlan& part, const Planned& planned);

[[nodiscard]] Json json_of(const std::vector<Deed>& deeds);

}  // namespace pacer
