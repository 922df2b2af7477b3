#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "cluster/rented/rented_cluster.h"
#include "control/policy.h"
#include "runtime/loop.h"
#include "world/world.h"

namespace pacer {

/// One run in the world, as every policy gets it.
struct Trial {
  Scenario scenario;
  PolicyInputs inputs;
};

/// In proportion to the trial's own times.
[[nodiscard]] Patience patience_in(const RunSpec& spec);

struct TrialResult {
  bool met = false;
  Seconds finish{};
  double cost = 0;
  std::vector<SizeChange> decisions;
  std::optional<double> bound_held;  ///< The share of its forecasts whose bound did, if it made any.
};

/// One pacer's life in a world, with its timing in proportion to the trial's own. It takes over from the
/// world's journal.
class SimulatedPacer {
 public:
  SimulatedPacer(World& world, const Trial& trial);

  [[nodiscard]] JobEnding steer_by(const Policy& policy, std::function<void(const Snapshot&)> on_step = {});
  [[nodiscard]] Cluster& cluster() { return cluster_; }
  [[nodiscard]] const Ledger& ledger() const { return logbook_.ledger(); }

 private:
  Seconds poll_;
  Logbook logbook_;
  Fleet fleet_;
  RentedCluster cluster_;
};

[[nodiscard]] TrialResult run_trial(const Trial& trial, const Policy& policy);

/// The cheapest fixed size that would have been on time; nothing if none would.
[[nodiscard]] std::optional<TrialResult> hindsight(const Trial& trial);

/// Whether any would, which is quicker to find out.
[[nodiscard]] bool can_be_met(const Trial& trial);

/// A user's own figures, in place of the standard backtest's.
struct TrialOptions {
  std::optional<Seconds> boot;
  std::optional<int> max_nodes;
  Bill bill{.minimum = {}};
  double confidence = 0.95;
  bool is_rough = false;  ///< The weather.
  /// Trains the policy `multiview` on these runs. It is called for at most three folds.
  std::function<std::shared_ptr<const Network>(const Experience&)> train;
};

/// Draws the standard trials for one job. The truth of each is a recorded run that the policy's models were
/// not fitted on.
class TrialDrawer {
 public:
  /// Throws InputError if the job has no log.
  TrialDrawer(const Experience& experience, const Catalog& catalog, TrialOptions options);

  [[nodiscard]] const std::string& cost_unit() const { return hidden_.front().setup.type.cost_unit; }

  /// Depends on the seed alone. It may be one that no size can meet.
  [[nodiscard]] Trial draw(uint64_t seed, int attempt) const;

 private:
  struct Hidden {
    Workload truth;
    Setup setup;
    int max_nodes = 0;
    std::shared_ptr<const Predictor> predictor;
    int run = 0;
    std::shared_ptr<const Network> network;
  };

  void train_folds(const Experience& experience, const Catalog& catalog);

  TrialOptions options_;
  std::vector<Hidden> hidden_;
};

}  // namespace pacer
