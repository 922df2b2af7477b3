#pragma once

#include "config/commands.h"

namespace pacer {

// history_commands.cpp
ReadCommand read_inspect, read_import, read_jobs;
// advice_commands.cpp
ReadCommand read_predict, read_plan, read_simulate, read_backtest, read_train;
// savings_commands.cpp
ReadCommand read_savings, read_advise, read_why;
// run_commands.cpp
ReadCommand read_run, read_resume, read_cancel, read_cleanup, read_runs_command, read_report, read_doctor;
// hold_commands.cpp
ReadCommand read_hold, read_identify, read_serve;
// team_commands.cpp
ReadCommand read_tokens, read_actions, read_migrate;

/// The options of `serve` that are for a team.
void read_team_options(Form& form, ServeRequest& request);

/// Empty if there is none, as with a blank form.
[[nodiscard]] inline std::string first_argument(const RawRequest& raw) {
  return raw.arguments.empty() ? "" : raw.arguments.front();
}

}  // namespace pacer
