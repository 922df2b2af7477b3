#include <fmt/core.h>

#include "cli/commands.h"
#include "cli/output.h"
#include "core/text.h"
#include "io/files.h"
#include "view/chart.h"

namespace pacer {
namespace {

std::string in_words(const FixedCluster& cluster) {
  return cluster.type.name.empty() ? counted(cluster.nodes, "node")
                                   : fmt::format("{} x {}", cluster.nodes, cluster.type.name);
}

Chart frontier_chart(const Planned& planned) {
  Chart chart{.title = "Cost against time",
              .x_name = "time at the bound",
              .y_name = "cost, " + planned.advice.plan.cost_unit(),
              .format_x = [](double time_s) { return format_duration(Seconds{time_s}); },
              .format_y = format_money,
              .joined = true};
  const Plan& plan = planned.advice.plan;
  std::vector<std::string> parts;
  parts.reserve(plan.clusters.size());
  for (const ClusterPlan& part : plan.clusters) parts.push_back(in_words(part.cluster));
  chart.points.push_back({plan.upper().count(), plan.cost(), join(parts, " + "), true});
  for (const ClusterPlan& point : planned.advice.frontier) {
    if (in_words(point.cluster) != chart.points.front().label)
      chart.points.push_back({point.upper.count(), point.cost, in_words(point.cluster)});
  }
  std::ranges::stable_sort(chart.points, {}, &ChartPoint::x);
  return chart;
}

void print_choice(const Planned& planned) {
  const Advice& advice = planned.advice;
  for (const ClusterPlan& part : advice.plan.clusters) {
    print_line(fmt::format("  {}{}: {}, at most {} ({}), cost {}; {}", in_words(part.cluster),
                           part.reducers ? fmt::format(" with {}", counted(*part.reducers, "reducer")) : "",
                           format_duration(part.time), format_duration(part.upper),
                           percent(planned.confidence), format_cost(part.cost, advice.plan.cost_unit()),
                           part.seen ? "it has run on exactly this" : "extrapolated from other runs"));
    if (part.jobs.size() > 1 || advice.plan.clusters.size() > 1)
      print_line("    in this order: " + join(part.jobs));
  }
  print_line(fmt::format("  Times and costs include the master and a boot of {}.",
                         format_duration(planned.market.boot)));
  const auto& last = advice.last_cluster;
  if (!last || !advice.feasible || in_words(last->cluster) == in_words(advice.plan.clusters.front().cluster))
    return;
  const bool comparable = last->cluster.type.cost_unit == advice.plan.cost_unit();
  const double saving = 1 - advice.plan.cost() / last->cost;
  print_line(fmt::format("  It last ran on {}, which would take {}{}{}.", in_words(last->cluster),
                         format_duration(last->time), last->excess > 1 ? " (not safely on time)" : "",
                         comparable ? fmt::format(" and cost {}: this is {} {}",
                                                  format_cost(last->cost, advice.plan.cost_unit()),
                                                  percent(std::abs(saving)), saving >= 0 ? "less" : "more")
                                    : ""));
}

void print_schedule(const SteeredPlan& steered, const std::string& unit) {
  const char* verdict = steered.saving >= 0 ? "less than" : "more than";
  print_line();
  print_line(fmt::format(
      "Steered by 'pacer run', if nothing surprises it: {}, cost {}, which is {} {} the fixed size.",
      format_duration(steered.finish.time), format_cost(steered.intent.cost, unit),
      percent(std::abs(steered.saving)), verdict));
  Rows rows = {{"from", "nodes"}};
  for (const PlannedSize& size : steered.intent.sizes)
    rows.push_back(
        {size.at > Seconds{} ? format_duration(size.at) : "the start", std::to_string(size.nodes)});
  print_table(rows, "rr");
}

void print_alternatives(const Planned& planned) {
  if (planned.advice.alternatives.empty()) return;
  Rows rows = {
      {"type", "nodes", "vCPUs", "memory", "time", "bound", "cost, " + planned.advice.plan.cost_unit(), ""}};
  for (const Plan& plan : planned.advice.alternatives) {
    const ClusterPlan& part = plan.clusters.front();
    const InstanceType& type = part.cluster.type;
    rows.push_back({type.label(), std::to_string(part.cluster.nodes), fmt::format("{:g}", type.vcpus),
                    fmt::format("{:g} GiB", type.memory_gib), format_duration(part.time),
                    format_duration(part.upper), format_money(part.cost), part.seen ? "seen" : ""});
  }
  print_line();
  print_line("Alternatives:");
  print_table(rows, "lrrrrrrl");
}

void print_settings(const Planned& planned) {
  const std::vector<std::string> lines = lines_to_paste(planned);
  if (lines.empty()) return;
  print_line();
  print_line("Settings to paste:");
  for (const std::string& line : lines) print_line("  " + line);
}

}  // namespace

ExitStatus show_plan(const Planned& planned, const Console& console) {
  const Advice& advice = planned.advice;
  const Chart chart = frontier_chart(planned);
  if (const auto& file = console.output.plot) replace_file(*file, as_svg(chart));
  for (const std::string& note : planned.notes) console.terminal.note(note);
  if (console.output.json) {
    print_json(document_of(planned));
    if (!advice.feasible) console.terminal.warn("no plan meets the goal, because of " + advice.obstacle);
    return advice.feasible ? Done : NoPlan;
  }
  const Goal& goal = planned.goal;
  const std::string wish =
      (goal.deadline ? " by " + format_duration(*goal.deadline) : "") +
      (goal.budget ? " within a budget of " + format_cost(*goal.budget, advice.plan.cost_unit()) : "");
  if (planned.starts_late)
    print_line("A deadline has already passed. About the fastest that the limits allow:");
  else if (advice.feasible)
    print_line(fmt::format("The {} way to finish{}:", goal.deadline ? "cheapest" : "fastest", wish));
  else
    print_line(fmt::format("No cluster can finish{}, because of {}. The nearest:", wish, advice.obstacle));
  print_choice(planned);
  if (planned.steered) print_schedule(*planned.steered, advice.plan.cost_unit());
  print_alternatives(planned);
  if (chart.points.size() > 2) {
    print_line();
    for (const std::string& line : as_text(chart)) print_line(line);
  }
  if (advice.feasible) print_settings(planned);
  return advice.feasible ? Done : NoPlan;
}

ExitStatus answer(const PlanRequest& request, Console& console) {
  if (pipeline::is_pipeline(request.workload))
    return show_plan(pipeline::plan_pipeline(request, console.services), console);
  return show_plan(plan(request, console.services), console);
}

}  // namespace pacer
