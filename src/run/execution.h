#pragma once

#include <string>

#include "run/prepare.h"
#include "run/result.h"
#include "session/operator.h"

namespace pacer {

/// Starts the plan's clusters side by side, and sees each to its end.
[[nodiscard]] RunResult execute(const RunRequest& request, const RunPlan& plan, const Services& services,
                                Operator user);

/// Starts one cluster or takes it over, steers each of its jobs in turn, learns from it, and releases the
/// cluster whatever happens. A job that fails is its last.
[[nodiscard]] ClusterReport carry_out(const ClusterLaunch& launch, RunRecord record,
                                      const WebhookTerms& webhook, const Services& services, Operator user);

/// Gives the job that takes the cluster over from one that has succeeded, with times that count from now; or
/// nothing, and the cluster is released.
using NextJob = std::function<std::optional<ClusterLaunch>(const JobReport& ended)>;

/// A pipeline's step, and those that keep its cluster. With an empty `next` there is only the one.
[[nodiscard]] ClusterReport carry_out_steps(const RunRequest& request, const ClusterLaunch& first,
                                            const NextJob& next, const Services& services, Operator user);

/// For a run that no plan suits, so that a night on which the job did not run leaves a trace.
void record_refusal(const RunRequest& request, const RunPlan& plan, Services& services);
void record_refusal(RunRecord record, const std::string& obstacle, const WebhookTerms& webhook,
                    Services& services);

}  // namespace pacer
