#include <fmt/core.h>

#include "cli/commands.h"
#include "cli/output.h"
#include "cli/run_words.h"
#include "cli/wrapped_command.h"
#include "core/text.h"
#include "server/run_door.h"
#include "view/run_documents.h"

namespace pacer {
namespace {

ExitStatus show_attached_plan(const Planned& planned, const WrapRequest& request, const Console& console) {
  if (console.output.json) return show_plan(planned, console);
  const ClusterPlan& plan = planned.advice.plan.clusters.front();
  print_line(planned.advice.feasible ? "The cheapest fixed size that is on time:"
                                     : "No size within the limits is safely on time. The nearest:");
  print_line(fmt::format("  {}: {}, at most {} ({}), cost {} with the driver",
                         counted(plan.cluster.nodes, "executor"), format_duration(plan.time),
                         format_duration(plan.upper), percent(planned.confidence),
                         format_cost(plan.cost, request.terms.tariff.unit)));
  return planned.advice.feasible ? Done : NoPlan;
}

ExitStatus show_dry_attachment(const WrapRequest& request, Console& console) {
  console.terminal.note("it would run the command as it is, and set the number of its executors");
  if (const std::optional<Planned> planned = plan_attached(request, console.services))
    return show_attached_plan(*planned, request, console);
  console.terminal.note(request.job
                            ? fmt::format("'{}' has no history, so there is no plan yet", *request.job)
                            : "an application names itself only once it runs; --job shows its plan");
  if (console.output.json) print_json(document_of(RunPlan{}));
  return Done;
}

/// On stderr, since the command's own output may be data.
void say_how_it_went(const AttachedResult& result, const AttachRequest& request, Terminal& terminal) {
  const ClusterReport& report = result.report;
  if (result.drivers == 0) {
    terminal.warn(fmt::format(
        "no Spark driver reported, so nothing was steered or learned. The command must pass "
        "$SPARK_SUBMIT_OPTS on to spark-submit, and a driver in cluster mode {}.",
        request.listening.is_loopback() ? "needs --listen" : "must reach " + request.listening.address));
    return;
  }
  std::vector<std::string> lines = verdict_lines(report.jobs.front());
  if (!report.why.empty()) lines.push_back("  " + report.why);
  lines.push_back(fmt::format("  Run {}: {} executors, cost {}.", report.run_id,
                              sizes_in_words(report.decisions),
                              format_cost(report.usage.cost, request.wrap.terms.tariff.unit)));
  std::ranges::move(estimate_lines(report, "executor"), std::back_inserter(lines));
  terminal.note(join(lines, "\n"));
}

Json document_of_attached(const AttachedResult& result, int exit_status) {
  Json document = document_of(RunResult{{result.report}});
  document["exit_status"] = exit_status;
  document["drivers"] = result.drivers;
  if (const std::optional<SteeredEstimate>& steered = result.if_steered)
    document["estimates"]["steered"] = {{"time_s", steered->time.count()}, {"cost", steered->cost}};
  return document;
}

}  // namespace

ExitStatus answer(const AttachRequest& request, Console& console) {
  const WrapRequest& wrap = request.wrap;
  if (wrap.dry_run) return show_dry_attachment(wrap, console);
  Environment environment = console.services.environment();
  (void)program_of(wrap.command, environment);
  const auto output = console.output.json ? WrappedCommand::Stdout::ToStderr : WrappedCommand::Stdout::Shared;
  console.terminal.share_with_the_job();

  std::optional<RunDoor> door;
  std::optional<WrappedRun> run;
  try {
    door.emplace(request.listening);
    run.emplace(wrap, console.services, console.terminal);
  } catch (const ServiceError& error) {
    console.terminal.warn(std::string{"the command runs without pacer: "} + error.what());
    return static_cast<ExitStatus>(WrappedCommand{wrap.command, environment, output}.wait());
  }
  for (auto& [name, value] : door->variables_for(environment)) environment.variables[name] = std::move(value);
  WrappedCommand command{wrap.command, environment, output};
  const std::jthread answering = door->open_for(*run);
  const AttachedResult result = run->follow(command);

  const int status = command.wait();
  say_how_it_went(result, request, console.terminal);
  if (console.output.json) print_json(document_of_attached(result, status));
  if (status != 0) return static_cast<ExitStatus>(status);
  return console.output.fail_if_late && result.report.jobs.front().ended > wrap.deadline ? Late : Done;
}

}  // namespace pacer
