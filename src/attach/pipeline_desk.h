#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "attach/attached_run.h"
#include "run/pipeline/board.h"

namespace pacer {

/// What a scheduler says of a step that has no Spark driver to report for it.
enum class StepNews { Running, Succeeded, Failed };

/// The pipelines whose jobs another scheduler starts, and which report to a server. One server has all
/// jobs of a pipeline's run, and the others throw HeldElsewhere. Any thread may call.
class PipelineDesk : private RunDisplay, private Interruption {
 public:
  /// The arguments must outlive this.
  PipelineDesk(const AttachTerms& terms, const Services& services) : terms_(terms), services_(services) {}

  /// Gives a job that has a place its share, and the latest end that leaves time for the rest as its
  /// deadline.
  void seat(AttachedJob& job, const std::string& run_id, UnixTime submitted, const IsGone& is_gone);
  /// Returns the id of the pipeline's run.
  std::string take_news(const AttachedJob& job, StepNews news, const IsGone& is_gone);

  /// To be called every second or so.
  void review();

 private:
  [[nodiscard]] std::shared_ptr<pipeline::Board> board_for(const AttachedJob& job, UnixTime submitted,
                                                           const IsGone& is_gone);
  [[nodiscard]] std::shared_ptr<pipeline::Board> open(const std::string& id, const PipelinePlace& place,
                                                      UnixTime now, UnixTime deadline, const IsGone& is_gone);

  void snapshot(const Snapshot& /*snapshot*/, const RunSpec& /*spec*/) override {}
  void job_output(std::string_view /*text*/, bool /*is_error*/) override {}
  void expect() override {}
  [[nodiscard]] bool has_come() const override { return false; }
  void forget() override {}

  const AttachTerms& terms_;
  const Services& services_;
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<pipeline::Board>> boards_;  ///< By their runs' ids.
};

}  // namespace pacer
