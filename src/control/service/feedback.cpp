#include "control/service/feedback.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "control/service/identification.h"
#include "control/service/tuning.h"
#include "core/errors.h"
#include "core/statistics.h"
#include "core/text.h"

namespace pacer {
namespace {

/// A need is held within this before it is made an int.
constexpr double absurd_nodes = 1e6;

int streak(std::optional<int> steps_before, bool goes_on) {
  return goes_on ? steps_before.value_or(0) + 1 : 0;
}

double steps_to_settle(const Lag& lag, Seconds period) {
  return std::max(2.0, (lag.time_constant + lag.delay) / period);
}

/// Takes `response` one step on from where `line` left it, and brings `line` up to date.
void advance(Response& response, DelayLine& line, double drive) {
  std::deque<double>& past = response.past();
  for (int age = 0; age < count_of(past); ++age) {
    const auto kept = line.find(age);
    past[age] = kept == line.end() ? 0 : kept->second;
  }
  response.step(drive);
  for (int age = 0; age < count_of(past); ++age) {
    if (past[age] != 0 || line.contains(age)) line[age] = past[age];
  }
}

bool is_far(double now, double then) {
  return std::max(now, then) > HoldTuning::far_from_operating_point * std::min(now, then);
}

/// Nothing if the latest samples do not show it well.
std::optional<Plant> refitted(const Plant& before, std::span<const Sample> samples) try {
  const std::vector<ServiceReading> readings = readings_of(samples.last(HoldTuning::refit_readings));
  Plant plant = identify_plant(readings, HoldTuning::refit_readings / 6).plant;
  if (std::min(plant.nodes.fit, plant.clients.fit) < HoldTuning::refit_least_fit) return std::nullopt;
  plant.scales_with_size = before.scales_with_size;
  plant.at_nodes = 0;
  plant.at_clients = 0;
  for (const ServiceReading& reading : readings) {
    plant.at_nodes += reading.nodes / count_of(readings);
    plant.at_clients += reading.clients / count_of(readings);
  }
  return plant;
} catch (const InputError&) {
  return std::nullopt;  // Steady running shows too little.
}

/// The last step's state, with the plant that this step is to go by.
FeedbackState state_with_plant(const ControllerInputs& inputs, const Observation& seen) {
  auto state = restored<FeedbackState>(seen.state);
  const double clients = seen.service->clients;
  if (!state.plant) state.plant = inputs.plant;
  if (!state.plant)
    state.plant = guessed_plant(inputs.target, seen.wanted, clients, inputs.window, inputs.boot);

  const Plant& plant = *state.plant;
  const bool is_a_guess = plant.nodes.fit == 0;
  const bool is_away = is_a_guess || is_far(seen.wanted, plant.at_nodes) || is_far(clients, plant.at_clients);
  state.steps_away = streak(state.steps_away, is_away);
  const bool can_refit = !inputs.advises_only && seen.samples != nullptr &&
                         count_of(*seen.samples) >= HoldTuning::refit_readings;
  if (!can_refit || *state.steps_away < HoldTuning::refit_every) return state;

  state.steps_away = 0;
  const std::optional<Plant> better = refitted(plant, *seen.samples);
  if (!better) return state;
  // The controller starts again from the size that there is, with no bump.
  return {.plant = better, .refits = state.refits.value_or(0) + 1};
}

class FeedbackStep {
 public:
  FeedbackStep(const ControllerInputs& inputs, Resizing resizing, const Observation& seen)
      : inputs_(inputs),
        resizing_(resizing),
        seen_(seen),
        state_(state_with_plant(inputs, seen)),
        plant_(*state_.plant),
        guard_(*seen.service, inputs.target, resizing == Resizing::Strictly ? HoldTuning::strict_caution : 1,
               state_.queue),
        target_s_(guard_.aim_s()),
        by_nodes_(plant_.nodes, inputs.period),
        by_clients_(plant_.clients, inputs.period),
        by_advice_(by_nodes_) {
    state_.queue = guard_.state();
    const double growth = plant_.scales_with_size ? std::max(1, seen.wanted) / plant_.at_nodes : 1;
    node_s_ = plant_.nodes.gain / growth;
    client_s_ = plant_.clients.gain / growth;
    const PiGains at_operating_point = tuned_pi(plant_, inputs.period);
    gains_ = {at_operating_point.kp * growth, at_operating_point.ki * growth};
    settling_steps_ = steps_to_settle(plant_.nodes, inputs.period);
    slower_settling_steps_ = std::max(settling_steps_, steps_to_settle(plant_.clients, inputs.period));
  }

