#pragma once

#include <map>
#include <set>
#include <string_view>

#include "core/trace.h"
#include "history/json_fields.h"

namespace pacer {

/// What an application's SQL queries were and what they scanned. Their text and paths are kept only as
/// hashes.
class SparkScans {
 public:
  /// Adaptive execution repeats a query's whole plan many times, and most repeats need not be parsed.
  [[nodiscard]] static bool may_size_a_scan(std::string_view event);

  /// From a query's start, or a change of its plan.
  void plan(const json::Value& event);
  /// From the driver's update of its metrics.
  void metrics(const json::Value& event);

  /// Sets `files_mb` and the marks of the queries.
  void describe(Trace& trace) const;

 private:
  struct Scan {
    int query = -1;
    uint32_t place = 0;  ///< Of its files.
  };

  void walk(const json::Value& node, int query);
  void mark(const std::string& text, int query);
  [[nodiscard]] double files_mb_in(const Trace& trace) const;

  std::map<int64_t, Scan> scans_;    ///< By the metric that will size them.
  std::map<int64_t, double> sizes_;  ///< In bytes, by that metric.
  std::set<uint32_t> marks_;
  std::map<int, std::set<uint32_t>> marks_by_query_;
};

}  // namespace pacer
