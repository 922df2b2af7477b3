#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "advise/pricing.h"
#include "advise/sources.h"
#include "savings/evidence.h"

namespace pacer::savings {

/// The time that a run which started then had, by a deadline as users write it. Throws InputError.
using ReadDeadline = std::function<Seconds(const std::string& text, UnixTime started_at)>;

struct SurveyRequest {
  Sources sources;  ///< With none, all jobs of the store.
  Terms terms;
  PriceSource prices;
  std::optional<Seconds> deadline;  ///< For every job, in place of its own.
  ReadDeadline read_deadline;
};

/// In no order. The store keeps each for as long as its job's runs and the request stay the same.
[[nodiscard]] std::vector<Appraisal> survey(const SurveyRequest& request, Services& services);

}  // namespace pacer::savings
