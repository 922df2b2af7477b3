#pragma once

#include <functional>
#include <memory>

#include "attach/pipeline_desk.h"

namespace pacer {

/// How a report has come.
struct DriverCall {
  std::string proof;  ///< The fingerprint of the driver's id.
  UnixTime came_at = 0;
  std::string caller;
  Ceiling ceiling;
  IsGone is_gone;
  /// Reads the driver's own settings, for a job that was submitted then. Throws InputError.
  std::function<AttachedJob(UnixTime submitted)> read_job;
};

[[nodiscard]] std::string run_id_of(const std::string& proof);

/// To a report that has the driver's last event, and that needs no more than to be acknowledged.
[[nodiscard]] DriverAnswer last_answer(const std::string& proof, const DriverReport& report);

/// Steers the drivers that report to a server, each as a run of its own on a thread of its own. A driver that
/// an earlier server steered is taken over at its next report.
class DriverDesk {
 public:
  /// The services must outlive this.
  DriverDesk(AttachTerms terms, const Services& services);
  /// Leaves the live runs for the next server.
  ~DriverDesk();

  /// Any thread may call. Throws ReportRefused and HeldElsewhere.
  [[nodiscard]] DriverAnswer answer(const DriverReport& report, const DriverCall& call);

  [[nodiscard]] PipelineDesk& pipelines();

  /// The most by which a run's look at its job, and so its decision, has been late.
  [[nodiscard]] Seconds longest_delay() const;

 private:
  class Runs;
  std::unique_ptr<Runs> runs_;
};

}  // namespace pacer
