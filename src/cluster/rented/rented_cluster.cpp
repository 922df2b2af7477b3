#include "cluster/rented/rented_cluster.h"

#include <fmt/core.h>

#include <ranges>

#include "core/variant.h"

namespace pacer {
namespace {

NodeState node_state_of(const RentedMachine& worker) {
  if (worker.state == RentedMachine::State::Booting) return NodeState::Booting;
  return worker.state == RentedMachine::State::Working ? NodeState::Working : NodeState::Draining;
}

bool has_live_executor(const Trace& trace) {
  return std::ranges::any_of(
      trace.executors, [](const Executor& executor) { return executor.slots > 0 && !executor.removed_s; });
}

}  // namespace

RentedCluster::RentedCluster(Fleet& fleet, Engine& engine, RentedOptions options)
    : fleet_(fleet),
      ledger_(fleet.ledger()),
      engine_(engine),
      options_(std::move(options)),
      troubles_(fleet.logbook()),
      master_(fleet, engine, troubles_, options_),
      job_(fleet, engine, troubles_, options_),
      membership_(fleet, engine, troubles_, options_),
      residents_(fleet, membership_, options_),
      supply_(options_.spec, ledger_),
      vigil_(fleet, options_.patience),
      spec_(supply_.present()) {}

ClusterView RentedCluster::observe() {
  bool is_listed = false;
  troubles_.tolerate([&] { is_listed = fleet_.refresh(); });
  membership_.forget_released();
  const Sight sight = look_at_job();
  sees_everything_ = is_listed && sight == Sight::Clear;

  const JobStatus& status = job_.status();
  bool has_changed = false;
  if (sight == Sight::Clear && status.outcome == Outcome::Unfinished) {
    has_changed = is_listed && residents_.recount(status);
    if (has_changed) update_spec();
    troubles_.tolerate([&] { membership_.follow(status, job_.began()); });
  }
  const bool has_executor = status.trace != nullptr && has_live_executor(*status.trace);
  vigil_.note(sight, !status.others.empty() || has_executor || serves_others());
  if (job_.runs_unseen()) vigil_.note_a_sign_of_life();
  if (serves_others() && vigil_.is_blind_too_long()) release_unseen_workers();
  return {.ending = ending(sight),
          .sight = sight,
          .is_current = sees_everything_ || (is_listed && !job_.is_submitted()),
          .is_read_seldom = status.service || is<ExistingSpark>(options_.topology),
          .has_changed = has_changed,
          .trouble = troubles_.last(),
          .notice = status.notice,
          .ui = status.ui,
          .nodes = nodes(),
          .trace = status.trace,
          .began = job_.began(),
          .service = status.service,
          .can_drain = status.can_drain};
}

Sight RentedCluster::look_at_job() {
  if (!master_.start()) return fleet_.logbook().ledger().began() ? Sight::Missed : Sight::NotYet;
  membership_.tell_engine();
  return job_.poll() ? Sight::Clear : Sight::Missed;
}

std::optional<JobEnding> RentedCluster::ending(Sight sight) const {
  const JobStatus& status = job_.status();
  const Seconds now = fleet_.logbook().now();
  if (sight == Sight::Clear && status.outcome != Outcome::Unfinished)
    return JobEnding{status.outcome, status.failure,
                     std::max(now - status.ended_ago, std::min(now, Seconds{1e-3})), status.exit_status};
  if (std::string why = failure(); !why.empty()) return JobEnding{Outcome::Failed, std::move(why), now};
  return std::nullopt;
}

std::string RentedCluster::failure() const {
  if (std::string why = master_.failure(); !why.empty()) return why;
  const Trace* trace = job_.status().trace;
  const bool none_left =
      ledger_.workers_in_use() + residents_.count() == 0 && trace != nullptr && !has_live_executor(*trace);
  if (none_left && membership_.joins_keep_failing())
    return "no worker could join; of the last, " + membership_.last_failure();
  if (vigil_.is_blind_too_long() && !serves_others()) {
    return fmt::format("the job could not be seen for {}, so it is given up: {}",
                       format_duration(options_.patience.for_a_sight()), troubles_.last());
  }
  if (!vigil_.is_starved_too_long()) return "";
  const std::string cause = membership_.joins_keep_failing()
                                ? "no worker could join; of the last, " + membership_.last_failure()
                                : fleet_.why_nothing_came();
  return fmt::format("there has been no worker for {}: {}",
                     format_duration(options_.patience.for_any_worker()), cause);
}

/// It is someone else's cluster, with no job of pacer's on it, and outlives any trouble.
bool RentedCluster::serves_others() const {
  return options_.serves_clients && !is<OwnCluster>(options_.topology);
}

void RentedCluster::release_unseen_workers() {
  if (std::ranges::none_of(ledger_.machines(), &RentedMachine::is_kept_worker)) return;
  const std::string why =
      fmt::format("the cluster could not be seen for {}", format_duration(options_.patience.for_a_sight()));
  fleet_.logbook().warn(why + ", so the nodes that pacer added are released");
  for (const RentedMachine& machine : ledger_.machines()) {
    if (machine.is_kept_worker()) fleet_.release(machine.id, why);
  }
}

std::vector<NodeView> RentedCluster::nodes() const {
  const JobStatus& status = job_.status();
  std::vector<NodeView> nodes;
  for (const Worker& other : status.others | std::views::take(residents_.count()))
    nodes.push_back({.state = NodeState::Working,
                     .executor = other.executor,
                     .slots = other.slots,
                     .pinned = true,
                     .has_room = other.has_room});
  for (const RentedMachine& machine : ledger_.machines()) {
    if (!machine.is_kept_worker()) continue;
    const auto found = status.workers.find(machine.id);
    const Worker worker = found == status.workers.end() ? Worker{} : found->second;
    nodes.push_back({machine.id, node_state_of(machine), machine.ordered_at, worker.executor, worker.slots,
                     worker.pinned, worker.has_room});
  }
  for (int awaited = ledger_.awaited(Role::Worker); awaited > 0; --awaited)
    nodes.push_back({.ordered_at = ledger_.open_orders().front().at});
  return nodes;
}

void RentedCluster::update_spec() {
  spec_ = supply_.present();
  spec_.min_nodes = std::max(spec_.min_nodes, residents_.count());
  spec_.max_nodes = std::max(spec_.max_nodes, residents_.count());
  const int nodes_for_slots = (kept_slots_ + spec_.slots_per_node - 1) / spec_.slots_per_node;
  if (nodes_for_slots <= spec_.max_nodes) spec_.min_nodes = std::max(spec_.min_nodes, nodes_for_slots);
}

void RentedCluster::keep_slots(int slots) {
  if (slots <= kept_slots_) return;
  kept_slots_ = slots;
  update_spec();
  const bool can_hold = slots <= spec_.max_nodes * spec_.slots_per_node;
  fleet_.logbook().warn(fmt::format("a barrier stage needs {} slots at once, {}", slots,
                                    can_hold
                                        ? fmt::format("so the job keeps at least {} nodes", spec_.min_nodes)
                                        : "which is more than --max-nodes allows; Spark will fail the job"));
}

ResizeResult RentedCluster::resize(const Wish& wish) {
  cap(wish.cores);
  troubles_.tolerate([&] {
    for (const std::string& id : wish.retire) retire(id, wish.reason);
  });

  std::optional<Substitution> substitution;
  troubles_.tolerate([&] { substitution = review_supply(wish); });
  if (substitution) return *substitution;

  troubles_.tolerate([&] {
    try {
      grow(wish);
    } catch (const ServiceError& unstored_order) {
      if (!job_.is_submitted() && !fleet_.logbook().ledger().began()) throw;
      fleet_.logbook().warn_of_store(unstored_order.what());
    }
    shrink(wish);
  });
  membership_.forget_released();
  troubles_.tolerate([&] { fleet_.act(); });
  const int working = ledger_.workers_at_work();
  return Headcount{working + residents_.count(), ledger_.workers_in_use() - working};
}

void RentedCluster::cap(const std::map<std::string, double>& cores) {
  for (const auto& cap : cores) {
    if (const Machine* machine = fleet_.listed(cap.first))
      troubles_.tolerate([&] { engine_.cap(*machine, cap.second); });
  }
}

void RentedCluster::retire(const std::string& id, const std::string& why) {
  membership_.retire(id, why, job_.status(), residents_.count());
}

std::optional<Substitution> RentedCluster::review_supply(const Wish& wish) {
  const std::optional<event::Switched> change = supply_.switch_due(wish.finish);
  if (!change) return std::nullopt;
  fleet_.record(*change);
  const RunSpec before = spec_;
  update_spec();
  const int held = ledger_.workers_in_use() + residents_.count();
  if (spec_.vcpu_quota)
    spec_.max_nodes = std::clamp(held + supply_.room_in_quota(), spec_.min_nodes, spec_.max_nodes);
  return Substitution{size_after_switch(wish.nodes, held, before, spec_), change->reason, held};
}

void RentedCluster::grow(const Wish& wish) {
  if (!fleet_.may_order()) return;
  master_.order_if_missing(spec_);
  if (!residents_.are_counted() || vigil_.is_blind_too_long()) return;
  const int wanted = (wish.is_budget_spent ? spec_.min_nodes : wish.nodes) - residents_.count();
  const int room =
      std::min(spec_.max_nodes - residents_.count() - ledger_.workers_held(), supply_.room_in_quota());
  const int count = membership_.worth_ordering(std::min(wanted - ledger_.workers_in_use(), room));
  if (count > 0) fleet_.order(Role::Worker, count, spec_.type.name, spec_.bill.spot);
}

/// Booting workers go first, then the newest.
void RentedCluster::shrink(const Wish& wish) {
  const int wanted = wish.nodes - residents_.count();
  if (!sees_everything_ || !residents_.are_counted() || !job_.status().can_drain) return;
  if (ledger_.workers_in_use() <= wanted) return;
  for (const auto state : {RentedMachine::State::Booting, RentedMachine::State::Working}) {
    for (const RentedMachine& machine : std::views::reverse(ledger_.machines())) {
      if (machine.state == state && ledger_.workers_in_use() > wanted)
        retire(machine.id, "the cluster is shrinking");
    }
  }
}

void RentedCluster::stop_job_if_left(const JobEnding& ended) {
  const bool was_given_up = ended.outcome == Outcome::Failed && job_.status().outcome == Outcome::Unfinished;
  if (ended.outcome == Outcome::Unfinished || (was_given_up && !is<OwnCluster>(options_.topology)))
    job_.cancel();
}

void RentedCluster::close() {
  membership_.forget_all();
  fleet_.release_all();
}

Usage RentedCluster::usage() const {
  const Seconds now = fleet_.logbook().now();
  return {ledger_.cost(supply_.agreed(), now), ledger_.node_time(now)};
}

}  // namespace pacer
