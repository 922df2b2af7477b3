#include "conduct/conduct.h"

#include <future>
#include <list>

#include "conduct/step_runner.h"
#include "run/execution.h"

namespace pacer::pipeline {
namespace {

constexpr Seconds conducting_poll{0.05};
/// Each has a thread, and most a few open files.
constexpr size_t most_steps_at_once = 64;

/// The user's wish to stop, by a signal or by `pacer cancel` of the pipeline's run.
class Cancellation : public Interruption {
 public:
  explicit Cancellation(Board& board) : board_(board) {}

  void expect() override {}
  [[nodiscard]] bool has_come() const override { return board_.is_cancelled(); }
  void forget() override {}

 private:
  Board& board_;
};

class Conductor {
 public:
  Conductor(const RunPipelineRequest& request, Board& board, const Services& services, RunDisplay& display)
      : request_(request),
        board_(board),
        services_(services),
        cancellation_(board),
        user_{display, cancellation_} {}

  void run() {
    const Progress left = board_.progress();
    for (int step = 0; step < board_.graph().size(); ++step) {
      if (left.steps[step].state == StepState::Running) spawn(step, std::nullopt);
    }
    bool awaits_the_store = false;
    do {
      std::this_thread::sleep_for(conducting_poll);
      runners_.remove_if([](const std::future<void>& runner) {
        return runner.wait_for(Seconds{}) == std::future_status::ready;
      });
      const bool goes_on = !board_.is_cancelled() && !board_.is_lost();
      awaits_the_store = goes_on && board_.is_store_away() && !board_.ready_steps().empty();
      if (goes_on && !awaits_the_store) start_ready_steps();
    } while (!runners_.empty() || awaits_the_store);
  }

 private:
  void start_ready_steps() {
    for (const int step : board_.ready_steps()) {
      if (runners_.size() >= most_steps_at_once) return;
      const std::string run_id = new_run_id();
      const std::string own_cluster = rents_a_cluster(request_, step) ? run_id : "";
      const bool shares_it = StepRunner::may_hand_on(request_, board_.graph(), step);
      if (std::optional<Grant> grant = board_.start(step, run_id, shares_it ? new_run_id() : own_cluster))
        spawn(step, std::move(grant));
    }
  }

  void spawn(int step, std::optional<Grant> grant) {
    runners_.push_back(std::async(std::launch::async, [this, step, grant = std::move(grant)] {
      StepRunner runner{request_, board_, step, services_, user_};
      grant ? runner.run(*grant) : runner.take_over();
    }));
  }

  const RunPipelineRequest& request_;
  Board& board_;
  const Services& services_;
  Cancellation cancellation_;
  Operator user_;
  std::list<std::future<void>> runners_;
};

}  // namespace

bool PipelineResult::is_on_time() const {
  const auto is_late = [](const StepProgress& step) {
    return step.ended_at > step.deadline.value_or(INFINITY);
  };
  return record.state == RunState::Succeeded && record.elapsed <= record.deadline &&
         std::ranges::none_of(progress.steps, is_late);
}

PipelineResult conduct(const RunPipelineRequest& request, const PreparedPipeline& prepared,
                       const Services& services, Operator user) {
  const auto make_step = [&request](int step, double input_factor, Services& own) {
    return step_for(request, step, input_factor, own);
  };
  Board board{
      prepared.record, prepared.progress, prepared.workflow, make_step, request.run.webhook, services, user};
  Conductor{request, board, services, user.display}.run();

  RunState state = board.is_cancelled() ? RunState::Interrupted : RunState::Failed;
  if (board.progress().is_complete()) state = RunState::Succeeded;
  std::string why = board.conclude(state);
  return {board.record(), board.progress(), std::move(why)};
}

void record_refusal(const RunPipelineRequest& request, const PreparedPipeline& prepared, Services& services) {
  pacer::record_refusal(prepared.record, prepared.planned.obstacle, request.run.webhook, services);
}

}  // namespace pacer::pipeline
