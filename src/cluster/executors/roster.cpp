#include "cluster/executors/roster.h"

#include <algorithm>

#include "core/statistics.h"

namespace pacer {
namespace {

constexpr Seconds one_hour{3600};

}  // namespace

Roster::Roster(Logbook& logbook, Arrivals& arrivals, Tariff tariff)
    : logbook_(logbook), arrivals_(arrivals), tariff_(std::move(tariff)) {
  for (const Entry& entry : logbook.entries()) {
    if (const auto* draining = std::get_if<event::Draining>(&entry.event))
      retired_at_.emplace(draining->machine, entry.at);
    if (const auto* arrived = std::get_if<event::Arrived>(&entry.event)) {
      waited_.emplace(arrived->executor, arrived->waited);
      arrivals_.recall(arrived->waited);
    }
  }
}

/// It is paid for while it starts, but not for the time beyond that in which it stood in a queue.
void Roster::admit(int index, const DriverSight& sight) {
  const Executor& executor = sight.trace->executors[index];
  const Seconds came_at = sight.began + Seconds{executor.added_s};
  const Seconds longest_start = arrivals_.patience();
  if (!waited_.contains(executor.id)) {
    if (const std::optional<Seconds> waited = arrivals_.note_arrival(came_at)) {
      waited_.emplace(executor.id, *waited);
      logbook_.record(event::Arrived{executor.id, *waited});
    }
  }
  const auto known = waited_.find(executor.id);
  const bool has_own_start = known != waited_.end() && known->second <= longest_start;
  const Seconds start = has_own_start ? known->second : arrivals_.usual_wait();
  const Reservation reserved{executor.slots * sight.cores_per_slot, sight.executor_memory_gib};
  members_[index] = {.id = executor.id,
                     .slots = executor.slots,
                     .price_per_hour = tariff_.per_hour(reserved),
                     .paid_from = std::max(came_at - start, std::min(came_at, sight.began))};
  latest_slots_ = executor.slots;
}

bool Roster::update(const DriverSight& sight) {
  if (sight.trace == nullptr) return false;
  const Trace& trace = *sight.trace;
  bool has_lost_one = false;
  for (int index = 0; index < count_of(trace.executors); ++index) {
    const Executor& executor = trace.executors[index];
    if (executor.slots == 0 || sight.began + Seconds{executor.added_s} > logbook_.now()) continue;
    if (!members_.contains(index)) admit(index, sight);
    Member& member = members_.at(index);
    member.running = 0;
    if (member.gone_at || !executor.removed_s) continue;
    has_lost_one = has_lost_one || (executor.lost && stays(member));
    const bool was_let_go = !stays(member);
    member.gone_at = sight.began + Seconds{*executor.removed_s};
    // Whoever takes a run over has not seen its earlier executors at work.
    if (was_let_go && member.last_busy > Seconds{}) {
      const Seconds idle_from = std::max(member.last_busy, retired_at_.at(member.id));
      logbook_.record(event::Left{member.id, std::max(Seconds{}, *member.gone_at - idle_from)});
    }
  }
  for (const Stage& stage : trace.stages) {
    for (const RunningTask& task : stage.running) {
      const auto member = members_.find(task.executor);
      if (member == members_.end()) continue;
      ++member->second.running;
      member->second.last_busy = logbook_.now();
    }
  }
  return has_lost_one;
}

void Roster::end_at(Seconds time) {
  for (auto& [index, member] : members_) member.gone_at = std::min(time, member.gone_at.value_or(time));
}

bool Roster::stays(const Member& member) const { return !member.gone_at && !retired_at_.contains(member.id); }

void Roster::retire(const std::string& id, const std::string& reason) {
  const auto is_it = [&](const auto& entry) { return entry.second.id == id && stays(entry.second); };
  if (std::ranges::any_of(members_, is_it)) begin_drain(id, reason);
}

void Roster::begin_drain(const std::string& id, const std::string& reason) {
  retired_at_.emplace(id, logbook_.record(event::Draining{id, reason}).at);
}

void Roster::retire_down_to(int count, const std::string& reason) {
  std::vector<const Member*> candidates;
  for (const auto& [index, member] : members_) {
    if (stays(member)) candidates.push_back(&member);
  }
  // Among equals the newest goes, since it holds the least shuffle data.
  std::ranges::stable_sort(candidates, std::greater{}, &Member::running);
  for (int rank = count; rank < count_of(candidates); ++rank) begin_drain(candidates[rank]->id, reason);
}

std::vector<NodeView> Roster::views() const {
  std::vector<NodeView> views;
  for (const auto& [index, member] : members_) {
    if (member.gone_at) continue;
    views.push_back({.id = member.id,
                     .state = stays(member) ? NodeState::Working : NodeState::Draining,
                     .ordered_at = member.paid_from,
                     .executor = index,
                     .slots = member.slots});
  }
  return views;
}

int Roster::staying() const {
  return static_cast<int>(
      std::ranges::count_if(members_, [&](const auto& entry) { return stays(entry.second); }));
}

std::vector<std::string> Roster::retiring() const {
  std::vector<std::string> ids;
  for (const auto& [index, member] : members_) {
    if (!member.gone_at && !stays(member)) ids.push_back(member.id);
  }
  return ids;
}

int Roster::stuck_for(Seconds time) const {
  const auto is_stuck = [&](const auto& entry) {
    const Member& member = entry.second;
    if (member.gone_at || stays(member)) return false;
    return logbook_.now() - std::max(member.last_busy, retired_at_.at(member.id)) > time;
  };
  return static_cast<int>(std::ranges::count_if(members_, is_stuck));
}

Usage Roster::usage() const {
  Usage usage;
  for (const auto& [index, member] : members_) {
    const Seconds held = std::max(Seconds{}, member.gone_at.value_or(logbook_.now()) - member.paid_from);
    usage.node_time += held;
    usage.cost += member.price_per_hour * (held / one_hour);
  }
  return usage;
}

}  // namespace pacer
