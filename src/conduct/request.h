#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <thread>

#include "attach/wrapped_run.h"
#include "run/pipeline/progress.h"
#include "run/prepare.h"

namespace pacer::pipeline {

/// Where the drivers of one wrapped command report.
class Door {
 public:
  virtual ~Door() = default;

  /// What the command needs in its environment to find it.
  [[nodiscard]] virtual std::map<std::string, std::string> variables_for(
      const Environment& environment) const = 0;
  /// It answers for `run` until the result is destroyed.
  [[nodiscard]] virtual std::jthread open_for(WrappedRun& run) = 0;
};

/// `pacer run --workload`, for a file with `after`.
struct RunPipelineRequest {
  RunRequest run;
  std::string file;                   ///< As an absolute path.
  std::optional<AttachTerms> attach;  ///< Else its Spark and Hadoop jobs get clusters on the run's target.
  std::function<std::unique_ptr<Door>()> make_door;
  Invoked invoked;
  bool starts_afresh = false;
  bool deadline_is_a_moment = false;        ///< Else it is a duration, or the jobs' own.
  std::optional<Problem> missed_deadline;   ///< A reason not to start anew.
  std::optional<std::string> goes_on_with;  ///< The id of a run, whatever its age.
};

}  // namespace pacer::pipeline
