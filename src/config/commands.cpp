#include "config/commands.h"

#include <algorithm>

#include "config/readers.h"
#include "core/text.h"

namespace pacer {
namespace {

/// $PACER_STORE outranks pacer.toml, which may lie in any folder that a job is started from.
StoreUrl read_store(Form& form, const RawRequest& raw) {
  const Field option = form.option(
      "store", "URL", "A shared store in PostgreSQL, or 'sqlite' for this computer's own ($PACER_STORE)");
  StoreUrl store{std::string{trim(raw.environment.variable("PACER_STORE"))}, "$PACER_STORE"};
  if (const auto given = option.trimmed(); given && (store.text.empty() || option.is_on_command_line()))
    store = {*given, given.where};
  if (lower(store.text) == "sqlite") store.text.clear();
  return store;
}

/// Every command has --json and --store.
ParsedCommand read_whole_command(const CommandKind& kind, Form& form, const RawRequest& raw) {
  const bool json = form.flag("json", "Print one JSON document").is_set();
  ParsedCommand parsed = kind.read(form, raw);
  parsed.output.json = json;
  parsed.store = read_store(form, raw);
  return parsed;
}

ParsedCommand read_manual(Form& /*form*/, const RawRequest& raw) {
  return {ManualRequest{first_argument(raw)}};
}

}  // namespace

std::vector<OptionKind> CommandKind::options() const {
  return declared_by([this](Form& blank) { return read_whole_command(*this, blank, {}); });
}

ParsedCommand CommandKind::parse(const RawRequest& raw) const {
  Form form{raw.options, raw.started_at};
  ParsedCommand parsed = read_whole_command(*this, form, raw);
  parsed.deadlines = form.deadlines().read;

  const auto* run = std::get_if<RunRequest>(&parsed.request);
  auto* conduct = std::get_if<ConductRequest>(&parsed.request);
  const bool may_be_late = (run != nullptr && run->best_effort) ||
                           (conduct != nullptr && conduct->pipeline.run.best_effort) ||
                           std::holds_alternative<AttachRequest>(parsed.request);
  for (const Deadline& deadline : parsed.deadlines) {
    if (!deadline.is_missed() || may_be_late) continue;
    if (conduct == nullptr) throw InputError(deadline.refusal());
    conduct->pipeline.missed_deadline = deadline.refusal();
  }
  return parsed;
}

const std::vector<CommandKind>& command_kinds() {
  static const std::vector<CommandKind> kinds = {
      {"run", read_run, "Run a job to a deadline: pacer run --deadline 45m -- spark-submit job.py"},
      {"inspect", read_inspect, "Show what logs hold, or a run or job of the store; stores nothing", "PATH",
       1, -1},
      {"import", read_import, "Store logs and run tables", "PATH", 1, -1},
      {"jobs", read_jobs, "List the known jobs, or show or change one", "NAME", 0, 1},
      {"savings", read_savings, "Rank jobs by what they could save, with the settings to change", "PATH", 0,
       -1},
      {"advise", read_advise, "Print only the flags that suit one job, for a script"},
      {"why", read_why, "Why a run was late, slow, costly or failed", "RUN", 1, 1},
      {"predict", read_predict, "A job's time on any cluster, with an upper bound"},
      {"plan", read_plan, "The cheapest cluster by a deadline, or the fastest within a budget"},
      {"simulate", read_simulate, "Replay a job on a cluster, or simulate it as a fluid", "SCENARIO", 0, 1},
      {"backtest", read_backtest, "Score the policies on a job's logs in a simulated cloud"},
      {"runs", read_runs_command, "List pacer's past and live runs"},
      {"resume", read_resume, "Take over a run whose pacer has died", "RUN", 1, 1},
      {"cancel", read_cancel, "Stop a live run, as Ctrl-C would", "RUN", 1, 1},
      {"cleanup", read_cleanup, "Release the machines that dead runs left"},
      {"report", read_report, "Write a run as one HTML file", "RUN", 1, 1},
      {"identify", read_identify, "Fit a model of a shared cluster's service time"},
      {"hold", read_hold, "Keep a shared cluster's service time by resizing it"},
      {"train", read_train, "Train a job's multi-view network"},
      {"serve", read_serve,
       "Steer the Spark and Hadoop jobs that report to it, and serve the dashboard and the API"},
      {"tokens", read_tokens, "List the server's named tokens, or make or revoke one", "NAME", 0, 1},
      {"actions", read_actions, "Show who started, cancelled or changed what", "SUBJECT", 0, 1},
      {"migrate", read_migrate, "Copy this computer's store into PostgreSQL, for a team to share"},
      {"doctor", read_doctor, "Check the engines, targets, credentials and limits"},
      {"manual", read_manual,
       "Print one of: man, bash or zsh (completions), options, settings or json (the reference)", "FORM", 1,
       1}};
  return kinds;
}

const CommandKind* command_named(const std::string& name) {
  const auto found = std::ranges::find(command_kinds(), name, &CommandKind::name);
  return found == command_kinds().end() ? nullptr : &*found;
}

}  // namespace pacer