  Decision decide() && {
    const double measured_s = measure();
    const double more_clients = count_new_clients();
    const double for_clients = -client_s_ * more_clients / node_s_;
    run_pi(measured_s, more_clients, for_clients);
    follow_upset();
    const int nodes = without_spare(choose_nodes(more_clients, for_clients), measured_s, for_clients);

    Decision decision{.nodes = std::clamp(nodes, inputs_.min_nodes, inputs_.max_nodes)};
    decision.reason =
        fmt::format("the service time is {} of {}, with {:.0f} clients", format_duration(Seconds{measured_s}),
                    format_duration(inputs_.target), seen_.service->clients);
    const bool is_over = measured_s > (1 + HoldTuning::unreachable_excess) * inputs_.target.count();
    state_.steps_at_limit = streak(state_.steps_at_limit, is_over && seen_.wanted >= inputs_.max_nodes);
    if (*state_.steps_at_limit > 2 * settling_steps_)
      decision.warning = fmt::format("{} cannot hold {}; staying there, since it is the most allowed",
                                     counted(inputs_.max_nodes, "node"), format_duration(inputs_.target));
    decision.state = saved(std::move(state_));
    return decision;
  }

 private:
  /// In a queue the number of clients is also an effect of the size, and the guard is what answers it.
  [[nodiscard]] bool feeds_forward() const { return resizing_ == Resizing::Strictly && !guard_.applies(); }

  /// The service time, plus what advice that nobody follows would have done to it.
  double measure() {
    const double drive = inputs_.advises_only ? node_s_ * (seen_.wanted - inputs_.start_nodes) : 0;
    advance(by_advice_, state_.by_advice, drive);
    return seen_.service->time->count() + by_advice_.output();
  }

  /// Those that feedforward answers.
  double count_new_clients() {
    if (!feeds_forward()) return 0;
    if (!state_.clients_at_start) state_.clients_at_start = seen_.service->clients;
    return seen_.service->clients - *state_.clients_at_start;
  }

  /// Moves the state's size by the error that neither rounding nor new clients explain.
  void run_pi(double measured_s, double more_clients, double for_clients) {
    const double size_before = state_.size.value_or(seen_.wanted);
    advance(by_nodes_, state_.by_nodes, node_s_ * (seen_.wanted - size_before));
    advance(by_clients_, state_.by_clients, client_s_ * more_clients);
    const double explained_s = by_nodes_.output() + by_clients_.output();
    const double error_s = error_of(measured_s - explained_s);
    const double change = gains_.change(error_s, state_.error_s.value_or(error_s));
    // A size that stopped at the fewest nodes would never be low enough to let the last spare one go.
    const double lowest = inputs_.min_nodes - HoldTuning::shrink_hysteresis;
    const double size = std::clamp(guard_.bounded(size_before + change), lowest - for_clients,
                                   inputs_.max_nodes - for_clients);
    state_.error_s = error_s;
    state_.size = size;
    state_.smooth_size = std::lerp(state_.smooth_size.value_or(size), size, HoldTuning::smoothing_rate);
  }

  [[nodiscard]] double error_of(double service_s) const {
    if (!plant_.scales_with_size) return service_s - target_s_;
    if (service_s > target_s_) return target_s_ * std::log(service_s / target_s_);
    return HoldTuning::slack_weight * (std::max(0.0, service_s) - target_s_);
  }

