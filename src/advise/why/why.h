#pragma once

#include <optional>
#include <string>
#include <vector>

#include "advise/services.h"
#include "advise/why/diagnosis.h"
#include "advise/why/time_parts.h"
#include "core/run_digest.h"

namespace pacer {

struct WhyRequest {
  std::string run;  ///< pacer's id, an application's, a job for its latest run, or the path of a log.
};

/// The middle one of the job's last runs before it.
struct UsualRun {
  std::string id;
  int among = 0;
  double time_s = 0;
  Holding holding;
};

struct Explanation {
  std::string run_id;
  std::string job;
  std::string summary;  ///< One line.
  double time_s = 0;
  std::optional<double> deadline_s;
  std::optional<Holding> holding;
  std::optional<UsualRun> usual;
  std::vector<TimePart> parts;  ///< They add up to the difference from that. The largest first.
  std::optional<Diagnosis> failure;
};

/// Throws InputError if there is no such run.
[[nodiscard]] Explanation explain(const WhyRequest& request, Services& services);

/// For one of pacer's own runs, which need not be stored as ended yet.
[[nodiscard]] Explanation explain(const RunRecord& record, const RunEnding& ending, const Store& store);

}  // namespace pacer
