#include "history/spark_scans.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "core/job_name.h"
#include "core/text.h"

namespace pacer {
namespace {

/// Spark's own and Iceberg's.
constexpr std::array<std::string_view, 2> size_metrics = {"size of files read",
                                                          "total data file size (bytes)"};

constexpr size_t most_marks = 256;
constexpr size_t longest_mark = 400;

/// No file format packs tighter, so with less, most records came from a source that has no files.
constexpr double least_bytes_per_record = 0.02;

/// A query with fewer tasks for its files, such as a `show`, only looked into them.
constexpr double most_bytes_per_task = 20e9;
constexpr double same_bytes_within = 0.1;

}  // namespace

bool SparkScans::may_size_a_scan(std::string_view event) {
  return std::ranges::any_of(size_metrics, [&](std::string_view name) { return contains(event, name); });
}

void SparkScans::mark(const std::string& text, int query) {
  const std::string lasting = without_changing_digits(text.substr(0, longest_mark));
  if (lasting.empty()) return;
  marks_by_query_[query].insert(stable_hash(lasting));
  if (marks_.size() < most_marks) marks_.insert(stable_hash(lasting));
}

void SparkScans::plan(const json::Value& event) {
  const int query = json::integer(event["executionId"], -1);
  mark(json::text(event["description"]), query);
  walk(event["sparkPlanInfo"], query);
}

// NOLINTNEXTLINE(misc-no-recursion): the parser bounds the depth.
void SparkScans::walk(const json::Value& node, int query) {
  for (const json::Value& metric : json::items(node["metrics"])) {
    if (std::ranges::count(size_metrics, json::text(metric["name"])) == 0) continue;
    const std::string location = json::text(node["metadata"]["Location"]);
    scans_[static_cast<int64_t>(json::number(metric["accumulatorId"]))] = {query, stable_hash(location)};
    mark(json::text(node["nodeName"]) + location, query);
  }
  for (const json::Value& child : json::items(node["children"])) walk(child, query);
}

void SparkScans::metrics(const json::Value& event) {
  for (const json::Value& update : json::items(event["accumUpdates"])) {
    const auto metric = static_cast<int64_t>(json::number(update.at(0)));
    if (scans_.contains(metric)) sizes_[metric] = std::max(0.0, json::number(update.at(1)));
  }
}

double SparkScans::files_mb_in(const Trace& trace) const {
  std::map<int, double> tasks_by_query;
  double records = 0;
  double outside_sql_mb = 0;
  for (const Stage& stage : trace.stages) {
    tasks_by_query[stage.sql.query] += static_cast<double>(stage.tasks.size());
    if (stage.cache_source >= 0) continue;
    records += stage.totals.input_records;
    if (stage.sql.query < 0) outside_sql_mb += stage.totals.input_mb;
  }
  std::set<std::pair<uint32_t, double>> seen;
  double all_bytes = 0;
  double distinct_bytes = 0;
  for (const auto& [metric, bytes] : sizes_) {
    const Scan& scan = scans_.at(metric);
    const double tasks = tasks_by_query[scan.query];
    if (tasks > 0 && bytes > most_bytes_per_task * tasks) continue;
    // Stages outside SQL may be this very scan's, or a pass over its files for their schema.
    const bool is_read_outside =
        tasks == 0 || std::abs(outside_sql_mb * bytes_per_mb - bytes) < same_bytes_within * bytes;
    if (is_read_outside) outside_sql_mb = 0;
    all_bytes += bytes;
    // As many bytes in the same place are the same files.
    if (seen.emplace(scan.place, bytes).second) distinct_bytes += bytes;
  }
  const double counted_mb = input_mb_of(trace);
  const bool is_the_input = all_bytes > 0 && 2 * all_bytes >= counted_mb * bytes_per_mb &&
                            all_bytes >= least_bytes_per_record * records;
  return is_the_input ? distinct_bytes / bytes_per_mb + std::min(outside_sql_mb, counted_mb) : 0;
}

void SparkScans::describe(Trace& trace) const {
  trace.origin.query_marks.assign(marks_.begin(), marks_.end());
  trace.files_mb = files_mb_in(trace);
  for (Stage& stage : trace.stages) {
    const auto marks = marks_by_query_.find(stage.sql.query);
    if (stage.sql.query >= 0 && marks != marks_by_query_.end())
      stage.query_mark = std::reduce(marks->second.begin(), marks->second.end(), 0U, std::bit_xor{});
  }
}

}  // namespace pacer
