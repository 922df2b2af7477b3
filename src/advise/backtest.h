#pragma once

#include <optional>
#include <string>
#include <vector>

#include "advise/plan.h"
#include "world/backtest.h"

namespace pacer {

/// The kind of document that holds a stored job's last backtest.
inline const std::string backtest_document = "backtest";

struct BacktestRequest {
  Sources sources;
  Given<std::vector<std::string>> policies;  ///< Else hindsight, and all that need no training.
  int trials = 200;
  int seed = 1;
  bool is_rough = false;           ///< The weather.
  std::optional<uint64_t> replay;  ///< A trial's seed.
  std::optional<Seconds> boot;
  std::optional<int> max_nodes;
  double confidence = Modelling{}.confidence;
  PriceSource prices;
  BillRequest bill;
  std::vector<WorkloadJob> workload;  ///< A pipeline, in place of the sources.
};

struct Backtested {
  std::string job;
  bool stored = false;  ///< The job is one of the store's.
  std::vector<std::string> policies;
  std::string cost_unit;
  std::vector<PolicyScore> scores;
  std::optional<PlayedTrial> replayed;  ///< In place of the scores.
};

[[nodiscard]] Backtested run_backtest(const BacktestRequest& request, Services& services);

}  // namespace pacer
