#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "cluster/executors/tariff.h"
#include "core/run.h"
#include "core/run_digest.h"
#include "savings/appraisal.h"

namespace pacer::savings {

/// What holds for all jobs.
struct Terms {
  double slower = 0.1;  ///< The share by which a job with no deadline may take longer.
  double confidence = 0.95;
  Tariff tariff;
  std::optional<double> spot_discount;
};

struct KnownRun {
  PastRun run;  ///< Few have their trace.
  RunDigest digest;
  bool is_logged = false;   ///< Else it is a row of a table.
  bool is_steered = false;  ///< pacer chose its executors.
};

/// All that is known of one job.
struct Evidence {
  std::string job;
  std::vector<KnownRun> runs;  ///< Oldest first, the failed ones too.
  std::optional<Seconds> deadline;
};

using Runs = std::vector<const KnownRun*>;

/// The runs that succeeded, divided where the job's settings changed. Oldest first.
[[nodiscard]] std::vector<Runs> periods_of(const Evidence& evidence);

/// Each setting that differs, as in "spark.executor.memory 8g to 2g".
[[nodiscard]] std::vector<std::string> differences(const KnownRun& before, const KnownRun& after);

/// Whether the two differ in nothing but their number of executors.
[[nodiscard]] bool differ_only_in_size(const KnownRun& one, const KnownRun& other);

/// `latest`'s values of the settings in which any earlier run differs from it.
[[nodiscard]] SparkSettings ever_changed(const Evidence& evidence, const KnownRun& latest);

}  // namespace pacer::savings
