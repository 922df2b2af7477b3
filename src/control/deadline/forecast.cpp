#include <fmt/core.h>

#include "control/deadline/choice.h"
#include "control/deadline/findings.h"
#include "control/deadline/outlook.h"
#include "control/state.h"
#include "core/text.h"

namespace pacer {
namespace {

/// A decision, and what it is expected to cost with its risk.
struct PricedDecision {
  Decision decision;
  double regret = 0;
};

struct ForecastState {
  bool could_shrink = false;  ///< The last decision saw a saving, and waited.
  bool could_grow = false;    ///< It saw a need that could wait for the pace to settle.

  void stored_as(auto& fields) {
    fields.flag("could_shrink", could_shrink);
    fields.flag("could_grow", could_grow);
  }
};

bool is_guessing(const Remainder& remainder) {
  return !remainder.knows_the_stages && remainder.progress < ForecastTuning::enough_progress;
}

bool shows_a_stage(const Observation& seen) {
  return seen.trace != nullptr && std::ranges::any_of(seen.trace->stages, [](const Stage& stage) {
           return stage.submitted_s.has_value();
         });
}

std::string causes_in(const Pace& pace) {
  std::string causes;
  if (std::abs(pace.input - 1) > 0.08)
    causes += fmt::format("the input is {:.2f} times the expected; ", pace.input);
  if (std::abs(pace.slowdown - 1) > 0.1)
    causes += fmt::format("tasks take {:.2f} times as long as before; ", pace.slowdown);
  if (pace.crowding > 0) causes += "the last nodes that came made the others slower; ";
  return causes;
}

/// Replays the rest of the job at several sizes, and takes the schedule of sizes with the least cost plus
/// priced risk. Only its first step is carried out: the next decision plans again.
class ForecastPolicy : public Policy {
 public:
  explicit ForecastPolicy(const PolicyInputs& inputs)
      : spec_(inputs.spec),
        has_history_(inputs.predictor != nullptr),
        start_nodes_(inputs.start_nodes),
        usual_nodes_(start_nodes_.value_or(inputs.median_size())),
        expectation_(expect(inputs, usual_nodes_)) {}

  [[nodiscard]] Decision decide(const Observation& seen) const override {
    const bool is_opening = seen.wanted == 0 || !shows_a_stage(seen);
    if (is_opening && !has_history_) return open_blindly(seen);
    if (seen.trace == nullptr && seen.wanted > 0 && seen.now > longest_wait_for_an_application(spec_))
      return {.nodes = std::max(seen.wanted, start_nodes_ ? 0 : decide({}).intent->peak()),
              .reason = "the job cannot be seen, so it gets the most nodes that were planned for it"};
    const Outlook keeping{expectation_, spec_, seen, Outlook::SlowNodes::Keep};
    if (is_opening) return open(keeping, seen);

    auto [decision, regret] = steer(keeping, seen);
    if (keeping.slow_nodes() == 0 || !seen.can_drain) return decision;
    const Outlook replacing{expectation_, spec_, seen, Outlook::SlowNodes::Replace};
    auto [replacement, replacement_regret] = steer(replacing, seen);
    if (replacement_regret > regret - ForecastTuning::least_gain * seen.spent) return decision;
    replacement.retire = replacing.let_go(replacement.nodes);
    replacement.reason = fmt::format("letting {} go", counted(keeping.slow_nodes(), "slow node"));
    return replacement;
  }

 private:
  [[nodiscard]] Choice choice_in(const Outlook& outlook, int present) const {
    return {spec_, outlook.timetable(), outlook.threats(), present,
            [&outlook](int nodes) { return outlook.course_at(nodes); }};
  }

  [[nodiscard]] Decision open_blindly(const Observation& seen) const {
    const int first = std::clamp(ForecastTuning::size_without_history, spec_.min_nodes, spec_.max_nodes);
    return {.nodes = std::max(seen.wanted, start_nodes_.value_or(first)),
            .reason =
                start_nodes_ ? "the size that was given" : "no history: starting small until the work shows"};
  }

  /// Up to the moment at which the job shows a stage. No node is let go before that.
  [[nodiscard]] Decision open(const Outlook& outlook, const Observation& seen) const {
    const int present = std::max(seen.wanted, start_nodes_.value_or(0));
    Choice choice = choice_in(outlook, present > 0 ? present : usual_nodes_);
    const Option best = choice.search(std::max(present, spec_.min_nodes));
    const bool holds = start_nodes_ || (present > 0 && !gains_enough(choice, best, seen, false));
    Decision decision = choice.decision(holds ? choice.beginning_with(present) : best);
    if (start_nodes_) {
      decision.reason = "the size that was given";
    } else if (can_wait_to_see(choice, best, seen)) {
      decision.nodes = std::max(present, spec_.min_nodes);
      decision.reason = "the first stage is about to show the input's size; the other workers wait for that";
    } else if (decision.nodes == seen.wanted) {
      decision.reason = "waiting for the job to show its work";
    } else if (decision.nodes < decision.intent->peak()) {
      decision.reason = "enough for the job's beginning; the other workers come when it needs them";
    } else {
      decision.reason = "the cheapest size that leaves room to correct";
    }
    return decision;
  }

  /// A node that a smaller input does not need costs a whole boot, and a short wait costs nothing.
  [[nodiscard]] bool can_wait_to_see(const Choice& choice, const Option& best,
                                     const Observation& seen) const {
    const std::optional<InputShow>& show = choice.threats().input_show;
    if (!show || expectation_.is_input_announced || best.schedule.nodes_now() <= spec_.min_nodes)
      return false;
    const Seconds wait = std::max(Seconds{}, seen.now - spec_.boot) + Seconds{show->at_s} + spec_.period;
    return wait < ForecastTuning::longest_wait_to_see * spec_.join &&
           wait < ForecastTuning::slack_spent_to_see * (spec_.deadline - best.schedule.finish);
  }

