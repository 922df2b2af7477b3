#include "attach/pipeline_desk.h"

#include <fmt/core.h>

#include "advise/pipeline_plan.h"
#include "core/clock.h"
#include "io/secrets.h"

namespace pacer {
namespace {

using pipeline::StepState;

constexpr size_t most_pipelines = 200;
constexpr size_t pipeline_id_length = 12;
/// For the database. The other pipelines wait meanwhile.
constexpr Seconds patience_of_a_step{3};
/// Past its deadline and its last news, a run's scheduler has given it up or skipped the rest.
constexpr double longest_silence_s = 6 * 3600;

/// A scheduler can work it out too, and so link to the run's page.
std::string id_of(const PipelinePlace& place) {
  return fingerprint_of(place.name + "\n" + place.run).substr(0, pipeline_id_length);
}

int step_named(const std::string& job, const pipeline::Graph& graph) {
  if (const std::optional<int> step = graph.find(job)) return *step;
  throw InputError({"spark.pacer.job",
                    fmt::format("'{}' is not in the graph of this run of the pipeline", job),
                    "set it to one of the names in spark.pacer.graph"});
}

/// Nothing while it goes on.
std::optional<RunState> verdict_of(pipeline::Board& board) {
  const pipeline::Progress progress = board.progress();
  if (progress.is_complete()) return RunState::Succeeded;
  UnixTime last_news = std::max(progress.deadline, board.record().started_at);
  for (const pipeline::StepProgress& step : progress.steps)
    last_news = std::max({last_news, step.started_at, step.ended_at});
  if (!board.is_cancelled() && unix_now() - last_news < longest_silence_s) return std::nullopt;
  return progress.any(StepState::Failed) ? RunState::Failed : RunState::Interrupted;
}

}  // namespace

std::shared_ptr<pipeline::Board> PipelineDesk::open(const std::string& id, const PipelinePlace& place,
                                                    UnixTime now, UnixTime deadline, const IsGone& is_gone) {
  if (boards_.size() >= most_pipelines)
    throw ServiceError({.cause = fmt::format("this server already follows {} pipelines", most_pipelines)});
  Services services = services_.for_another_thread(services_.reporter(), patience_of_a_step);
  RunLease::defer_to_its_holder(services, id, is_gone);
  const RunLog log = services.store().run_log();
  RunRecord record = log.find(id).value_or(pipeline::pipeline_record(id, place.name, now, deadline));
  record.target = attached_target;
  record.cost_unit = terms_.tariff.unit;
  pipeline::Progress progress = pipeline::progress_of(id, log).value_or(
      pipeline::Progress{place.name, deadline, waiting_steps_of(place.graph)});

  pipeline::Workflow workflow{progress.graph(), {}, record.deadline.count(), terms_.modelling.confidence};
  const auto make_step = [&terms = terms_, graph = workflow.graph](int step, double input_factor,
                                                                   Services& own) {
    const Question question{.input_factor = input_factor == 1 ? std::nullopt : std::optional{input_factor}};
    return attached_step(terms, graph.name(step), question, own);
  };
  for (int step = 0; step < workflow.graph.size(); ++step)
    workflow.steps.push_back(make_step(step, 1, services));
  try {
    return std::make_shared<pipeline::Board>(std::move(record), std::move(progress), std::move(workflow),
                                             make_step, terms_.webhook, services, Operator{*this, *this});
  } catch (const RunIsHeld&) {
    // Two of its jobs have reported to two servers at once.
    RunLease::defer_to_its_holder(services, id, is_gone);
    throw;
  }
}

std::shared_ptr<pipeline::Board> PipelineDesk::board_for(const AttachedJob& job, UnixTime submitted,
                                                         const IsGone& is_gone) {
  const PipelinePlace place = job.place.value_or(PipelinePlace{});
  (void)step_named(job.name.value_or(""), place.graph);
  const std::string id = id_of(place);
  const UnixTime deadline = submitted + job.deadline.count();
  const std::scoped_lock lock{mutex_};
  if (boards_.contains(id) && boards_.at(id)->is_lost()) boards_.erase(id);
  if (!boards_.contains(id)) boards_.emplace(id, open(id, place, submitted, deadline, is_gone));
  if (place.deadline_names_its_day) boards_.at(id)->move_the_deadline(deadline);
  return boards_.at(id);
}

void PipelineDesk::seat(AttachedJob& job, const std::string& run_id, UnixTime submitted,
                        const IsGone& is_gone) {
  if (!job.place) return;
  const std::shared_ptr<pipeline::Board> board = board_for(job, submitted, is_gone);
  const int step = step_named(job.name.value_or(""), board->graph());
  pipeline::Grant grant = board->join(step, run_id);
  job.deadline = Seconds{grant.latest - submitted};
  job.share = std::move(grant.share);
  if (grant.input_factor != 1 && !job.question.tells_the_input())
    job.question.input_factor = grant.input_factor;
  // It also keeps the board for as long as the share needs it.
  job.on_end = [board, step, run_id](const ClusterReport& report) {
    const pipeline::StepProgress latest = board->progress().steps[step];
    // Its scheduler may have told of a failure, which the driver cannot.
    const Outcome outcome = latest.state == StepState::Failed ? Outcome::Failed : report.jobs.front().outcome;
    if (latest.run_id == run_id) board->end(step, {outcome, report.usage, report.why});
  };
}

std::string PipelineDesk::take_news(const AttachedJob& job, StepNews news, const IsGone& is_gone) {
  const UnixTime now = unix_now();
  const std::shared_ptr<pipeline::Board> board = board_for(job, now, is_gone);
  const int step = step_named(job.name.value_or(""), board->graph());
  const pipeline::StepProgress before = board->progress().steps[step];
  std::string id = board->record().id;
  if (news == StepNews::Running || before.state == StepState::Waiting) (void)board->join(step, "");
  if (news == StepNews::Running) return id;

  board->end(step, {news == StepNews::Succeeded ? Outcome::Succeeded : Outcome::Failed});
  if (news == StepNews::Succeeded && before.state == StepState::Running) {
    Services services = services_.for_another_thread(services_.reporter(), patience_of_a_step);
    pipeline::learn_command(before.name, id, before.started_at, Seconds{now - before.started_at},
                            services.store());
  }
  return id;
}

void PipelineDesk::review() {
  std::unique_lock lock{mutex_};
  std::vector<std::weak_ptr<pipeline::Board>> all;
  all.reserve(boards_.size());
  for (const auto& [id, board] : boards_) all.emplace_back(board);
  lock.unlock();
  for (const auto& weak : all) {
    if (const auto board = weak.lock()) board->review();
  }
  // They go after the lock, since each waits for its webhook.
  std::vector<std::shared_ptr<pipeline::Board>> over;
  const std::scoped_lock again{mutex_};
  std::erase_if(boards_, [&](const auto& entry) {
    const std::shared_ptr<pipeline::Board>& board = entry.second;
    if (!board->is_lost()) {
      // One that a job still holds must stay, since it has the run's lease.
      const std::optional<RunState> verdict = board.use_count() == 1 ? verdict_of(*board) : std::nullopt;
      if (!verdict) return false;
      board->conclude(*verdict);
    }
    over.push_back(board);
    return true;
  });
}

}  // namespace pacer
