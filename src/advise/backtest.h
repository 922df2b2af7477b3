#pragma once

#include <optional>
#include <string>
#include <vector>

#include "advise/plan.h"
#include "world/backtest.h"

namespace pacer {

/// The kinds of document that hold a stored job's last backtest, and its last with settings of its own.
inline const std::string backtest_document = "backtest";
inline const std::string what_if_document = "what-if backtest";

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
  std::vector<WorkloadJob> workload;           ///< A pipeline, in place of the sources.
  std::map<std::string, std::string> what_if;  ///< The options that make it other than the standard one.
};

struct Backtested {
  std::string job;
  bool stored = false;  ///< The job is one of the store's.
  std::vector<std::string> policies;
  std::string cost_unit;
  std::vector<PolicyScore> scores;
  std::optional<PlayedTrial> replayed;  ///< In place of the scores.
  int seed = 0;
  std::map<std::string, std::string> what_if;
};

[[nodiscard]] Backtested run_backtest(const BacktestRequest& request, Services& services);

}  // namespace pacer
