#include "run/pipeline/board.h"

#include <fmt/core.h>

#include <ranges>

#include "core/clock.h"
#include "core/input_size.h"
#include "core/text.h"
#include "run/runs.h"
#include "session/target_market.h"

namespace pacer::pipeline {
namespace {

/// A smaller change of input is no news.
constexpr double notable_input_change = 0.1;

/// The input of a job's latest run over that of the one before; nothing if either is unknown.
std::optional<double> input_growth_of(const std::string& job, const std::string& run_id, const Store& store) {
  std::vector<PastRun> runs = store.history().runs(job, 2);
  std::erase_if(runs, [](const PastRun& run) { return !run.flaw.empty(); });
  put_on_one_measure(runs);
  if (runs.size() < 2 || runs.back().id() != run_id) return std::nullopt;
  const std::optional<double>& before_mb = runs[runs.size() - 2].input_mb;
  const std::optional<double>& now_mb = runs.back().input_mb;
  return before_mb && now_mb ? std::optional{*now_mb / *before_mb} : std::nullopt;
}

}  // namespace

RunRecord pipeline_record(std::string id, const std::string& name, UnixTime started_at, UnixTime deadline) {
  return {.id = std::move(id),
          .job = "pipeline " + name,
          .policy = pipeline_policy,
          .started_at = started_at,
          .deadline = Seconds{deadline - started_at},
          .handover = attached_handover(pipeline_policy)};
}

Board::Board(RunRecord record, Progress progress, Workflow workflow, MakeStep make_step,
             const WebhookTerms& webhook, const Services& services, Operator user)
    : origin_(record.started_at),
      graph_(workflow.graph),
      progress_(std::move(progress)),
      division_(std::move(workflow)),
      make_step_(std::move(make_step)),
      webhook_(webhook, services),
      session_(services, user, std::move(record)),
      signals_(graph_.size()),
      input_factors_(graph_.size(), 1) {
  for (int step = 0; step < graph_.size(); ++step) {
    StepState& state = progress_.steps[step].state;
    if (state == StepState::Failed) state = StepState::Waiting;
    if (state == StepState::Succeeded) division_.set_done(step);
  }
  session_.record().state = RunState::Running;
  session_.begin({.cost = spent()});
  save_progress(session_.record().id, progress_, session_.services().store().run_log());
}

double Board::now_s() const { return unix_now() - origin_; }

Progress Board::progress() const {
  const std::scoped_lock lock{mutex_};
  return progress_;
}

RunRecord Board::record() {
  const std::scoped_lock lock{mutex_};
  return session_.record();
}

bool Board::is_cancelled() { return session_.clock().interrupted(); }

bool Board::is_store_away() { return session_.services().store().absence().has_value(); }

double Board::spent() const {
  double cost = 0;
  for (int step = 0; step < graph_.size(); ++step) cost += progress_.steps[step].cost + signals_[step].cost;
  return cost;
}

/// Jobs that run must not suffer for a store that fails.
void Board::save() try {
  save_progress(session_.record().id, progress_, session_.services().store().run_log());
} catch (const ServiceError& error) {
  session_.logbook().warn_of_store(error.what());
}

std::vector<int> Board::ready_steps() {
  const std::scoped_lock lock{mutex_};
  review_locked();
  const auto has_succeeded = [&](int step) { return progress_.steps[step].state == StepState::Succeeded; };
  std::vector<int> ready;
  std::ranges::copy_if(division_.order(), std::back_inserter(ready), [&](int step) {
    return progress_.steps[step].state == StepState::Waiting &&
           std::ranges::all_of(graph_.after(step), has_succeeded);
  });
  return ready;
}

std::optional<Grant> Board::grant(int step, const std::string& run_id, const std::string& cluster_run,
                                  bool starts_anyway) {
  const std::optional<Allotment> allotment = division_.start(step, now_s(), starts_anyway);
  if (!allotment) return std::nullopt;
  StepProgress& own = progress_.steps[step];
  if (own.state != StepState::Running || own.run_id != run_id) own.started_at = unix_now();
  own.state = StepState::Running;
  own.run_id = run_id;
  own.cluster_run = cluster_run;
  own.due = origin_ + division_.due_s(step);
  Signals& signals = signals_[step];
  signals.due = own.due;
  save();
  session_.logbook().record(
      event::Noted{fmt::format("{}: '{}' starts, and is to end by {}", format_duration(Seconds{now_s()}),
                               own.name, format_duration(Seconds{own.due - origin_}))});
  const auto follow = [&signals, spent_before = std::optional<double>{}](const Snapshot& snapshot,
                                                                         UnixTime origin) mutable {
    // A cluster that was kept has cost something already.
    if (!spent_before) spent_before = snapshot.cost;
    signals.cost = snapshot.cost - *spent_before;
    signals.nodes = snapshot.nodes.working;
    if (!snapshot.decision.finish || snapshot.decision.is_guess) return;
    signals.upper = origin + snapshot.decision.finish->upper.count();
    signals.end = origin + snapshot.decision.finish->time.count();
  };
  return Grant{
      *allotment,
      {[&signals] { return signals.due.load(); }, follow, allotment->confidence, allotment->nodes_handed_on},
      origin_ + allotment->latest_s,
      input_factors_[step]};
}

std::optional<Grant> Board::start(int step, const std::string& run_id, const std::string& cluster_run) {
  const std::scoped_lock lock{mutex_};
  // It may have been handed a cluster since it was listed.
  if (progress_.steps[step].state != StepState::Waiting) return std::nullopt;
  return grant(step, run_id, cluster_run, false);
}

Grant Board::join(int step, const std::string& run_id) {
  const std::scoped_lock lock{mutex_};
  const std::vector<bool> is_upstream = graph_.upstream_of(step);
  const std::vector<bool> is_downstream = graph_.downstream_of(step);
  for (int other = 0; other < graph_.size(); ++other) {
    if (is_upstream[other]) {
      // A scheduler may run a clean-up after a failure.
      if (progress_.steps[other].state != StepState::Failed)
        progress_.steps[other].state = StepState::Succeeded;
      division_.set_done(other);
    } else if (is_downstream[other]) {
      progress_.steps[other].state = StepState::Waiting;
      division_.set_waiting(other);
    }
  }
  division_.set_waiting(step);
  Grant granted = grant(step, run_id, progress_.steps[step].cluster_run, true).value_or(Grant{});
  warn_of_risk();
  return granted;
}

void Board::learn_the_input_from(int step) try {
  const StepProgress& own = progress_.steps[step];
  const std::optional<double> growth = input_growth_of(own.name, own.run_id, session_.services().store());
  if (!growth || std::abs(std::log(*growth / input_factors_[step])) < notable_input_change) return;
  const std::vector<bool> is_downstream = graph_.downstream_of(step);
  for (int later = 0; later < graph_.size(); ++later) {
    if (!is_downstream[later] || progress_.steps[later].state != StepState::Waiting) continue;
    division_.replace(later, make_step_(later, *growth, session_.services()));
    input_factors_[later] = *growth;
  }
  if (!graph_.followers(step).empty())
    session_.logbook().record(event::Noted{fmt::format(
        "'{}' had {:.2f} times its last input, and so may the jobs after it", own.name, *growth)});
} catch (const Error& error) {
  session_.logbook().warn(std::string{"the later jobs are planned for their last input: "} + error.what());
}

void Board::record_end(int step, const StepEnding& ending) {
  StepProgress& own = progress_.steps[step];
  own.state = ending.outcome == Outcome::Succeeded ? StepState::Succeeded : StepState::Failed;
  own.ended_at = unix_now();
  own.cost += ending.usage.cost;
  own.node_s += ending.usage.node_time.count();
  own.why = ending.why;
  signals_[step].cost = signals_[step].end = 0;
  signals_[step].nodes = 0;
  own.state == StepState::Succeeded ? division_.set_done(step) : division_.set_waiting(step);
  save();
  session_.logbook().record(
      event::Noted{fmt::format("{}: '{}' {}", format_duration(Seconds{now_s()}), own.name,
                               ending.outcome == Outcome::Unfinished ? "was stopped" : name_of(own.state))});
}

void Board::end(int step, const StepEnding& ending) {
  const std::scoped_lock lock{mutex_};
  if (ending.outcome == Outcome::Succeeded) learn_the_input_from(step);
  record_end(step, ending);
}

std::optional<Board::Heir> Board::hand_on(int step, const Usage& usage, const std::string& heirs_run_id) {
  const std::scoped_lock lock{mutex_};
  if (is_lost() || is_store_away()) return std::nullopt;
  learn_the_input_from(step);
  const std::optional<int> heir = division_.heir_of(step, signals_[step].nodes, now_s());
  const auto is_over = [&](int other) {
    return other == step || progress_.steps[other].state == StepState::Succeeded;
  };
  if (!heir || progress_.steps[*heir].state != StepState::Waiting ||
      !std::ranges::all_of(graph_.after(*heir), is_over))
    return std::nullopt;
  record_end(step, {Outcome::Succeeded, usage});
  return Heir{*heir, grant(*heir, heirs_run_id, progress_.steps[step].cluster_run, true).value_or(Grant{})};
}

void Board::take_back(int step) {
  const std::scoped_lock lock{mutex_};
  progress_.steps[step].state = StepState::Waiting;
  division_.set_waiting(step);
  save();
}

void Board::move_the_deadline(UnixTime deadline) {
  const std::scoped_lock lock{mutex_};
  if (std::abs(deadline - progress_.deadline) < 2) return;
  progress_.deadline = deadline;
  session_.record().deadline = Seconds{deadline - origin_};
  division_.move_the_deadline(deadline - origin_);
}

void Board::warn_of_risk() {
  if (!division_.is_at_risk() || progress_.is_complete() ||
      (progress_.invoked && progress_.any(StepState::Failed)))
    return;
  const std::string text =
      fmt::format("the deadline of {} is at risk: the forecast is {}, by {}",
                  format_duration(session_.record().deadline), format_duration(Seconds{division_.end_s()}),
                  pacer::join(graph_.names(division_.critical_path()), " > "));
  if (session_.logbook().warn_once(Topic::AtRisk, text)) webhook_.at_risk(session_.record(), text);
}

void Board::take_sample() {
  sampled_at_s_ = now_s();
  double nodes = 0;
  for (const Signals& signals : signals_) nodes += signals.nodes;
  const auto done = std::ranges::count(progress_.steps, StepState::Succeeded, &StepProgress::state);
  try {
    session_.services().store().run_log().add_sample(
        session_.record().id, {Seconds{sampled_at_s_},
                               {{"nodes", nodes},
                                {"cost", spent()},
                                {"progress", static_cast<double>(done) / graph_.size()},
                                {"finish_s", division_.end_s()},
                                {"upper_s", division_.upper_s()}}});
  } catch (const ServiceError& error) {
    session_.logbook().warn_of_store(error.what());
  }
  session_.record().elapsed = Seconds{sampled_at_s_};
  session_.save({.cost = spent()});
}

void Board::review_locked() {
  for (int step = 0; step < graph_.size(); ++step) {
    if (const double end = signals_[step].end.exchange(0);
        end > 0 && progress_.steps[step].state == StepState::Running)
      division_.expect(step, end - origin_, signals_[step].upper - origin_);
  }
  if (division_.review(now_s())) {
    for (int step = 0; step < graph_.size(); ++step) {
      if (progress_.steps[step].state != StepState::Succeeded)
        signals_[step].due = progress_.steps[step].due = origin_ + division_.due_s(step);
    }
    warn_of_risk();
  }
  const double period_s = (progress_.any(StepState::Running) ? 1 : 60) * job_sampling.count();
  if (now_s() - sampled_at_s_ >= period_s) take_sample();
}

void Board::review() {
  const std::scoped_lock lock{mutex_};
  review_locked();
}

std::string Board::reason_for(RunState state) {
  const std::vector<StepProgress>& steps = progress_.steps;
  const auto with_why = [](const StepProgress& step) { return step.why.empty() ? "" : " " + step.why; };
  if (const auto failed = std::ranges::find(steps, StepState::Failed, &StepProgress::state);
      state == RunState::Failed && failed != steps.end())
    return fmt::format("'{}' did not succeed.{}", failed->name, with_why(*failed));
  if (state != RunState::Succeeded || session_.record().elapsed <= session_.record().deadline) return "";
  // The first that fell behind is the cause; those after it only could not make up for that.
  const auto order = std::views::transform(graph_.order(), [&](int step) { return &steps[step]; });
  const auto behind = std::ranges::find_if(
      order, [](const StepProgress* step) { return step->ended_at > step->due && step->due > 0; });
  if (behind == order.end()) return "Its jobs started too late.";
  return fmt::format("'{}' ended {} after its share of the time.{}", (*behind)->name,
                     format_duration(Seconds{(*behind)->ended_at - (*behind)->due}), with_why(**behind));
}

std::string Board::conclude(RunState state) {
  const std::scoped_lock lock{mutex_};
  session_.lease().confirm();
  take_sample();
  const UnixTime last_end = std::ranges::max(progress_.steps, {}, &StepProgress::ended_at).ended_at;
  if (last_end > origin_ && state != RunState::Interrupted)
    session_.record().elapsed = Seconds{last_end - origin_};
  std::string why = reason_for(state);
  save();
  session_.end(state, {.cost = spent()});
  try {
    session_.services().store().run_log().save_ending(session_.record().id, {.why = why});
  } catch (const ServiceError& error) {
    session_.logbook().warn_of_store(error.what());
  }
  const bool is_late = session_.record().elapsed > session_.record().deadline;
  const std::string verdict = is_late ? "finished late" : "finished on time";
  webhook_.finished(session_.record(), state == RunState::Succeeded ? verdict : name_of(state), why);
  return why;
}

}  // namespace pacer::pipeline
