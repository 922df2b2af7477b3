#include "plan/search.h"

#include <tbb/parallel_for.h>

#include <algorithm>

#include "core/statistics.h"

namespace pacer {
namespace {

/// Types are searched in rounds, each pruned by the rounds before it and never by a thread beside it.
constexpr int first_round = 8;

struct Candidate {
  Merit floor;
  int nodes;
  int waves;
  auto operator<=>(const Candidate&) const = default;
};

/// Algorithm 1 of "BBQ: Elastic MapReduce over Cloud Platforms": more reduce waves while they help, else
/// one more node, until the goal is met. Held within the limits, which the printed one can overstep.
std::optional<ClusterPlan> hill_climb(Offer& offer, const Offer::Jobs& jobs, const Goal& goal) {
  const int most_waves = offer.most_reduce_waves(jobs);
  std::optional<ClusterPlan> nearest;
  for (int nodes = offer.least_nodes(); nodes <= offer.most_nodes(); ++nodes) {
    ClusterPlan here = offer.plan(jobs, nodes, std::min(1, most_waves), goal);
    for (int waves = 2; waves <= most_waves && here.excess > 1; ++waves) {
      ClusterPlan more = offer.plan(jobs, nodes, waves, goal);
      if (more.time >= here.time) break;
      here = std::move(more);
    }
    if (here.excess <= 1) return here;
    if (!nearest || here.excess < nearest->excess) nearest = std::move(here);
  }
  return nearest;
}

}  // namespace

std::optional<ClusterPlan> best_size(Offer& offer, const Offer::Jobs& jobs, const Goal& goal,
                                     SearchMethod method, Merit to_beat) {
  if (method == SearchMethod::HillClimb) return hill_climb(offer, jobs, goal);
  const bool prune = method == SearchMethod::Pruned;
  std::vector<Candidate> candidates;
  for (const int nodes : offer.sizes()) {
    // However fast the job, the boot and the minimum are paid, and for more nodes more.
    if (prune && offer.idle_floor(nodes, goal) > to_beat) break;
    for (int waves = 0; waves <= offer.most_reduce_waves(jobs); ++waves) {
      const Merit floor = prune ? offer.floor(jobs, nodes, waves, goal, to_beat) : Merit{0, 0};
      if (floor <= to_beat || !prune) candidates.push_back({floor, nodes, waves});
    }
  }
  std::ranges::sort(candidates);
  std::optional<ClusterPlan> best;
  Candidate chosen{to_beat, std::numeric_limits<int>::max(), 0};
  for (const Candidate& candidate : candidates) {
    if (prune && candidate.floor > chosen.floor) break;
    ClusterPlan plan = offer.plan(jobs, candidate.nodes, candidate.waves, goal);
    const Candidate judged{merit_of(plan, goal), candidate.nodes, candidate.waves};
    if (judged >= chosen) continue;
    chosen = judged;
    best = std::move(plan);
  }
  return best;
}

std::vector<ClusterPlan> best_clusters(const PlanProblem& request, int count) {
  const Offer::Jobs jobs = all_jobs(request);
  const std::vector<InstanceType>& types = request.market.types;
  // A look at a few sizes of each type puts the likely winners first, so that they prune the rest.
  std::vector<std::pair<Merit, int>> order(types.size());
  tbb::parallel_for(0, count_of(types), [&](int index) {
    order[index].second = index;
    if (request.method != SearchMethod::Pruned || count_of(types) <= first_round) return;
    Offer offer{request, types[index]};
    const bool familiar = request.jobs.front().predictor->experience().has_run_on(types[index].name);
    for (const int nodes : sample_sizes(offer.least_nodes(), offer.most_nodes(), 10)) {
      order[index].first =
          std::min(order[index].first, familiar ? Merit{0, 0} : offer.floor(jobs, nodes, 0, request.goal));
    }
  });
  std::ranges::sort(order);

  std::vector<ClusterPlan> best;
  for (int begin = 0; begin < count_of(order);) {
    const int end = std::min(count_of(order), begin + std::max(first_round, begin / 2));
    const Merit to_beat = count_of(best) < count ? Merit{} : merit_of(best.back(), request.goal);
    std::vector<std::optional<ClusterPlan>> found(end - begin);
    tbb::parallel_for(begin, end, [&](int position) {
      Offer offer{request, types[order[position].second]};
      found[position - begin] = best_size(offer, jobs, request.goal, request.method, to_beat);
    });
    for (std::optional<ClusterPlan>& plan : found) {
      if (plan) best.push_back(std::move(*plan));
    }
    std::ranges::sort(best, {}, [&](const ClusterPlan& plan) {
      return std::pair{merit_of(plan, request.goal), plan.cluster.type.name};
    });
    best.resize(std::min(count_of(best), count));
    begin = end;
    if (request.progress) request.progress(end, order.size());
  }
  return best;
}

Offer::Jobs all_jobs(const PlanProblem& request) {
  Offer::Jobs jobs(request.jobs.size());
  std::iota(jobs.begin(), jobs.end(), 0);
  return jobs;
}

std::vector<int> distinct_sizes(int least, int most) {
  constexpr int steps_in_a_size = 32;
  std::vector<int> sizes;
  for (int size = least; size < most; size += std::max(1, size / steps_in_a_size)) sizes.push_back(size);
  if (least <= most) sizes.push_back(most);
  return sizes;
}

std::vector<int> sample_sizes(int least, int most, int count) {
  std::vector<int> sizes;
  for (int i = 0; i < count && least <= most; ++i) {
    const auto size =
        static_cast<int>(std::lround(least * std::pow(1.0 * most / least, 1.0 * i / (count - 1))));
    if (sizes.empty() || size > sizes.back()) sizes.push_back(size);
  }
  return sizes;
}

}  // namespace pacer
