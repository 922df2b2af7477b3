#pragma once

#include "advise/pipeline_plan.h"
#include "cli/terminal.h"
#include "config/commands.h"

namespace pacer {

/// A command that pacer wraps may give any other.
enum ExitStatus : int { Done = 0, Failed = 1, BadInput = 2, NoPlan = 3, Late = 4, Interrupted = 130 };

/// The person at the command line.
struct Console {
  Output output;
  Terminal& terminal;
  Interruption& interruption;
  Services& services;

  [[nodiscard]] Operator user() const { return {terminal, interruption}; }
};

// Each calls its use case, prints the result as a table or as JSON, and returns the exit status.
ExitStatus answer(const InspectRequest& request, Console& console);
ExitStatus answer(const ImportRequest& request, Console& console);
ExitStatus answer(const ListJobsRequest& request, Console& console);
ExitStatus answer(const DescribeJobRequest& request, Console& console);
ExitStatus answer(const EditJobRequest& request, Console& console);
ExitStatus answer(const ExportRequest& request, Console& console);
ExitStatus answer(const RegisterRequest& request, Console& console);
ExitStatus answer(const SetDeadlineRequest& request, Console& console);
ExitStatus answer(const savings::SavingsRequest& request, Console& console);
ExitStatus answer(const savings::AdviseRequest& request, Console& console);
ExitStatus answer(const WhyRequest& request, Console& console);
ExitStatus answer(const PredictRequest& request, Console& console);
ExitStatus answer(const ReplayRequest& request, Console& console);
ExitStatus answer(const FluidRequest& request, Console& console);
ExitStatus answer(const PlanRequest& request, Console& console);
ExitStatus answer(const BacktestRequest& request, Console& console);
ExitStatus answer(const TrainRequest& request, Console& console);
ExitStatus answer(const RunRequest& request, Console& console);
ExitStatus answer(const AttachRequest& request, Console& console);
ExitStatus answer(const ConductRequest& request, Console& console);
ExitStatus answer(const ResumeRequest& request, Console& console);
ExitStatus answer(const CancelRequest& request, Console& console);
ExitStatus answer(const ListRunsRequest& request, Console& console);
ExitStatus answer(const CleanupRequest& request, Console& console);
ExitStatus answer(const HoldRequest& request, Console& console);
ExitStatus answer(const HoldBacktestRequest& request, Console& console);
ExitStatus answer(const IdentifyRequest& request, Console& console);
ExitStatus answer(const ServeRequest& request, Console& console);
ExitStatus answer(const ReportRequest& request, Console& console);
ExitStatus answer(const ListTokensRequest& request, Console& console);
ExitStatus answer(const MakeTokenRequest& request, Console& console);
ExitStatus answer(const RevokeTokenRequest& request, Console& console);
ExitStatus answer(const ListDeedsRequest& request, Console& console);
ExitStatus answer(const SetAlertsRequest& request, Console& console);
ExitStatus answer(const MigrateRequest& request, Console& console);
ExitStatus answer(const DoctorRequest& request, Console& console);
ExitStatus answer(const ManualRequest& request, Console& console);

/// For `plan`, and for a `run` that starts nothing.
ExitStatus show_plan(const Planned& planned, const Console& console);
ExitStatus show_plan(const pipeline::PlannedPipeline& planned, const Console& console);

/// Nothing unless that run is a pipeline's.
std::optional<ExitStatus> resume_if_a_pipeline(const ResumeRequest& request, Console& console);

/// Every command takes it, but no pacer.toml does.
inline const OptionKind config_option{"config", "PATH",
                                      "Read options from this file and not from pacer.toml"};

}  // namespace pacer
