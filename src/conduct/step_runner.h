#pragma once

#include <string>

#include "conduct/request.h"
#include "run/pipeline/board.h"

namespace pacer::pipeline {

/// Sees one step to its end on a thread of its own, with those that keep its cluster, and tells the board.
/// What it says carries the step's name.
class StepRunner : private Reporter, private RunDisplay {
 public:
  /// The arguments must outlive this.
  StepRunner(const RunPipelineRequest& request, Board& board, int step, const Services& services,
             Operator user);

  /// Neither throws.
  void run(const Grant& grant);
  /// For a step that was running when an earlier pacer died. It is waited for, or taken over, and never
  /// started beside itself.
  void take_over();

  /// Whether a step has a run of its own beside its cluster's, which may go on to other steps.
  [[nodiscard]] static bool may_hand_on(const RunPipelineRequest& request, const Graph& graph, int step);

 private:
  [[nodiscard]] double share_of(double budget, const Grant& grant) const;
  [[nodiscard]] StepEnding run_command(const Grant& grant);
  [[nodiscard]] std::optional<StepEnding> run_on_a_cluster(const Grant& grant);
  [[nodiscard]] ClusterLaunch launch_for(const RunRequest& own, const Grant& grant);
  [[nodiscard]] RunRequest request_within(const Grant& grant) const;
  [[nodiscard]] std::optional<ClusterLaunch> next_on(const ClusterLaunch& first, const JobReport& ended);
  [[nodiscard]] std::optional<StepEnding> await_command(const StepProgress& left);
  [[nodiscard]] std::optional<StepEnding> resume_cluster(const StepProgress& left);
  [[nodiscard]] Operator as_user() { return {*this, user_.interruption}; }

  void note(const std::string& text) override;
  void warn(const std::string& text) override;
  void progress(const std::string& /*doing*/, size_t /*done*/, size_t /*total*/) override {}
  void snapshot(const Snapshot& /*snapshot*/, const RunSpec& /*spec*/) override {}
  void job_output(std::string_view text, bool is_error) override { user_.display.job_output(text, is_error); }

  const RunPipelineRequest& request_;
  Board& board_;
  Reporter& reporter_;
  Operator user_;
  Services services_;
  std::atomic<int> step_;
  std::atomic<bool> is_quiet_ = false;
  bool has_told_the_end_ = false;
};

}  // namespace pacer::pipeline
