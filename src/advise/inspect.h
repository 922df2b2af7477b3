#pragma once

#include <string>
#include <vector>

#include "advise/sources.h"

namespace pacer {

struct InspectRequest {
  std::vector<std::string> locations;  ///< Or runs of the store, or its jobs for their latest logs.
  ColumnNames columns;
};

struct StageInsight {
  int id = 0;
  std::string name;
  int tasks = 0;
  Seconds start{};
  Seconds duration{};
  Seconds median_task{};
  double skew = 0;  ///< The longest task over the median.
  StageTotals totals;
  bool critical = false;
};

struct Inspection {
  PastRun run;  ///< Its trace has no stages left; `stages` sums them up. A table's row has no trace.
  Shape shape;
  std::vector<StageInsight> stages;
  double driver_share = 0;  ///< Of the run's time, with no task running anywhere.
  Seconds idle_slot_time{};
  double idle_share = 0;
  int useful_nodes = 0;  ///< Past it, doubling saves less than a fifth of the time.
};

struct Inspected {
  std::vector<Inspection> runs;
  std::vector<Skipped> skipped;
};

[[nodiscard]] Inspected inspect(const InspectRequest& request, Services& services);

}  // namespace pacer
