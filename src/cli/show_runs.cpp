#include <fmt/core.h>

#include "cli/commands.h"
#include "cli/output.h"
#include "cli/run_words.h"
#include "core/statistics.h"
#include "core/text.h"
#include "run/execution.h"
#include "run/pipeline/board.h"
#include "view/run_documents.h"

namespace pacer {
namespace {

void print_cluster(const ClusterReport& cluster) {
  for (const JobReport& job : cluster.jobs) {
    for (const std::string& line : verdict_lines(job)) print_line(line);
  }
  if (!cluster.why.empty()) print_line("  " + cluster.why);
  print_line(fmt::format("  Run {}: {} nodes, cost {}. All machines are released.", cluster.run_id,
                         sizes_in_words(cluster.decisions),
                         format_cost(cluster.usage.cost, cluster.type.cost_unit)));
  if (const std::optional<CoreUse>& cores = cluster.cores) {
    print_line(fmt::format(
        "  It reserved {:.0f} core-seconds, {} of its workers' cores. Estimate: uncapped, it would have held "
        "them all for {:.0f}.",
        cores->reserved_s, percent(cores->reserved_s / std::max(1e-9, cores->held_s)), cores->uncapped_s));
  }
  for (const std::string& line : estimate_lines(cluster, "node")) print_line(line);
}

std::string what_it_would_do(const ClusterLaunch& launch) {
  const RunSpec& spec = launch.spec;
  const bool starts_master = is<OwnCluster>(launch.target.site.topology) || spec.bundled_nodes > 0;
  const std::string action =
      starts_master ? fmt::format("start a master ({}) and", spec.bill.master_type.value_or(spec.type).name)
                    : "bring the cluster to";
  std::string text =
      fmt::format("on {}, it would {} {} to {} of {}", launch.target.name, action, spec.min_nodes,
                  counted(spec.max_nodes, spec.bill.spot ? "spot worker" : "worker"), spec.type.name);
  if (launch.start_nodes) text += fmt::format(", {} at first", *launch.start_nodes);
  std::vector<std::string> others;
  others.reserve(spec.fallbacks.size());
  for (const InstanceType& type : spec.fallbacks) others.push_back(type.name);
  return others.empty() ? text : text + "; in a shortage, " + join(others);
}

ExitStatus show_unstarted(const RunRequest& request, const RunPlan& plan, const Console& console) {
  if (request.dry_run) {
    for (const ClusterLaunch& launch : plan.clusters) console.terminal.note(what_it_would_do(launch));
  }
  if (request.dry_run && cost_at_the_limit(plan) > 0) {
    console.terminal.note(
        fmt::format("at its largest until {}, that would cost {}. This is no cap: a late job is "
                    "never stopped, replaced machines are paid for too, and --budget only stops growth",
                    plan.planned && !plan.planned->advice.feasible ? "the plan's bound" : "the deadline",
                    format_cost(cost_at_the_limit(plan), plan.clusters.front().spec.type.cost_unit)));
  }
  if (!plan.planned) {
    if (console.output.json) print_json(document_of(plan));
    return Done;
  }
  const ExitStatus status = show_plan(*plan.planned, console);
  if (status == NoPlan && !request.best_effort)
    console.terminal.note("nothing was started; --best-effort runs it all the same");
  return status;
}

void say_the_plan(const Planned& planned, Reporter& reporter) {
  for (const ClusterPlan& part : planned.advice.plan.clusters) {
    reporter.note(fmt::format(
        "the plan: {} of {} would take {}, at most {} ({}), and cost {}", counted(part.cluster.nodes, "node"),
        part.cluster.type.label(), format_duration(part.time), format_duration(part.upper),
        percent(planned.confidence), format_cost(part.cost, part.cluster.type.cost_unit)));
  }
}

void say_the_order(const RunRequest& request, const Planned& planned, Reporter& reporter) {
  if (request.workload.size() < 2) return;
  const auto place_in_the_file = [&](const std::string& job) {
    return std::ranges::find(request.workload, job, &WorkloadJob::name);
  };
  const std::vector<ClusterPlan>& clusters = planned.advice.plan.clusters;
  for (const ClusterPlan& part : clusters) reporter.note("the order: " + join(part.jobs));
  if (clusters.size() > 1 || !std::ranges::is_sorted(clusters.front().jobs, {}, place_in_the_file))
    reporter.warn("that is not the file's order; if a job needs another's output, give it after = [...]");
}

ExitStatus status_of(const RunResult& result, const Output& output) {
  if (!result.succeeded()) return result.any(Outcome::Failed) ? Failed : Interrupted;
  return !result.on_time() && output.fail_if_late ? Late : Done;
}

ExitStatus show_result(const RunResult& result, const Console& console) {
  if (!console.terminal.finish_run(console.interruption)) return status_of(result, console.output);
  if (console.output.json) {
    for (const JobReport& job : result.jobs()) {
      if (job.outcome == Outcome::Failed)
        console.terminal.warn(fmt::format("'{}' failed: {}", job.name, job.failure));
    }
    print_json(document_of(result));
  } else {
    std::ranges::for_each(result.clusters, print_cluster);
  }
  return status_of(result, console.output);
}

}  // namespace

ExitStatus answer(const RunRequest& request, Console& console) {
  const RunPlan plan = prepare(request, console.services);
  if (plan.planned) say_the_order(request, *plan.planned, console.terminal);
  if (!plan.is_to_start && !request.dry_run) record_refusal(request, plan, console.services);
  if (!plan.is_to_start) return show_unstarted(request, plan, console);
  if (plan.planned) say_the_plan(*plan.planned, console.terminal);
  return show_result(execute(request, plan, console.services, console.user()), console);
}

ExitStatus answer(const ResumeRequest& request, Console& console) {
  if (const std::optional<ExitStatus> status = resume_if_a_pipeline(request, console)) return *status;
  return show_result(resume(request, console.services, console.user()), console);
}

ExitStatus answer(const CancelRequest& request, Console& console) {
  const RunRecord record = cancel_run(request.run_id, console.services);
  if (console.output.json)
    print_json({{"run_id", request.run_id}});
  else if (record.policy == pipeline_policy)
    print_line("Its pacer will stop the jobs that it has started, and start no more.");
  else if (is_attached(record))
    print_line(
        "Its pacer will end the command that it wraps. A job that only reports to a server goes on "
        "unsteered.");
  else
    print_line("Its pacer will stop the job and release the machines; 'pacer runs' shows when it has.");
  return Done;
}

ExitStatus answer(const ListRunsRequest& request, Console& console) {
  Json list = Json::array();
  Rows rows = {{"run", "job", "on", "started", "state", "time", "deadline", "cost"}};
  const RunLog log = console.services.store().run_log();
  for (const RunSummary& run : list_runs(request, console.services)) {
    const RunRecord& record = run.record;
    list.emplace_back(json_of_summary(run))["decisions"] =
        json_of(Ledger{log.journal(record.id)->entries()}.decisions());
    rows.push_back({record.id, shortened(record.job, 30), record.target, format_time(record.started_at),
                    run.standing(), record.elapsed > Seconds{} ? format_duration(record.elapsed) : "",
                    record.deadline != Seconds{} ? format_duration(record.deadline) : "",
                    format_cost(record.cost, record.cost_unit)});
    if (record.state != RunState::Crashed || is_attached(record)) continue;
    std::string advice = fmt::format("the pacer of run {} has died", record.id);
    for (const auto& [text, command] : ways_out_of(record, log))
      advice += "\n  " + text + (command.empty() ? "." : ": " + command);
    console.terminal.warn(advice);
  }
  if (console.output.json)
    print_json({{"runs", list}});
  else if (list.empty())
    print_line("No runs yet. Start one with: pacer run --deadline 45m -- spark-submit job.py");
  else
    print_table(rows, "lllllrrr");
  return Done;
}

ExitStatus answer(const CleanupRequest& request, Console& console) {
  const std::vector<Machine> machines = clean_up(request, console.services);
  const bool dry = request.dry_run;
  Json list = Json::array();
  Rows rows = {{"machine", "run", "expires"}};
  for (const Machine& machine : machines) {
    list.push_back({{"id", machine.id}, {"run_id", machine.tags.run}});
    rows.push_back({machine.id, machine.tags.run, format_time(machine.tags.expires)});
  }
  if (console.output.json) {
    print_json({{"released", dry ? 0 : machines.size()}, {"machines", list}});
    return Done;
  }
  if (!machines.empty()) print_table(rows, "lll");
  print_line(
      fmt::format("{} {}.", dry ? "Would release" : "Released", counted(count_of(machines), "machine")));
  return Done;
}

}  // namespace pacer
