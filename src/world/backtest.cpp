#include "world/backtest.h"

#include <tbb/parallel_for.h>

#include <atomic>

#include "control/registry.h"
#include "core/errors.h"
#include "core/statistics.h"

namespace pacer {
namespace {

constexpr int most_redraws = 200;
constexpr uint64_t trials_per_seed = 1'000'000;

Score score_of(const std::vector<const PlayedTrial*>& trials, size_t policy) {
  Score score{.trials = count_of(trials)};
  const double n = score.trials;
  for (const PlayedTrial* trial : trials) {
    const TrialResult& result = trial->results[policy];
    score.met_share += result.met ? 1 : 0;
    score.mean_cost += result.cost / n;
    score.mean_tardiness += std::max(Seconds{}, result.finish - trial->spec.deadline) / n;
    score.mean_resizes += (count_of(result.decisions) - 1) / n;
    if (result.bound_held)
      score.bound_held_share = score.bound_held_share.value_or(0) + *result.bound_held / n;
  }
  score.met_share /= n;
  constexpr double z = 1.96;
  const double centre = score.met_share + z * z / (2 * n);
  const double reach = z * std::sqrt(score.met_share * (1 - score.met_share) / n + squared(z / (2 * n)));
  score.met_least = std::max(0.0, (centre - reach) / (1 + z * z / n));
  score.met_most = std::min(1.0, (centre + reach) / (1 + z * z / n));
  return score;
}

}  // namespace

PlayedTrial play_trial(const TrialDrawer& drawer, uint64_t seed, const std::vector<std::string>& policies) {
  for (int attempt = 0; attempt < most_redraws; ++attempt) {
    const Trial trial = drawer.draw(seed, attempt);
    const bool scored = std::ranges::count(policies, hindsight_name) > 0;
    const auto ideal = scored ? hindsight(trial) : std::nullopt;
    if (scored ? !ideal : !can_be_met(trial)) continue;
    PlayedTrial played{seed, trial.scenario.weather, trial.inputs.spec};
    for (const std::string& policy : policies) {
      played.results.push_back(ideal && policy == hindsight_name
                                   ? *ideal
                                   : run_trial(trial, *policy_kind(policy).make(trial.inputs)));
    }
    return played;
  }
  throw InputError(
      {.cause = "no size meets the deadlines that were drawn for this job", .remedy = "raise --max-nodes"});
}

std::vector<PolicyScore> backtest(const TrialDrawer& drawer, const std::vector<std::string>& policies,
                                  int trials, uint64_t seed,
                                  const std::function<void(size_t done, size_t total)>& progress) {
  return score_trials([&](uint64_t own) { return play_trial(drawer, own, policies); }, policies, trials, seed,
                      progress);
}

std::vector<PolicyScore> score_trials(const std::function<PlayedTrial(uint64_t seed)>& play,
                                      const std::vector<std::string>& policies, int trials, uint64_t seed,
                                      const std::function<void(size_t done, size_t total)>& progress) {
  std::atomic<size_t> done = 0;
  std::vector<PlayedTrial> played(trials);
  tbb::parallel_for(0, trials, [&](int index) {
    played[index] = play(seed * trials_per_seed + index);
    if (progress) progress(++done, played.size());
  });
  std::vector<const PlayedTrial*> all;
  std::map<std::string, std::vector<const PlayedTrial*>> by_weather;
  for (const PlayedTrial& trial : played) {
    all.push_back(&trial);
    by_weather[trial.weather.name].push_back(&trial);
  }
  std::vector<PolicyScore> scores;
  for (size_t policy = 0; policy < policies.size(); ++policy) {
    PolicyScore& score = scores.emplace_back(PolicyScore{policies[policy], score_of(all, policy)});
    for (const auto& [weather, group] : by_weather) score.by_weather[weather] = score_of(group, policy);
    for (const PlayedTrial& trial : played) {
      if (!trial.results[policy].met) score.missed.push_back(trial.seed);
    }
  }
  return scores;
}

}  // namespace pacer
