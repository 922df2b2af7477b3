#include "cluster/executors/executor_cluster.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/statistics.h"
#include "core/text.h"

namespace pacer {
namespace {

/// A policy is made anew only if executors come this many times slower or faster than it assumes.
constexpr double notable_change_of_wait = 1.25;

/// With nobody to correct it, a size must hold even if all that is left takes this many times as long.
constexpr double unsteered_margin = 1.5;

/// A drain that takes this many of the longest waits for an executor is not expected to end.
constexpr int patiences_for_a_drain = 10;

Sight sight_of(const DriverSight& driver) {
  if (driver.contact == Contact::Silent) return Sight::Missed;
  return driver.contact == Contact::Heard && driver.trace != nullptr && !driver.is_behind ? Sight::Clear
                                                                                          : Sight::NotYet;
}

}  // namespace

ExecutorCluster::ExecutorCluster(DriverLink& link, Logbook& logbook, Options options)
    : link_(link),
      logbook_(logbook),
      options_(std::move(options)),
      spec_(options_.spec),
      limits_{spec_.min_nodes, spec_.max_nodes},
      arrivals_(spec_.join, options_.least_grace),
      roster_(logbook, arrivals_, options_.tariff) {}

ClusterView ExecutorCluster::observe() {
  const DriverSight before = std::exchange(sight_, link_.look());
  const Seconds now = logbook_.now();
  cost_of_drivers_ +=
      options_.tariff.per_hour(sight_.driver) * ((sight_.driver_time - before.driver_time) / Seconds{3600});

  const bool has_lost_one = roster_.update(sight_);
  // A driver that was killed took its executors with it.
  if (sight_.ending)
    roster_.end_at(sight_.contact == Contact::Silent ? sight_.reported_at : sight_.ending->at);
  if (options_.limits && before.drivers > 0 && sight_.drivers != before.drivers) {
    limits_ = options_.limits();
    are_limits_new_ = true;
  }
  if (has_lost_one && !sight_.ending)
    logbook_.warn_once(Topic::LostWorker, "an executor was lost; Spark replaces it, and reruns its tasks");
  if (sight_.contact == Contact::NoDriver || !sight_.obeys) arrivals_.await(0, now);
  if (!sight_.obeys && most_seen_ == 0 && logbook_.ledger().wanted() == 0) (void)follow_own_size();
  if (sight_of(sight_) != Sight::Clear) arrivals_.be_patient_from(now);

  ClusterView view{.ending = sight_.ending,
                   .sight = sight_of(sight_),
                   .is_current = sight_.contact == Contact::Heard && !sight_.is_behind,
                   .is_read_seldom = true,
                   .has_changed = has_lost_one || sight_.drivers != before.drivers,
                   .trouble = "its driver has stopped reporting",
                   .ui = sight_.ui,
                   .nodes = roster_.views(),
                   .trace = sight_.trace,
                   .can_drain = sight_.can_drain && sight_.obeys};
  // Tasks that have ended since the report would look slow, so the trace is taken to be of this moment.
  if (sight_.trace != nullptr) view.began = sight_.began + (now - sight_.reported_at);
  if (shortfall_) return view;
  for (const Seconds asked_at : arrivals_.awaited()) view.nodes.push_back({.ordered_at = asked_at});
  return view;
}

/// True if the spec has changed.
bool ExecutorCluster::follow_the_executors() {
  const int slots = roster_.slots_of_an_executor();
  const bool is_of_another_size = slots > 0 && slots != spec_.slots_per_node;
  if (is_of_another_size) {
    spec_.slots_per_node = slots;
    for (int* nodes : {&limits_.least, &limits_.most, &spec_.min_nodes, &spec_.max_nodes})
      *nodes = std::min(*nodes, most_executors_of(spec_));
    spec_.type.price_per_hour =
        options_.tariff.per_hour({slots * sight_.cores_per_slot, sight_.executor_memory_gib});
  }
  const auto [shorter, longer] = std::minmax({arrivals_.usual_wait(), spec_.join});
  const bool comes_at_another_pace = longer > notable_change_of_wait * shorter + spec_.period;
  if (comes_at_another_pace) spec_.join = arrivals_.usual_wait();
  return is_of_another_size || comes_at_another_pace;
}

/// Dynamic allocation lets executors go that it can get back, so the forecast is for the most that it took.
std::optional<Substitution> ExecutorCluster::follow_own_size() {
  const int size = std::min(std::max(options_.own_size, roster_.staying()), most_executors_of(spec_));
  if (size <= most_seen_) return std::nullopt;
  most_seen_ = size;
  spec_.min_nodes = spec_.max_nodes = most_seen_;
  return Substitution{most_seen_, reason_when_watching, most_seen_};
}

void ExecutorCluster::restore_limits() {
  shortfall_.reset();
  arrivals_.be_patient_from(logbook_.now());
  spec_.min_nodes = limits_.least;
  spec_.max_nodes = limits_.most;
}

std::optional<Substitution> ExecutorCluster::follow_the_grant(const Wish& wish) {
  const int staying = roster_.staying();
  if (most_seen_ > 0 || are_limits_new_) {
    most_seen_ = 0;
    are_limits_new_ = false;
    restore_limits();
    const int nodes = std::clamp(wish.nodes, limits_.least, limits_.most);
    return Substitution{nodes, "the limits of this driver", nodes};
  }
  const bool has_more_come = shortfall_ && staying > shortfall_->granted;
  // Once nothing is asked for, nothing tells whether the shortfall lasts.
  const bool wants_no_more = shortfall_ && wish.nodes < spec_.max_nodes;
  if (has_more_come || wants_no_more) {
    const int nodes = wants_no_more ? wish.nodes : std::max(shortfall_->asked, staying);
    restore_limits();
    return Substitution{nodes, "the cluster grants executors again", staying};
  }
  const bool is_news = !shortfall_ || std::max(1, staying) < spec_.max_nodes;
  if (!is_news || !arrivals_.are_overdue(logbook_.now())) return std::nullopt;

  shortfall_ = {staying, shortfall_ ? shortfall_->asked : wish.nodes};
  spec_.max_nodes = std::max(1, staying);
  spec_.min_nodes = std::min(spec_.min_nodes, spec_.max_nodes);
  const std::string text = fmt::format("only {} of {} came", staying, counted(shortfall_->asked, "executor"));
  logbook_.warn_once(
      Topic::Shortage,
      text +
          ": a quota, a busy queue or a full cluster holds the rest back. pacer goes on asking, "
          "and forecasts with those that the job has",
      std::to_string(staying));
  return Substitution{spec_.max_nodes, text, spec_.max_nodes};
}

/// During a shortfall the request stands, so that the job gets what becomes free.
int ExecutorCluster::total_for(const Wish& wish) {
  const int total = shortfall_ && !wish.is_budget_spent ? shortfall_->asked : wish.nodes;

  const int stuck = roster_.stuck_for(patiences_for_a_drain * arrivals_.patience());
  if (stuck > 0) {
    logbook_.warn_once(Topic::StuckDrain,
                       "an executor that was decommissioned does not end, and is still paid for; its log may "
                       "tell why it cannot hand its blocks over");
  }
  const int room = limits_.most - (count_of(roster_.retiring()) - stuck);
  return std::min(total, std::max({room, roster_.staying(), 1}));
}

int ExecutorCluster::safe_total(const Wish& wish, int total) const {
  const int most = std::max(total, limits_.most);
  if (wish.is_budget_spent) return total;
  const Seconds now = logbook_.now();
  const Seconds time_left = spec_.deadline - now - arrivals_.patience();
  if (!options_.has_history || !wish.finish || time_left <= Seconds{}) return most;
  const double needed =
      std::max(wish.nodes, wish.peak) * unsteered_margin * ((wish.finish->upper - now) / time_left);
  return static_cast<int>(std::clamp<double>(std::ceil(needed), total, most));
}

ResizeResult ExecutorCluster::resize(const Wish& wish) {
  const bool may_let_go = sight_of(sight_) == Sight::Clear && sight_.can_drain && sight_.obeys;
  if (may_let_go) {
    for (const std::string& id : wish.retire) roster_.retire(id, wish.reason);
  }
  if (follow_the_executors()) return Substitution{wish.nodes, wish.reason, wish.nodes};
  if (auto substitution = sight_.obeys ? follow_the_grant(wish) : follow_own_size()) return *substitution;
  if (!sight_.obeys) {
    link_.tell({.total = wish.nodes, .safe_total = limits_.most});
    return Headcount{roster_.staying(), 0};
  }

  if (may_let_go) roster_.retire_down_to(wish.nodes, "more than are wanted");
  const int total = total_for(wish);
  if (sight_.contact != Contact::NoDriver) arrivals_.await(total - roster_.staying(), logbook_.now());
  link_.tell({total, roster_.retiring(), safe_total(wish, total)});
  return Headcount{roster_.staying(), count_of(arrivals_.awaited())};
}

Usage ExecutorCluster::usage() const {
  Usage usage = roster_.usage();
  usage.cost += cost_of_drivers_;
  return usage;
}

}  // namespace pacer
