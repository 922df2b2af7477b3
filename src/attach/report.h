#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cluster/executors/tariff.h"
#include "core/errors.h"
#include "core/units.h"

// What the plugin and pacer say to each other; docs/plugin-link.md has the fields.

namespace pacer {

struct DriverStatus {
  long first = 0;    ///< How many events came before those of this report.
  UnixTime now = 0;  ///< By the driver's clock, as is the next.
  UnixTime submitted = 0;
  std::string application;
  std::string manager;
  bool in_pod = false;  ///< Its spark-submit exits with 0 however it ends.
  bool only_watches = false;
  std::string why_watching;  ///< Empty if the user asked for that.

  std::optional<int> min_executors;
  std::optional<int> max_executors;
  std::optional<int> own_executors;
  std::optional<double> executor_cores;
  double executor_memory_gib = 0;
  Reservation driver;
  double task_cpus = 1;
  bool can_drain = true;

  long dropped = 0;
  int heard = 0;
  long term = 0;  ///< Of the last answer.
  std::string ui;
  bool has_more = false;  ///< Further events are waiting to be sent.
  bool ended = false;
};

struct DriverReport {
  std::string driver;  ///< A secret between it and pacer.
  DriverStatus status;
  std::string_view events;  ///< A line each.
};

struct Notice {
  bool is_warning = false;
  std::string text;
};

struct DriverAnswer {
  long next = 0;
  std::string run;
  bool steer = false;
  std::optional<int> executors;
  std::vector<std::string> retire;
  std::optional<int> safe_executors;
  std::vector<Notice> notices;
  Seconds pause{1};
  std::optional<long> term;  ///< Of the lease under which it is given.
};

/// A report is not taken, though it is well formed.
class ReportRefused : public Error {
 public:
  enum class Why { Gone, TooLarge, TooFast, Busy };

  ReportRefused(Why why, Problem problem) : Error(std::move(problem)), why_(why) {}

  [[nodiscard]] Why why() const { return why_; }

 private:
  Why why_;
};

}  // namespace pacer