  void follow_upset() {
    const double kept = 1 - 1 / (HoldTuning::upset_memory * slower_settling_steps_);
    state_.worst_error_s = std::max(std::abs(*state_.error_s), kept * state_.worst_error_s.value_or(0));
    const double clients = seen_.service->clients;
    state_.felt_clients = std::lerp(state_.felt_clients.value_or(clients), clients,
                                    1 / steps_to_settle(plant_.clients, inputs_.period));
  }

  /// What clients that have already come will still add to the service time.
  [[nodiscard]] double coming_s() const {
    return std::max(0.0, client_s_ * (seen_.service->clients - *state_.felt_clients));
  }

  int choose_nodes(double more_clients, double for_clients) {
    const double smooth = *state_.smooth_size;
    double needed = *state_.size + for_clients;
    if (resizing_ == Resizing::EveryNode) return whole(needed);
    if (resizing_ == Resizing::OnEvents)
      return guard_.applies() ? on_event(needed, smooth) : ahead_of_need(needed, smooth);
    if (feeds_forward())
      needed = std::max(smooth + for_clients, needed_next(smooth, client_s_ * more_clients));
    // It grows at once, and shrinks on events.
    if (whole(needed) > seen_.wanted) return whole(needed);
    return on_event(needed, needed);
  }

  /// The size that cancels the clients' effect at the first step which the nodes can still reach. Where nodes
  /// act later than clients, that is the nearest that anything causal can come.
  [[nodiscard]] double needed_next(double size, double settled_clients_s) {
    const int lead = by_clients_.delay() - by_nodes_.delay() - 1;
    const double newest_s = by_clients_.past().front();
    const double due_s = lead >= 0
                             ? by_clients_.past()[lead]
                             : std::lerp(settled_clients_s, newest_s, std::pow(by_clients_.pole(), -lead));
    const double pole = by_nodes_.pole();
    const double excess_s =
        due_s + pole * by_nodes_.past().front() - HoldTuning::tolerated_excess * target_s_ / 2;
    return size - excess_s / ((1 - pole) * node_s_);
  }

  /// Rounds up, except for a part of a node that would hardly show; and is slower to go down than up.
  [[nodiscard]] int whole(double needed) const {
    const double slack = std::min(0.5, HoldTuning::tolerated_excess * target_s_ / -node_s_);
    const auto enough = static_cast<int>(std::ceil(std::min(absurd_nodes, needed) - slack));
    if (enough >= seen_.wanted) return enough;
    const auto ample =
        static_cast<int>(std::ceil(std::max(-absurd_nodes, needed) - slack + HoldTuning::shrink_hysteresis));
    return std::min(seen_.wanted, ample);
  }

  /// In nodes, between the need and the size.
  [[nodiscard]] double large_gap(double needed) const {
    if (!guard_.applies())
      return std::max(HoldTuning::least_event_nodes, HoldTuning::large_event * target_s_ / -node_s_);
    const double divisor = resizing_ == Resizing::Strictly ? HoldTuning::strict_event_divisor : 1;
    double least = HoldTuning::least_event_nodes;
    if (needed > seen_.wanted) least = std::min(least, HoldTuning::small_event_share * seen_.wanted);
    return std::max(least, HoldTuning::large_queue_event * std::max(needed, 1.0 * seen_.wanted) / divisor);
  }

  /// A large gap is closed at once, and a small one only when it has lasted.
  int on_event(double needed, double smooth) {
    state_.steps_off = streak(state_.steps_off, whole(smooth) != seen_.wanted);
    if (*state_.steps_off >= settling_steps_) return resize_to(smooth);
    return std::abs(needed - seen_.wanted) < large_gap(needed) ? seen_.wanted : resize_to(needed);
  }

