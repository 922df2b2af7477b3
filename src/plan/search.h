#pragma once

#include <optional>
#include <vector>

#include "plan/offer.h"

namespace pacer {

/// The best size of one type for these jobs, if it has a merit of `to_beat` or better.
/// Cost is not monotone in size, so no size is passed over unless its floor rules it out.
[[nodiscard]] std::optional<ClusterPlan> best_size(Offer& offer, const Offer::Jobs& jobs, const Goal& goal,
                                                   SearchMethod method, Merit to_beat = {});

/// The best cluster of each of the `count` best types, best first. The answer is the same on any number of
/// threads.
[[nodiscard]] std::vector<ClusterPlan> best_clusters(const PlanProblem& request, int count);

/// The best division of the jobs between two of these types that meets the goal and beats `to_beat`.
[[nodiscard]] std::optional<Plan> best_split(const PlanProblem& request,
                                             const std::vector<InstanceType>& types, Merit to_beat);

[[nodiscard]] Offer::Jobs all_jobs(const PlanProblem& request);

/// Every size from `least` to `most`, but that large ones, which hardly differ, are about 3% apart.
[[nodiscard]] std::vector<int> distinct_sizes(int least, int most);

/// Up to `count` sizes from `least` to `most`, evenly spaced on a logarithmic axis.
[[nodiscard]] std::vector<int> sample_sizes(int least, int most, int count);

}  // namespace pacer
