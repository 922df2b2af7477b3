#pragma once

#include <map>
#include <string>
#include <vector>

#include "world/trial.h"

namespace pacer {

inline const std::string hindsight_name = "hindsight";

struct Score {
  int trials = 0;
  double met_share = 0;
  double met_least = 0;  ///< With `met_most`, Wilson's 95% interval.
  double met_most = 0;
  double mean_cost = 0;
  Seconds mean_tardiness{};
  double mean_resizes = 0;
  std::optional<double> bound_held_share;  ///< Of its live forecasts, if the policy makes any.
};

struct PolicyScore {
  std::string policy;
  Score all;
  std::map<std::string, Score> by_weather;
  std::vector<uint64_t> missed;  ///< The seeds of those trials.
};

struct PlayedTrial {
  uint64_t seed = 0;
  Weather weather;
  RunSpec spec;
  std::vector<TrialResult> results;  ///< One for each policy.
};

/// Plays one trial under each policy. One that no fixed size can meet is drawn again.
[[nodiscard]] PlayedTrial play_trial(const TrialDrawer& drawer, uint64_t seed,
                                     const std::vector<std::string>& policies);

/// Scores `trials` of those that `play` gives for a seed, on all cores.
[[nodiscard]] std::vector<PolicyScore> score_trials(
    const std::function<PlayedTrial(uint64_t seed)>& play, const std::vector<std::string>& policies,
    int trials, uint64_t seed, const std::function<void(size_t done, size_t total)>& progress);

/// Plays that many, on all cores; the scores do not depend on how many there are.
[[nodiscard]] std::vector<PolicyScore> backtest(
    const TrialDrawer& drawer, const std::vector<std::string>& policies, int trials, uint64_t seed,
    const std::function<void(size_t done, size_t total)>& progress = {});

}  // namespace pacer
