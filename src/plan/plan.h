#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/bill.h"
#include "predict/predictor.h"

namespace pacer {

/// With a deadline, the cheapest plan is wanted; with only a budget, the fastest.
/// Both are held at the predictors' bound, and count the boot.
struct Goal {
  std::optional<Seconds> deadline;
  std::optional<double> budget;
  int lose = 0;  ///< With this many nodes fewer, the plan must still meet `degraded_deadline`.
  std::optional<Seconds> degraded_deadline;
};

/// What can be rented.
struct Market {
  std::vector<InstanceType> types;
  int min_nodes = 1;
  int max_nodes = 100;
  std::optional<double> vcpu_quota;  ///< Of one cluster, with its master.
  Seconds boot{};
  Bill bill;

  [[nodiscard]] int most_nodes(const InstanceType& type) const;
};

struct PlannedJob {
  std::string name;
  const Predictor* predictor = nullptr;
  Question question;  ///< Its input and parameters.
  std::optional<Seconds> deadline;
  bool keeps_reducers = false;       ///< Nobody will pass it another count, so no plan may rest on one.
  std::optional<Platform> platform;  ///< Where it is to run, if not where it did.
  /// How its command divides a node, which its log may not tell. May be empty.
  std::function<int(const InstanceType&)> slots_by_command;

  [[nodiscard]] int slots_per_node(const InstanceType& type) const;
  [[nodiscard]] Setup setup_on(const FixedCluster& cluster) const;
};

struct ClusterPlan {
  FixedCluster cluster;
  std::vector<std::string> jobs;    ///< In order.
  std::vector<Seconds> job_bounds;  ///< When each has ended at the latest, boot included.
  std::optional<int> reducers;
  Seconds time{};
  Seconds upper{};
  double cost = 0;
  double upper_cost = 0;
  double excess = 0;  ///< The largest of bound ÷ deadline and cost ÷ budget. At most 1 if the goal is met.
  bool seen = false;  ///< Each job has run on exactly this before.
};

struct Plan {
  std::vector<ClusterPlan> clusters;  ///< They run side by side.

  [[nodiscard]] Seconds time() const;
  [[nodiscard]] Seconds upper() const;
  [[nodiscard]] double cost() const;
  [[nodiscard]] const std::string& cost_unit() const { return clusters.front().cluster.type.cost_unit; }
};

enum class SearchMethod { Pruned, Exhaustive, HillClimb };

struct PlanProblem {
  std::vector<PlannedJob> jobs;
  Goal goal;
  Market market;
  SearchMethod method = SearchMethod::Pruned;
  bool split = false;            ///< Try two sub-clusters too.
  bool tries_every_size = true;  ///< Else large ones that hardly differ are passed over.
  std::function<void(size_t done, size_t total)> progress;  ///< In types. May be empty.
};

}  // namespace pacer
