#pragma once

#include <functional>
#include <memory>

#include "attach/pipeline_desk.h"

namespace pacer {

/// Steers the drivers that report to a server, each as a run of its own on a thread of its own. A driver that
/// an earlier server steered is taken over at its next report.
class DriverDesk {
 public:
  /// Reads the driver's own settings, for a job that was submitted then. Throws InputError.
  using ReadJob = std::function<AttachedJob(UnixTime submitted)>;

  /// The services must outlive this.
  DriverDesk(AttachTerms terms, const Services& services);
  /// Leaves the live runs for the next server.
  ~DriverDesk();

  /// Any thread may call. Throws ReportRefused.
  [[nodiscard]] DriverAnswer answer(const DriverReport& report, const ReadJob& read_job);

  [[nodiscard]] PipelineDesk& pipelines();

  /// The most by which a run's look at its job, and so its decision, has been late.
  [[nodiscard]] Seconds longest_delay() const;

 private:
  class Runs;
  std::unique_ptr<Runs> runs_;
};

}  // namespace pacer
