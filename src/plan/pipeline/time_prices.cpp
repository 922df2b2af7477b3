#include "plan/pipeline/time_prices.h"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace pacer::pipeline {
namespace {

constexpr int bargaining_rounds = 160;
constexpr double most_log_price = 50;

double log_of_sum(double one, double other) {
  const auto [less, more] = std::minmax(one, other);
  return std::isinf(less) ? more : more + std::log1p(std::exp(less - more));
}

/// A path's price is the exponential of all its lateness so far, in deadlines. So the sum over the paths
/// through a step takes only one pass forward and one back.
class Prices {
 public:
  Prices(const Graph& graph, std::vector<double> limits)
      : graph_(graph),
        limits_(std::move(limits)),
        taken_(graph.size()),
        before_(graph.size()),
        after_(graph.size()) {
    sum_paths();
    for (int step = 0; step < graph.size(); ++step) {
      if (graph.after(step).empty()) log_paths_ = log_of_sum(log_paths_, after_[step]);
    }
  }

  [[nodiscard]] double of(int step) const {
    return std::exp(std::min(most_log_price, before_[step] + after_[step] - log_paths_));
  }

  void add_round(const std::vector<double>& times) {
    ++rounds_;
    for (int step = 0; step < graph_.size(); ++step) taken_[step] += times[step];
    sum_paths();
  }

 private:
  void sum_paths() {
    for (const int step : graph_.order()) {
      double sum = graph_.after(step).empty() ? 0 : -INFINITY;
      for (const int earlier : graph_.after(step)) sum = log_of_sum(sum, before_[earlier]);
      before_[step] = sum + taken_[step];
    }
    for (const int step : std::views::reverse(graph_.order())) {
      double sum = std::isinf(limits_[step]) ? -INFINITY : -rounds_ * limits_[step];
      for (const int later : graph_.followers(step)) sum = log_of_sum(sum, taken_[later] + after_[later]);
      after_[step] = sum;
    }
  }

  const Graph& graph_;
  std::vector<double> limits_;  ///< Infinite for a step at which no path ends.
  std::vector<double> taken_;
  std::vector<double> before_;
  std::vector<double> after_;
  double log_paths_ = -INFINITY;
  int rounds_ = 0;
};

/// The slowest that takes no longer, else the fastest.
const Rung& rung_within(const Ladder& ladder, double time_s) {
  const auto slower = std::ranges::upper_bound(ladder, time_s * (1 + 1e-9), {}, &Rung::time_s);
  return slower == ladder.begin() ? *slower : *std::prev(slower);
}

std::vector<double> bargained_times_s(const Workflow& workflow, const std::vector<Ladder>& ladders,
                                      const std::vector<double>& limits_s) {
  const double unit_s = std::max(1.0, workflow.deadline_s);
  std::vector<double> limits = limits_s;
  for (double& limit : limits) limit /= unit_s;
  Prices prices{workflow.graph, std::move(limits)};
  double least_cost = 0;
  for (const Ladder& ladder : ladders) least_cost += ladder.back().cost;

  std::vector<double> times(ladders.size());
  std::vector<double> means_s(ladders.size());
  for (int round = 0; round < bargaining_rounds; ++round) {
    for (int step = 0; step < std::ssize(ladders); ++step) {
      const double price = prices.of(step) * least_cost / unit_s;
      const double time_s = std::ranges::min(ladders[step], {}, [&](const Rung& rung) {
                              return rung.cost + price * rung.time_s;
                            }).time_s;
      times[step] = time_s / unit_s;
      // The first half only finds the level of the prices.
      if (2 * round >= bargaining_rounds) means_s[step] += 2 * time_s / bargaining_rounds;
    }
    prices.add_round(times);
  }
  return means_s;
}

}  // namespace

std::vector<int> cheapest_within(const Workflow& workflow, const std::vector<Ladder>& ladders,
                                 double stretch) {
  const Graph& graph = workflow.graph;
  std::vector<double> limits_s;
  for (int step = 0; step < graph.size(); ++step) {
    const double whole_s = graph.followers(step).empty() ? workflow.deadline_s : INFINITY;
    limits_s.push_back(stretch * std::min(whole_s, workflow.steps[step].deadline_s.value_or(INFINITY)));
  }
  const std::vector<double> means_s = bargained_times_s(workflow, ladders, limits_s);

  // Rounding to rungs frees time, which the steps take up in turn.
  for (const int step : std::views::reverse(graph.order())) {
    for (const int later : graph.followers(step))
      limits_s[step] = std::min(limits_s[step], limits_s[later] - means_s[later]);
  }
  std::vector<int> choices(graph.size());
  std::vector<double> ends_s(graph.size());
  for (const int step : graph.order()) {
    double start_s = 0;
    for (const int earlier : graph.after(step)) start_s = std::max(start_s, ends_s[earlier]);
    const Rung& rung = rung_within(ladders[step], limits_s[step] - start_s);
    choices[step] = rung.choice;
    ends_s[step] = start_s + rung.time_s;
  }
  return choices;
}

}  // namespace pacer::pipeline
