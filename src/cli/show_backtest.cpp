#include <fmt/format.h>

#include "cli/commands.h"
#include "cli/output.h"
#include "control/registry.h"
#include "core/text.h"
#include "io/files.h"
#include "view/chart.h"
#include "view/dashboard_documents.h"

namespace pacer {
namespace {

void print_scores(const Backtested& result) {
  const auto ideal = std::ranges::find(result.scores, hindsight_name, &PolicyScore::policy);
  const bool compared = ideal != result.scores.end();
  Rows rows = {{"policy", "met", "95% interval", "cost, " + result.cost_unit, compared ? "/ hindsight" : "",
                "late by", "resizes"}};
  Rows weather = {{"met, by weather"}};
  for (const auto& [name, score] : result.scores.front().by_weather)
    weather.front().push_back(fmt::format("{} ({})", name, score.trials));
  for (const PolicyScore& policy : result.scores) {
    const Score& all = policy.all;
    rows.push_back({policy.policy, percent(all.met_share),
                    fmt::format("{}-{}", percent(all.met_least), percent(all.met_most)),
                    format_money(all.mean_cost),
                    compared ? fmt::format("{:.2f}", all.mean_cost / ideal->all.mean_cost) : "",
                    format_duration(all.mean_tardiness), fmt::format("{:.1f}", all.mean_resizes)});
    weather.push_back({policy.policy});
    for (const auto& [name, score] : policy.by_weather) weather.back().push_back(percent(score.met_share));
  }
  print_line(fmt::format("{}: {} in a simulated cloud; costs and lateness are means over all of them.",
                         result.job, counted(result.scores.front().all.trials, "trial")));
  print_table(rows, "lrrrrrr");
  print_line();
  print_table(weather, "l" + std::string(weather.front().size() - 1, 'r'));
  const PolicyScore& first = result.scores.front();
  if (first.all.bound_held_share)
    print_line(fmt::format("The live bound of {} held in {} of its forecasts.", first.policy,
                           percent(*first.all.bound_held_share)));
  if (!first.missed.empty())
    print_line(
        fmt::format("To see a trial that {} missed, add --replay {}.", first.policy, first.missed.front()));
}

void show_trial(const Console& console, const PlayedTrial& trial, const std::vector<std::string>& policies) {
  const Weather& weather = trial.weather;
  Json list = Json::array();
  Rows rows;
  for (size_t i = 0; i < policies.size(); ++i) {
    const TrialResult& result = trial.results[i];
    list.push_back({{"policy", policies[i]},
                    {"met_deadline", result.met},
                    {"elapsed_s", result.finish.count()},
                    {"cost", result.cost},
                    {"decisions", json_of(result.decisions)}});
    rows.push_back({policies[i], format_duration(result.finish), "",
                    fmt::format("{}, cost {}", result.met ? "on time" : "late",
                                format_cost(result.cost, trial.spec.type.cost_unit))});
    for (const SizeChange& decision : result.decisions)
      rows.push_back({"", format_duration(decision.at), std::to_string(decision.nodes), decision.reason});
  }
  if (console.output.json) {
    return print_json({{"seed", trial.seed},
                       {"weather", weather.name},
                       {"cost_unit", trial.spec.type.cost_unit},
                       {"deadline_s", trial.spec.deadline.count()},
                       {"boot_s", trial.spec.boot.count()},
                       {"policies", list}});
  }
  const double factor = weather.slowdown * weather.input * weather.boot;
  print_line(fmt::format("Trial {}: deadline {}, boot {}, at most {}; {}{}{}", trial.seed,
                         format_duration(trial.spec.deadline), format_duration(trial.spec.boot),
                         counted(trial.spec.max_nodes, "node"), weather.name,
                         factor != 1 ? fmt::format(" ({:.2f} times)", factor) : "",
                         weather.moment > Seconds{} ? " at " + format_duration(weather.moment) : ""));
  print_table(rows, "lrrl");
}

}  // namespace

ExitStatus answer(const BacktestRequest& request, Console& console) {
  const Backtested result = run_backtest(request, console.services);
  if (result.replayed) {
    show_trial(console, *result.replayed, result.policies);
    return Done;
  }
  try {
    if (result.stored) keep_backtest(result, console.services.store());
  } catch (const ServiceError& error) {
    console.terminal.warn(std::string{"the dashboard will not show this backtest: "} + error.what());
  }
  Chart chart{.title = result.job + ": deadlines met against cost",
              .x_name = "mean cost, " + result.cost_unit,
              .y_name = "deadlines met",
              .format_x = format_money,
              .format_y = percent};
  for (const PolicyScore& policy : result.scores) {
    chart.points.push_back({policy.all.mean_cost, policy.all.met_share, policy.policy,
                            policy.policy == policy_kinds().front().name});
  }
  if (const auto& file = console.output.plot) replace_file(*file, as_svg(chart));
  if (console.output.json)
    print_json(document_of(result));
  else
    print_scores(result);
  return Done;
}

}  // namespace pacer