  [[nodiscard]] PricedDecision steer(const Outlook& outlook, const Observation& seen) const {
    const Remainder& remainder = outlook.remainder();
    Choice choice = choice_in(outlook, seen.wanted);
    const bool may_shrink = seen.can_drain && !is_guessing(remainder);
    const Option best = choice.search(may_shrink ? spec_.min_nodes : seen.wanted);
    const Option& holding = choice.beginning_with(seen.wanted);
    // On a guess, only the deadline may buy.
    const bool is_safe_guess = is_guessing(remainder) && holding.miss < 1 - spec_.confidence;
    const bool is_gamble = is_a_gamble(choice, best, remainder, seen);
    const bool is_worth_it = !is_safe_guess && gains_enough(choice, best, seen, is_gamble);

    const ForecastState before = restored<ForecastState>(seen.state);
    ForecastState state;
    if (is_worth_it) {
      state.could_shrink = !before.could_shrink && is_gamble;
      state.could_grow = !before.could_grow && growth_can_wait(best, remainder.pace, seen);
    }
    const Option& taken = is_worth_it && !state.could_shrink && !state.could_grow ? best : holding;
    Decision decision = choice.decision(state.could_grow ? best : taken);
    decision.nodes = taken.schedule.nodes_now();
    decision.state = saved(state);
    decision.reason = causes_in(remainder.pace) + explain(choice, taken, seen.wanted);
    decision.progress = remainder.progress;
    decision.is_guess = !has_history_;
    decision.findings = findings_in(remainder);
    if (decision.nodes < seen.wanted) decision.retire = outlook.let_go(decision.nodes);
    return {decision, taken.regret};
  }

  /// A step is judged by what it gains over its own span: what the schedule does later can be had anyway.
  [[nodiscard]] bool gains_enough(const Choice& choice, const Option& option, const Observation& seen,
                                  bool is_gamble) const {
    const int nodes = option.schedule.nodes_now();
    if (nodes == seen.wanted) return true;
    const Option without = choice.without_first_step(option.schedule);
    const double cost = choice.reference_cost();
    const double gain = without.regret - option.regret;
    if (nodes > seen.wanted) return choice.seems_lost() || gain >= ForecastTuning::least_gain * cost;
    const double saving = without.schedule.cost - option.schedule.cost;
    double least = std::min(ForecastTuning::least_saving * cost,
                            ForecastTuning::least_saving_of_the_rest * (cost - seen.spent));
    // What they were bought for may well show again, and their boots would be paid twice.
    if (is_gamble && seen.now - seen.last_growth < ForecastTuning::boots_on_trial * spec_.join)
      least += ForecastTuning::second_boot_chance * (seen.wanted - nodes) *
               spec_.bill.worker_cost(spec_.type, spec_.join);
    return saving >= least && (choice.seems_lost() || gain >= least);
  }

  /// A saving that makes the job later must show twice in a row. One that does not, as in a last wave, is
  /// taken at once, unless any wave may seem the last.
  [[nodiscard]] bool is_a_gamble(const Choice& choice, const Option& option, const Remainder& remainder,
                                 const Observation& seen) const {
    if (option.schedule.nodes_now() >= seen.wanted) return false;
    return remainder.outruns_its_history ||
           option.schedule.finish > choice.without_first_step(option.schedule).schedule.finish + spec_.period;
  }

  /// A slowdown that has just begun shows only in part, and one sufficient step beats two small ones.
  [[nodiscard]] bool growth_can_wait(const Option& option, const Pace& pace, const Observation& seen) const {
    const Seconds usable = spec_.deadline - seen.now - spec_.join;
    return option.schedule.nodes_now() > seen.wanted && pace.slowdown > ForecastTuning::notable_slowdown &&
           usable > ForecastTuning::periods_to_spare * spec_.period &&
           option.schedule.nodes_now() < spec_.max_nodes;
  }

  [[nodiscard]] std::string explain(const Choice& choice, const Option& option, int before) const {
    const Schedule& chosen = option.schedule;
    const int nodes = chosen.nodes_now();
    const std::string finish = format_duration(chosen.finish);
    if (choice.seems_lost())
      return fmt::format("the deadline seems lost; the least late is {} with {}", finish,
                         counted(nodes, "node"));
    if (nodes == before)
      return chosen.finish <= spec_.deadline ? "on course" : "no other size would do better";
    const Schedule held = choice.without_first_step(chosen).schedule;
    if (nodes < before)
      return fmt::format("{} can finish at {}, {:.0f}% cheaper", counted(nodes, "node"), finish,
                         held.cost > 0 ? 100 * (1 - chosen.cost / held.cost) : 0);
    const char* why = held.finish > spec_.deadline ? ""
                      : chosen.cost < held.cost    ? ", for less"
                                                   : ", with room for a surprise";
    return fmt::format("{} would finish at {}, {} at {}{}", counted(before, "node"),
                       format_duration(held.finish), nodes, finish, why);
  }

  RunSpec spec_;
  bool has_history_;
  std::optional<int> start_nodes_;
  int usual_nodes_;
  Expectation expectation_;
};

}  // namespace

std::unique_ptr<Policy> make_forecast(const PolicyInputs& inputs) {
  return std::make_unique<ForecastPolicy>(inputs);
}

}  // namespace pacer
