#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "advise/backtest.h"
#include "advise/fluid.h"
#include "advise/hold_backtest.h"
#include "advise/inspect.h"
#include "advise/jobs.h"
#include "advise/plan.h"
#include "advise/predict.h"
#include "advise/team.h"
#include "advise/train.h"
#include "advise/why/why.h"
#include "conduct/request.h"
#include "config/attaching.h"
#include "config/form.h"
#include "config/listening.h"
#include "config/raw_request.h"
#include "config/serving.h"
#include "hold/hold.h"
#include "hold/hook.h"
#include "hold/identify.h"
#include "run/cleanup.h"
#include "run/doctor.h"
#include "run/migration.h"
#include "run/prepare.h"
#include "run/registry.h"
#include "run/resume.h"
#include "run/runs.h"
#include "savings/ranking.h"

namespace pacer {

struct CancelRequest {
  std::string run_id;
};

struct ReportRequest {
  std::string run_id;
  std::optional<std::string> file;
};

struct ConductRequest {
  pipeline::RunPipelineRequest pipeline;
  Listening listening;  ///< For the drivers of attached steps.
};

struct ManualRequest {
  std::string form;
};

using AnyRequest =
    std::variant<RunRequest, AttachRequest, ResumeRequest, CancelRequest, CleanupRequest, ListRunsRequest,
                 ReportRequest, InspectRequest, ImportRequest, ListJobsRequest, DescribeJobRequest,
                 EditJobRequest, ExportRequest, RegisterRequest, PredictRequest, PlanRequest, ReplayRequest,
                 FluidRequest, BacktestRequest, TrainRequest, HoldRequest, HoldBacktestRequest,
                 IdentifyRequest, ServeRequest, DoctorRequest, ManualRequest, SetDeadlineRequest,
                 savings::SavingsRequest, savings::AdviseRequest, WhyRequest, ConductRequest,
                 ListTokensRequest, MakeTokenRequest, RevokeTokenRequest, ListDeedsRequest, SetAlertsRequest,
                 MigrateRequest>;

/// How a result is to be shown. No use case sees it.
struct Output {
  bool json = false;
  bool verbose = false;
  bool fail_if_late = false;
  std::optional<std::string> plot;
  std::optional<std::string> csv;
  std::optional<std::string> html;
};

struct ParsedCommand {
  AnyRequest request;
  Output output;
  std::vector<Deadline> deadlines;  ///< As they were understood, to tell the user.
  StoreUrl store;
};

using ReadCommand = ParsedCommand(Form& form, const RawRequest& raw);

struct CommandKind {
  std::string name;
  ReadCommand* read;
  std::string summary;
  std::string argument;  ///< The name of what it takes besides options.
  int least_arguments = 0;
  int most_arguments = 0;  ///< -1 for any number.

  [[nodiscard]] std::vector<OptionKind> options() const;
  /// Throws InputError, naming the place, for what is malformed or missing.
  [[nodiscard]] ParsedCommand parse(const RawRequest& raw) const;
};

[[nodiscard]] const std::vector<CommandKind>& command_kinds();

/// Null if there is none.
[[nodiscard]] const CommandKind* command_named(const std::string& name);

/// For a caller that knows which request its options make.
template <class Typed>
[[nodiscard]] Typed parse_as(const std::string& command, const RawRequest& raw) {
  return std::get<Typed>(command_named(command)->parse(raw).request);
}

}  // namespace pacer