  /// With no guard to see a queue early, any wait for a gap to widen adds to the peak. So this saves resizes
  /// by growing further than the PI, not later. Its steps go with the upset, so a large one takes no more of
  /// them than a small one.
  int ahead_of_need(double needed, double smooth) {
    const double upset = *state_.worst_error_s / -node_s_;
    const double coming = coming_s() / -node_s_;
    const double most_lead = HoldTuning::most_lead * large_gap(needed);

    // A rise that new clients account for is not the sensor's noise.
    const bool is_expected = coming_s() > HoldTuning::tolerated_excess * target_s_;
    const double jitter = HoldTuning::growth_gap_per_jitter * gains_.kp * plant_.noise_s;
    const double slight = HoldTuning::growth_gap_per_upset * upset;
    const double least_gap = is_expected ? slight / 2 : std::max(slight, jitter);
    if (whole(needed) > seen_.wanted && needed - seen_.wanted >= least_gap) {
      const double lead = std::max(coming, HoldTuning::lead_per_upset * upset);
      return resize_to(needed + std::min({lead, most_lead, HoldTuning::most_lead_share * needed}));
    }

    state_.steps_off = streak(state_.steps_off, whole(smooth) != seen_.wanted);
    const double patience = smooth < seen_.wanted ? HoldTuning::shrink_patience : 1;
    if (*state_.steps_off >= patience * slower_settling_steps_) return resize_to(smooth);
    const double kept = std::max(needed, smooth) + std::min(coming, most_lead);
    return seen_.wanted - kept < std::max(most_lead, upset) ? seen_.wanted : resize_to(kept);
  }

  int resize_to(double needed) {
    state_.steps_off = 0;
    return whole(needed);
  }

  /// The PI goes on from where it would be had it let them go itself.
  int without_spare(int nodes, double measured_s, double for_clients) {
    if (seen_.wanted > HoldTuning::small_cluster) {
      state_.spare = {};
      return nodes;
    }
    const std::optional<int> of_use = nodes_of_use(small_cluster(measured_s), *seen_.service, state_.spare);
    if (!of_use) {
      if (nodes != seen_.wanted) state_.spare = {};
      return nodes;
    }
    const int kept = std::max(inputs_.min_nodes, std::min(nodes, *of_use));
    state_.size = std::min(*state_.size, kept - HoldTuning::shrink_hysteresis - for_clients);
    state_.smooth_size = state_.size;
    state_.steps_off = 0;
    return kept;
  }

  [[nodiscard]] SmallCluster small_cluster(double measured_s) const {
    const int nodes = seen_.wanted;
    // Where time goes inversely with size, each node that goes costs more than the one before.
    const double steeper =
        plant_.scales_with_size ? nodes / std::max(1.0, nodes - 1.0) * measured_s / target_s_ : 1;
    // Long enough to see the whole of a job, and to have got a node back.
    const Seconds idle_time = std::max({inputs_.target, plant_.nodes.delay, 2 * inputs_.period});
    return {.nodes = nodes,
            .is_on_target = measured_s <= inputs_.target.count(),
            .has_room = nodes > inputs_.min_nodes && measured_s + coming_s() - node_s_ * steeper <= target_s_,
            .room_steps = HoldTuning::room_patience * settling_steps_,
            .idle_steps = idle_time / inputs_.period};
  }

  const ControllerInputs& inputs_;
  Resizing resizing_;
  const Observation& seen_;
  FeedbackState state_;
  Plant plant_;
  QueueGuard guard_;
  double target_s_;
  Response by_nodes_;
  Response by_clients_;
  Response by_advice_;
  double node_s_ = 0;    ///< What one more node adds to the service time at this size: less than zero.
  double client_s_ = 0;  ///< Likewise for a client.
  PiGains gains_;
  double settling_steps_ = 0;         ///< After a change in the nodes.
  double slower_settling_steps_ = 0;  ///< After one in the nodes or in the clients.
};

}  // namespace

Decision feedback_step(const ControllerInputs& inputs, Resizing resizing, const Observation& seen) {
  return FeedbackStep{inputs, resizing, seen}.decide();
}

}  // namespace pacer
