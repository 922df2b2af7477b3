#include "runtime/loop.h"

#include <algorithm>

#include "runtime/limiter.h"
#include "runtime/troubles.h"

namespace pacer {
namespace {

constexpr int most_polls_behind = 5;
constexpr double notable_growth = 1.03;

class Loop {
 public:
  Loop(Cluster& cluster, const Policy& policy, Logbook& logbook, const LoopOptions& options)
      : cluster_(cluster),
        policy_(&policy),
        logbook_(logbook),
        options_(options),
        troubles_(logbook),
        alarms_(logbook, options.alarms),
        step_due_(logbook.now()) {}

  JobEnding run() {
    while (!logbook_.clock().interrupted()) {
      logbook_.confirm_the_lease();
      const ClusterView view = cluster_.observe();
      take_note(view);
      if (view.ending) return *view.ending;
      alarms_.check_deadline(logbook_.now() - options_.arrival.at, decision_.finish);

      Wish wish = standing_wish();
      if (is_decision_due(view)) troubles_.tolerate([&] { wish = decide(view); });
      if (wish.is_budget_spent) alarms_.note_that_the_budget_is_spent();
      logbook_.confirm_the_lease();
      const Headcount nodes = act(std::move(wish), view);
      report(view, nodes);
      pause();
    }
    logbook_.confirm_the_lease();
    return {Outcome::Unfinished, "interrupted", logbook_.now()};
  }

 private:
  void take_note(const ClusterView& view) {
    if (view.began) troubles_.note_that_the_job_runs();
    if (view.has_changed) next_decision_ = {};
    if (view.trace != nullptr && view.began && !logbook_.ledger().began()) {
      // The engine's clock is not pacer's, so its time may lie outside the run.
      const Seconds earliest{1e-3};
      const Seconds began = std::clamp(*view.began, earliest, std::max(earliest, logbook_.now()));
      troubles_.tolerate([&] { logbook_.record_at(began, event::Began{}); });
    }
    alarms_.check_view(view);
  }

  [[nodiscard]] bool is_decision_due(const ClusterView& view) const {
    return logbook_.ledger().wanted() == 0 || (view.is_current && logbook_.now() >= next_decision_);
  }

  [[nodiscard]] double spent() const { return cluster_.usage().cost - options_.arrival.spent_before; }

  [[nodiscard]] Wish standing_wish() const {
    const std::optional<double>& budget = cluster_.spec().budget;
    return {.nodes = logbook_.ledger().wanted(),
            .is_budget_spent = budget && spent() > *budget,
            .finish = decision_.finish,
            .peak = decision_.intent ? decision_.intent->peak() : 0};
  }

  /// A policy's times count from its job's arrival.
  [[nodiscard]] Observation observation_of(const ClusterView& view) const {
    const Ledger& ledger = logbook_.ledger();
    const Seconds zero = options_.arrival.at;
    Observation seen{.now = logbook_.now() - zero,
                     .wanted = ledger.wanted(),
                     .last_growth = ledger.last_growth() - zero,
                     .nodes = view.nodes,
                     .trace = view.trace,
                     .began = view.began.value_or(zero) - zero,
                     .spent = spent(),
                     .can_drain = view.can_drain,
                     .state = ledger.policy_state(),
                     .service = view.service,
                     .samples = options_.samples};
    if (seen.wanted > 0) seen.last_change = ledger.decisions().back().at - zero;
    for (NodeView& node : seen.nodes) node.ordered_at -= zero;
    return seen;
  }

  Wish decide(const ClusterView& view) {
    const RunSpec& spec = cluster_.spec();
    const Observation seen = observation_of(view);
    next_decision_ = logbook_.now() + spec.period;
    decision_ = limited(policy_->decide(seen), seen, spec);
    if (decision_.state != seen.state) logbook_.record(event::Remembered{decision_.state});
    if (decision_.nodes != seen.wanted) logbook_.record(event::Decided{decision_.nodes, decision_.reason});
    if (decision_.findings) note(*decision_.findings);
    alarms_.check_decision(decision_, seen, view.sight, spec);

    Wish wish = standing_wish();
    wish.retire = decision_.retire;
    wish.reason = decision_.reason;
    wish.cores = decision_.cores;
    return wish;
  }

  /// Later runs learn their hazards from these.
  void note(const event::Compared& findings) {
    const event::Compared before = compared_.value_or(event::Compared{});
    const bool has_grown = findings.slowdown > notable_growth * before.slowdown ||
                           findings.input > notable_growth * before.input;
    if (compared_ && !has_grown) return;
    compared_ = before.or_worse(findings);
    logbook_.record(*compared_);
  }

  Headcount act(Wish wish, const ClusterView& view) {
    for (;;) {
      const ResizeResult result = cluster_.resize(wish);
      if (const auto* nodes = std::get_if<Headcount>(&result)) return *nodes;
      troubles_.tolerate([&] { accept(std::get<Substitution>(result), view); });
      wish = standing_wish();
    }
  }

  /// The nodes that did not come are bought anew, at another price, so they pass the limiter as growth does.
  void accept(const Substitution& substitution, const ClusterView& view) {
    Observation seen = observation_of(view);
    seen.wanted = std::min(substitution.held, substitution.nodes);
    const Decision allowed =
        limited({.nodes = substitution.nodes, .reason = substitution.reason, .finish = decision_.finish},
                seen, cluster_.spec());
    if (allowed.nodes != logbook_.ledger().wanted())
      logbook_.record(event::Decided{allowed.nodes, allowed.reason});
    if (options_.replan) policy_ = &options_.replan(cluster_.spec(), allowed.nodes);
  }

  void report(const ClusterView& view, Headcount nodes) {
    if (!options_.on_step) return;
    troubles_.tolerate([&] {
      options_.on_step({logbook_.now(), nodes, cluster_.usage().cost, decision_, view,
                        decision_.at_risk || alarms_.is_unseen_past_its_margin()});
    });
  }

  /// A slow step shortens the next few pauses, so that readings keep their period.
  void pause() {
    const Seconds poll = options_.poll;
    const Seconds behind = std::min(logbook_.now() - step_due_, most_polls_behind * poll);
    step_due_ = logbook_.now() + (poll - behind);
    logbook_.clock().sleep(std::max(poll / 10, poll - behind));
  }

  Cluster& cluster_;
  const Policy* policy_;
  Logbook& logbook_;
  const LoopOptions& options_;
  Troubles troubles_;
  Alarms alarms_;
  Decision decision_;
  std::optional<event::Compared> compared_;
  Seconds step_due_;
  Seconds next_decision_{};
};

}  // namespace

JobEnding steer(Cluster& cluster, const Policy& policy, Logbook& logbook, const LoopOptions& options) {
  return Loop{cluster, policy, logbook, options}.run();
}

}  // namespace pacer
