#pragma once

#include <optional>
#include <string>

#include "advise/plan.h"
#include "attach/report.h"
#include "cluster/executors/executor_cluster.h"
#include "control/policy.h"
#include "control/registry.h"
#include "plan/pipeline/workflow.h"
#include "run/runs.h"
#include "session/webhook_terms.h"

namespace pacer {

/// How pacer may steer a driver, whoever starts it. A node is an executor.
struct AttachTerms {
  Tariff tariff;
  Modelling modelling{.parallelism_follows_cluster = false};
  std::string policy = policy_kinds().front().name;
  std::optional<int> start_nodes;
  std::optional<int> min_nodes;
  std::optional<int> max_nodes;
  std::optional<int> ceiling_nodes;  ///< Unlike `max_nodes`, it never raises the usual limit.
  std::optional<double> budget;
  std::optional<Seconds> arrival;  ///< From asking for an executor to having it; else as in past runs.
  WebhookTerms webhook;
  bool estimates_fixed_sizes = false;  ///< Afterwards, for a report.
};

/// What a policy needs for one driver's job: the narrower of the user's and the driver's limits, the price
/// of an executor, and the waits that past runs had. `began` is when the driver started.
[[nodiscard]] PolicyInputs inputs_for(const AttachTerms& terms, const KnownJob& job, Seconds deadline,
                                      const DriverStatus& driver, Seconds began, const RunLog& log);

/// For that driver. Spark's own minimum wins, since the plugin never goes below it.
[[nodiscard]] SizeLimits limits_for(const AttachTerms& terms, const KnownJob& job,
                                    const DriverStatus& driver);

/// In place of a driver that has not reported. The job needs a predictor.
[[nodiscard]] DriverStatus as_last_logged(const KnownJob& job);

/// The ways to run a job as a step of a pipeline, in executors.
[[nodiscard]] pipeline::Step attached_step(const AttachTerms& terms, const std::string& name,
                                           const Question& question, Services& services);

/// The most executors that the job's last run had at once; nothing without a log.
[[nodiscard]] std::optional<int> last_size_of(const KnownJob& job);

}  // namespace pacer
