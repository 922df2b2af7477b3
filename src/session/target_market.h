#pragma once

#include <functional>
#include <string>
#include <vector>

#include "advise/pricing.h"
#include "advise/venue.h"
#include "target/target.h"

namespace pacer {

/// How long a job's samples are apart.
inline constexpr Seconds job_sampling{5};

/// The most nodes of a cluster that pacer resizes, unless the user says.
inline constexpr int usual_max_nodes = 8;

/// The request, with what the target supplies for options that the user leaves out.
[[nodiscard]] MarketRequest with_defaults_of(const Target& target, MarketRequest request);

[[nodiscard]] Venue venue_of(const Target& target);

/// The market, held to what the target can give on top of the nodes that are there. Those are counted only
/// if it matters.
[[nodiscard]] Market fitted_to(const Target& target, Market market,
                               const std::function<int()>& count_nodes_there);

/// The target's only type, or those that the request names. Throws InputError if that leaves none.
[[nodiscard]] std::vector<InstanceType> named_types(const Target& target, const MarketRequest& request,
                                                    PriceList& prices);

/// Those of `types` that the target rents. It may ask the service. Throws InputError if the request names one
/// that it does not, or if none is left.
[[nodiscard]] std::vector<InstanceType> rented_by(const Target& target, std::vector<InstanceType> types,
                                                  const MarketRequest& request, Reporter& reporter);

struct BootTimes {
  Seconds boot{};  ///< From the start of a run to that of its application.
  Seconds join{};  ///< From ordering a node mid-job to its executor.
};

/// The medians of recent runs on the target, of this job if it has any; else the target's own guess. Joins
/// are those of the same market, if there were any.
[[nodiscard]] BootTimes learned_boot_times(const RunLog& log, const Target& target, const std::string& job,
                                           bool is_spot);

}  // namespace pacer
