#include "cluster/rented/fleet.h"

#include <fmt/core.h>

#include "core/errors.h"
#include "core/statistics.h"
#include "core/text.h"

namespace pacer {
namespace {

constexpr int release_rounds = 40;
constexpr int renewals_per_lease = 6;

}  // namespace

Fleet::Fleet(Provider& provider, Logbook& logbook, Options options)
    : provider_(provider),
      logbook_(logbook),
      options_(std::move(options)),
      ledger_(logbook.entries()),
      started_(logbook.now()),
      listing_(logbook, options_.retry),
      launching_(logbook, options_.retry),
      renewing_(logbook, options_.retry),
      releasing_(logbook, options_.retry) {}

bool Fleet::attempt(Backoff& backoff, const std::function<void()>& call) {
  logbook_.confirm_the_lease();
  if (!backoff.is_due()) return false;
  if (backoff.attempt(call)) return true;
  last_failure_ = backoff.last_failure();
  return false;
}

UnixTime Fleet::expiry_from(Seconds time) const {
  return logbook_.clock().origin() + (time + options_.lease).count();
}

void Fleet::adopt(const std::string& id, const std::string& token, Role role) {
  if (ledger_.find(id) == nullptr) record(event::Granted{id, token, role});
}

/// It needs no listing: the lease files go over SSH, and keep machines alive while the provider is out of
/// reach.
void Fleet::renew_leases() {
  if (closing_ || logbook_.now() - renewed_at_ <= options_.lease / renewals_per_lease) return;
  Ids kept;
  for (const RentedMachine& machine : ledger_.machines()) {
    if (!machine.is_given_up() && listed_.contains(machine.id)) kept.push_back(machine.id);
  }
  if (kept.empty()) return;
  try {
    if (!attempt(renewing_, [&] { provider_.renew(kept, expiry_from(logbook_.now())); })) return;
  } catch (const ServiceError& error) {
    logbook_.confirm_the_lease();
    logbook_.warn_once(Topic::Renewal,
                       std::string{"the machines' expiry tags cannot be moved, so a cleanup from another "
                                   "store that cannot log in to them may end them: "} +
                           error.what());
  }
  renewed_at_ = logbook_.now();
}

/// A listing can be wrong, and what is taken for gone is released. The engine reports a working node that has
/// really died, so only a spot one, or one that is still booting, is given up at the first listing without
/// it.
bool Fleet::has_gone(const RentedMachine& machine) const {
  const auto seen = listed_at_.find(machine.id);
  if (seen == listed_at_.end())
    return logbook_.now() - std::max(machine.granted_at, started_) > options_.list_lag;
  const RentedMachine* master = ledger_.master();
  const bool is_credible = master == nullptr || listed_.contains(master->id);
  const bool is_fleeting = machine.role == Role::Worker && (machine.spot || !machine.joined_at);
  return (is_credible && is_fleeting) || logbook_.now() - seen->second > options_.list_lag;
}

bool Fleet::refresh() {
  renew_leases();
  std::vector<Machine> listing;
  if (!attempt(listing_, [&] { listing = provider_.list(options_.run); })) return false;
  listed_.clear();
  for (Machine& machine : listing) {
    // A master whose order is still open may yet fail to be built, and must then be ordered again.
    if (machine.role == Role::Worker || ledger_.awaited(Role::Master) == 0)
      adopt(machine.id, machine.token, machine.role);
    listed_at_[machine.id] = logbook_.now();
    listed_.emplace(machine.id, std::move(machine));
  }
  for (const RentedMachine& machine : ledger_.machines()) {
    if (!machine.is_given_up() && !listed_.contains(machine.id) && has_gone(machine))
      release(machine.id, "the provider no longer lists it");
  }
  return true;
}

const Machine* Fleet::listed(const std::string& id) const {
  const auto found = listed_.find(id);
  return found == listed_.end() ? nullptr : &found->second;
}

bool Fleet::may_order() const {
  if (!ledger_.open_orders().empty()) return false;
  const Shortages& shortages = ledger_.shortages();
  return shortages.count == 0 ||
         logbook_.now() >= shortages.last_answer + backed_off(2 * options_.retry, shortages.count);
}

void Fleet::order(Role role, int count, const std::string& type, bool spot) {
  const auto is_alike = [&](const RentedMachine& machine) {
    return machine.role == role && machine.type == type && machine.spot == spot && !machine.released_at;
  };
  record(event::Ordered{.token = fmt::format("{}-{}", options_.run, ledger_.orders_made() + 1),
                        .role = role,
                        .count = count,
                        .type = type,
                        .spot = spot,
                        .shortages = ledger_.shortages().count,
                        .held = static_cast<int>(std::ranges::count_if(ledger_.machines(), is_alike))});
}

Order Fleet::order_of(const PlacedOrder& placed) const {
  const event::Ordered& order = placed.order;
  return {.token = order.token,
          .role = order.role,
          .count = order.count,
          .tags = {options_.store, options_.run, expiry_from(placed.at)},
          .type = order.type,
          .spot = order.spot,
          .shortages = order.shortages,
          .held = order.held};
}

void Fleet::release(const std::string& id, const std::string& why) {
  if (!ledger_.find(id)->is_given_up()) record(event::Releasing{id, why});
}

/// Nothing while the provider is at work on it, and may go on with that.
std::optional<Ids> Fleet::launch(const Order& order, Seconds placed_at) {
  if (std::optional<Ids> granted = provider_.launch(order)) return granted;
  if (!closing_ && logbook_.now() - placed_at <= options_.order_timeout) return std::nullopt;
  provider_.withdraw(order);
  return Ids{};
}

void Fleet::close_order(const Order& order, const Ids& granted) {
  for (const std::string& id : granted) adopt(id, order.token, order.role);
  record(event::Answered{order.token, count_of(granted)});
  if (count_of(granted) >= order.count || closing_) return;
  const std::string text =
      fmt::format("the provider granted {} of {}{}", granted.size(), counted(order.count, "machine"),
                  last_shortage_.empty() ? "" : ": " + last_shortage_);
  logbook_.warn_once(Topic::Shortage, text, order.type);
}

void Fleet::place_orders() {
  const std::vector<PlacedOrder> open = ledger_.open_orders();  // Answers change the ledger's own list.
  for (const PlacedOrder& placed : open) {
    const Order order = order_of(placed);
    std::optional<Ids> granted;
    try {
      if (!attempt(launching_, [&] { granted = launch(order, placed.at); })) return;
    } catch (const Shortage& shortage) {
      last_shortage_ = shortage.what();
      granted.emplace();
    } catch (const std::exception& error) {
      logbook_.confirm_the_lease();
      record(event::Answered{order.token, 0});
      if (closing_) continue;
      // A job that is running goes on with what it has.
      if (!logbook_.ledger().began()) throw;
      last_shortage_ = error.what();
      logbook_.warn_once(Topic::Refusal, std::string{"the provider refused more nodes: "} + error.what());
    }
    if (granted) close_order(order, *granted);
  }
}

void Fleet::send_releases() {
  Ids ids;
  for (const RentedMachine& machine : ledger_.machines()) {
    const bool lingers = machine.state == RentedMachine::State::Released && listed_.contains(machine.id);
    if (machine.state == RentedMachine::State::Releasing || lingers) ids.push_back(machine.id);
  }
  if (ids.empty() || !attempt(releasing_, [&] { provider_.release(ids); })) return;
  for (const std::string& id : ids) {
    listed_.erase(id);
    listed_at_.erase(id);
    if (!ledger_.find(id)->released_at) record(event::Released{id});
  }
}

void Fleet::act() {
  send_releases();
  place_orders();
}

std::string Fleet::why_nothing_came() const {
  const std::string& cause = last_shortage_.empty() ? last_failure_ : last_shortage_;
  return "the provider granted no machine" + (cause.empty() ? "" : ": " + cause);
}

bool Fleet::is_all_released() const {
  const auto is_released = [](const RentedMachine& machine) { return machine.released_at.has_value(); };
  return ledger_.open_orders().empty() && std::ranges::all_of(ledger_.machines(), is_released);
}

void Fleet::release_all() {
  closing_ = true;

  for (Backoff* backoff : {&listing_, &launching_, &releasing_}) backoff->reset();
  if (ledger_.orders_made() == 0) return;
  bool withdrawn = false;
  try {
    for (int round = 0; round < release_rounds; ++round) {
      // An order with a lost reply may have launched machines that no listing shows yet; repeating it names
      // them.
      place_orders();
      for (const RentedMachine& machine : ledger_.machines()) release(machine.id, "the run is over");
      send_releases();
      withdrawn = withdrawn || attempt(releasing_, [&] { provider_.withdraw_all(options_.run); });
      const bool settled = withdrawn && is_all_released();
      if (refresh() && settled && listed_.empty()) return;
      const Seconds until_calls_are_due = std::max(listing_.due_at(), releasing_.due_at()) - logbook_.now();
      logbook_.clock().sleep(std::max(options_.retry * (round + 1) / 8, until_calls_are_due));
    }
  } catch (const ServiceError& refusal) {
    logbook_.confirm_the_lease();
    last_failure_ = refusal.what();
  }
  throw ServiceError(
      {.cause =
           "machines of this run may still be running" + (last_failure_.empty() ? "" : ": " + last_failure_),
       .remedy = "release them with: pacer cleanup --on " + options_.target + " --run " + options_.run});
}

}  // namespace pacer
