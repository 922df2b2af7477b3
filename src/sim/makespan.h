#pragma once

#include <vector>

#include "sim/simulator.h"

namespace pacer {

struct Makespan {
  double lower_s = 0;
  double upper_s = 0;
};

/// n tasks on k slots take between avg·n/k and avg·(n−1)/k + max, and never less than the longest.
[[nodiscard]] Makespan stage_makespan(const StageWork& stage, const Workload& workload, Capacity capacity);

/// Holds for every greedy replay of the DAG on that cluster. Costs nothing per task.
[[nodiscard]] Makespan makespan(const Workload& workload, Capacity capacity);

/// The stages, first to last, of the chain that takes longest on that cluster.
[[nodiscard]] std::vector<int> critical_path(const Workload& workload, Capacity capacity);

/// The most tasks that run at once on a cluster without limit.
[[nodiscard]] long widest_moment(const Workload& workload);

/// The size, in nodes of the recorded shape, from which doubling saves less than a fifth of the time.
[[nodiscard]] int useful_nodes(const Workload& workload);

/// Jobs one after another in priority, each free to use the slots that those before it leave.
[[nodiscard]] Workload concatenated(const std::vector<Workload>& jobs);

struct TwoPhases {
  double map_s = 0;
  double reduce_s = 0;
};

[[nodiscard]] TwoPhases phases_of(const Workload& workload, Capacity capacity);

/// Johnson's rule: the order in which two-phase jobs, one at a time in each phase, end soonest.
[[nodiscard]] std::vector<int> johnson_order(const std::vector<TwoPhases>& jobs);

/// The least that a job asks of a cluster that it shares.
struct Claim {
  TwoPhases busy;           ///< For how long it fills the shared or map slots, and the reduce slots.
  bool is_ordered = false;  ///< All of the second comes after all of the first.
  double head_s = 0;        ///< Before any work on the reduce slots.
  double tail_s = 0;        ///< After all work on the map slots.
};

[[nodiscard]] Claim claim_of(const Workload& workload, Capacity capacity);

/// No replay of the jobs together, in any order, ends sooner.
[[nodiscard]] double least_batch_s(const std::vector<Claim>& jobs);

}  // namespace pacer
