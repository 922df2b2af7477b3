#include "cluster/rented/master.h"

#include <fmt/core.h>

#include "core/variant.h"

namespace pacer {

Master::Master(Fleet& fleet, Engine& engine, Troubles& troubles, const RentedOptions& options)
    : fleet_(fleet),
      engine_(engine),
      troubles_(troubles),
      options_(options),
      waiting_since_(fleet.logbook().now()) {}

bool Master::is_missing() const {
  return !is<ExistingSpark>(options_.topology) && fleet_.ledger().master() == nullptr;
}

void Master::order_if_missing(const RunSpec& spec) {
  if (is_missing()) fleet_.order(Role::Master, 1, spec.bill.master_type.value_or(spec.type).name, false);
}

void Master::start_on(const Machine& machine) {
  if (troubles_.tolerate([&] { is_ready_ = engine_.start(machine); })) is_reached_ = true;
  if (is_ready_) fleet_.logbook().record(event::MasterUp{});
}

bool Master::start() {
  if (is_ready_ || is_missing()) return is_ready_;
  const RentedMachine* rented = fleet_.ledger().master();
  if (rented == nullptr) {
    start_on({});
  } else if (const Machine* machine = fleet_.listed(rented->id); machine != nullptr && machine->up) {
    start_on(*machine);
  }
  return is_ready_;
}

std::string Master::failure() const {
  const RentedMachine* rented = fleet_.ledger().master();
  if (rented != nullptr && rented->is_given_up()) return "the master was lost";

  const Logbook& logbook = fleet_.logbook();
  const Seconds patience = options_.patience.with(is_reached_);
  if (is_ready_ || logbook.ledger().began() || logbook.now() - waiting_since_ <= patience) return "";
  const std::string cause = is_missing() ? fleet_.why_nothing_came() : troubles_.last();
  return fmt::format("the master was not up in {}{}", format_duration(patience),
                     cause.empty() ? "" : ": " + cause);
}

}  // namespace pacer
