#pragma once

#include <compare>
#include <unordered_map>
#include <vector>

#include "plan/plan.h"
#include "sim/makespan.h"

namespace pacer {

/// Orders plans: those that meet the goal first, the others by how far they miss it; then by cost, or by
/// time if there is only a budget.
struct Merit {
  double miss = INFINITY;  ///< 1 if the goal is met.
  double score = INFINITY;

  [[nodiscard]] bool feasible() const { return miss <= 1; }
  auto operator<=>(const Merit&) const = default;
};

[[nodiscard]] Merit merit_of(const ClusterPlan& plan, const Goal& goal);

/// What one type offers for a request's jobs, at any size. It remembers forecasts, so each thread needs its
/// own.
class Offer {
 public:
  /// Indexes into the request's jobs.
  using Jobs = std::vector<int>;

  Offer(const PlanProblem& request, InstanceType type);

  [[nodiscard]] const InstanceType& type() const { return type_; }
  [[nodiscard]] int least_nodes() const {
    return std::max(request_.market.min_nodes, request_.goal.lose + 1);
  }
  [[nodiscard]] int most_nodes() const { return request_.market.most_nodes(type_); }

  [[nodiscard]] std::vector<int> sizes() const;

  /// A lone MapReduce job may change its reducer count: to this many waves of them at most.
  [[nodiscard]] int most_reduce_waves(const Jobs& jobs) const;

  /// `reduce_waves` 0 keeps the job's own reducer count.
  [[nodiscard]] ClusterPlan plan(const Jobs& jobs, int nodes, int reduce_waves, const Goal& goal);

  /// No plan at that size has a better merit. Once it is known to be above `to_beat`, it is not refined.
  [[nodiscard]] Merit floor(const Jobs& jobs, int nodes, int reduce_waves, const Goal& goal,
                            Merit to_beat = {});

  /// The merit of a job that takes no time; it never improves with size.
  [[nodiscard]] Merit idle_floor(int nodes, const Goal& goal) const {
    return merit_of(priced({}, {}, nodes, goal), goal);
  }

  [[nodiscard]] bool has_seen(const Jobs& jobs, int nodes);

 private:
  struct Ending {
    int job;
    Forecast at;
  };

  /// What a job of a batch needs at one size.
  struct Known {
    std::optional<Forecast> forecast;
    std::optional<Forecast> floor;
    std::optional<Rehearsal> rehearsal;
    std::optional<Claim> claim;
  };

  const Setup& setup(int job, int nodes, int reducers = 0);
  std::vector<Known>& known(int nodes) { return known_.try_emplace(nodes, setups_.size()).first->second; }
  Forecast forecast_of(int job, int nodes);
  Forecast floor_of(int job, int nodes);
  const Rehearsal& rehearsed(int job, int nodes);
  /// Nothing for jobs that do not overlap.
  std::optional<Seconds> least_time_together(const Jobs& jobs, int nodes);
  [[nodiscard]] bool overlaps(const Jobs& jobs) const;
  [[nodiscard]] int reducers_for(int job, int nodes, int waves) const;
  [[nodiscard]] Jobs by_own_deadline(Jobs jobs) const;
  std::vector<Ending> endings(const Jobs& order, int nodes, int reducers);
  /// `together` is `least_time_together` at that size.
  Forecast earliest(const Jobs& jobs, int nodes, int reducers, std::optional<Seconds> together);
  ClusterPlan plan_in_order(const Jobs& order, int nodes, int reducers, const Goal& goal);
  [[nodiscard]] ClusterPlan priced(Forecast forecast, std::optional<Seconds> degraded, int nodes,
                                   const Goal& goal) const;

  const PlanProblem& request_;
  InstanceType type_;
  std::vector<Setup> setups_;
  std::vector<int> slots_per_node_;
  std::vector<int> own_reducers_;
  std::vector<bool> is_mapreduce_;
  std::unordered_map<int, std::vector<Known>> known_;  ///< By size, then by job.
};

}  // namespace pacer
