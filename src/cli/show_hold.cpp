#include <fmt/core.h>

#include <algorithm>

#include "cli/commands.h"
#include "cli/output.h"
#include "core/statistics.h"
#include "core/text.h"
#include "io/files.h"
#include "view/panels.h"

namespace pacer {
namespace {

Line line_of(const std::string& name, const std::vector<Sample>& samples, const std::string& key,
             bool stepped) {
  Line line{name, {}, stepped};
  for (const Sample& sample : samples) {
    if (sample.values.contains(key)) line.points.emplace_back(sample.at.count(), sample.values.at(key));
  }
  return line;
}

void plot_hold(const Console& console, const std::string& name, const std::vector<Sample>& samples,
               Seconds target) {
  const auto& file = console.output.plot;
  if (!file || samples.empty()) return;
  const Line goal{
      "target", {{samples.front().at.count(), target.count()}, {samples.back().at.count(), target.count()}}};
  replace_file(*file, as_svg("Holding a service time with " + name,
                             {{"service time, s", {line_of(name, samples, "service_time_s", false), goal}},
                              {"clients", {line_of(name, samples, "clients", true)}},
                              {"nodes", {line_of(name, samples, "wanted", true)}}}));
}

ExitStatus show_hold_backtest(const HoldBacktestRequest& request, Console& console) {
  const HoldBacktested result = backtest_hold(request, console.terminal);
  Json list = Json::array();
  Rows rows = {{"controller", "in breach", "node-hours", "resizes", "fixed as good", "saved"}};
  for (const HoldScore& score : result.scores) {
    const bool compared = score.fixed_nodes > 0;
    list.push_back({{"controller", score.name},
                    {"breach_share", score.breach_share},
                    {"node_hours", score.node_hours},
                    {"resizes", score.resizes},
                    {"fixed_nodes", compared ? Json(score.fixed_nodes) : Json()},
                    {"fixed_node_hours", compared ? Json(score.fixed_node_hours) : Json()}});
    rows.push_back({score.name, fmt::format("{:.1f}%", 100 * score.breach_share),
                    fmt::format("{:.0f}", score.node_hours), std::to_string(score.resizes),
                    compared ? counted(score.fixed_nodes, "node") : "none",
                    compared ? percent(1 - score.node_hours / score.fixed_node_hours) : ""});
    if (score.name == request.controller) plot_hold(console, score.name, score.samples, result.target);
  }
  if (console.output.json) {
    print_json({{"service_time_s", result.target.count()},
                {"length_s", result.length.count()},
                {"controllers", list}});
    return Done;
  }
  print_line(fmt::format("Holding {} for {} on a simulated cluster; a breach is over 5% above it.",
                         format_duration(result.target), format_duration(result.length)));
  print_table(rows, "lrrrrr");
  print_line(
      "'fixed as good' is the smallest fixed cluster with no more time in breach; 'saved' is against it.");
  return Done;
}

Json json_of_lag(const Lag& lag) {
  return {{"gain", lag.gain},
          {"time_constant_s", lag.time_constant.count()},
          {"delay_s", lag.delay.count()},
          {"fit", lag.fit}};
}

void plot_fit(const std::string& file, const Identified& result) {
  std::vector<Panel> panels = {{"service time, s", {{"measured"}, {"model"}}},
                               {"nodes", {{"measured", {}, true}}},
                               {"clients", {{"measured", {}, true}}}};
  for (size_t k = 0; k < result.readings.size(); ++k) {
    const ServiceReading& reading = result.readings[k];
    panels[0].lines[0].points.emplace_back(reading.time_s, reading.service_s);
    panels[0].lines[1].points.emplace_back(reading.time_s, result.fitted_s[k]);
    panels[1].lines[0].points.emplace_back(reading.time_s, reading.nodes);
    panels[2].lines[0].points.emplace_back(reading.time_s, reading.clients);
  }
  replace_file(file, as_svg("The cluster and its model", panels));
}

}  // namespace

ExitStatus answer(const HoldBacktestRequest& request, Console& console) {
  return show_hold_backtest(request, console);
}

ExitStatus answer(const HoldRequest& request, Console& console) {
  const Held held = hold(request, console.services, console.user());
  console.terminal.finished();
  const RunRecord& record = held.record;
  plot_hold(console, record.policy, held.samples, record.service_time);
  std::vector<double> breaches;
  for (const auto& [at_s, service_s] : line_of("", held.samples, "service_time_s", false).points)
    breaches.push_back(service_s > breach_ratio * record.service_time.count() ? 1 : 0);
  if (held.ending.outcome == Outcome::Failed)
    console.terminal.warn("the hold failed: " + held.ending.failure);
  if (console.output.json) {
    print_json({{"run_id", record.id},
                {"state", name_of(record.state)},
                {"elapsed_s", held.ending.at.count()},
                {"service_time_s", record.service_time.count()},
                {"breach_share", mean(breaches)},
                {"node_seconds", held.node_time.count()},
                {"cost", record.cost},
                {"cost_unit", record.cost_unit},
                {"decisions", json_of(held.decisions)}});
  } else {
    print_line(fmt::format(
        "Run {}: {} {} for {}; {} of {} in breach, {}, {:.2f} node-hours.", record.id,
        *request.system.advises_only ? "advised on" : "held", format_duration(record.service_time),
        format_duration(held.ending.at), percent(mean(breaches)), counted(count_of(breaches), "reading"),
        counted(std::max(0, count_of(held.decisions) - 1), "resize"), held.node_time.count() / 3600));
  }
  return held.ending.outcome == Outcome::Failed       ? Failed
         : held.ending.outcome == Outcome::Unfinished ? Interrupted
                                                      : Done;
}

ExitStatus answer(const IdentifyRequest& request, Console& console) {
  const Identified result = identify(request, console.services, console.user());
  console.terminal.finished();
  const Plant& plant = result.plant;
  if (const auto& file = console.output.plot) plot_fit(*file, result);
  if (console.output.json) {
    print_json(
        {{"nodes", json_of_lag(plant.nodes)},
         {"clients", json_of_lag(plant.clients)},
         {"operating_point",
          {{"nodes", plant.at_nodes}, {"clients", plant.at_clients}, {"service_time_s", plant.at_service_s}}},
         {"knee_clients", or_null(result.knee_clients)},
         {"period_s", result.period.count()},
         {"noise_s", plant.noise_s}});
    return Done;
  }
  print_line(fmt::format("Around {:g} nodes and {:.3g} clients, where the service time is {}:",
                         plant.at_nodes, plant.at_clients, format_duration(Seconds{plant.at_service_s})));
  Rows rows = {{"one more", "gain", "time constant", "delay", "fit"}};
  for (const auto& [name, lag] : {std::pair{"node", plant.nodes}, {"client", plant.clients}})
    rows.push_back({name, fmt::format("{:+.3g} s", lag.gain), format_duration(lag.time_constant),
                    format_duration(lag.delay), percent(lag.fit)});
  print_table(rows, "lrrrr");
  if (result.knee_clients)
    print_line(fmt::format("Throughput stops growing at about {:g} clients.", *result.knee_clients));
  return Done;
}

}  // namespace pacer
