#include "hold/system.h"

#include <fmt/core.h>

#include <algorithm>

#include "hold/counted_system.h"
#include "hold/rented_system.h"
#include "session/target_market.h"

namespace pacer {
namespace {

SystemSize size_of(const SystemRequest& request, Reporter& reporter) {
  // A commanded system has no type or price, so its cost reads as node-hours.
  const Target unpriced{.only_type = InstanceType{}, .boot = {}};
  const Target& target = is<Target>(request.system) ? std::get<Target>(request.system) : unpriced;
  const MarketRequest wanted = with_defaults_of(target, request.market);
  const int found = nodes_there(target);
  const int start = std::max(found, wanted.nodes.value_or(*wanted.min_nodes));

  PriceList prices{wanted.prices, reporter};
  const UsualMarket usual{std::max(usual_max_nodes, 2 * start), target.boot, target.minimum_charge};
  const Market market = fitted_to(target, market_of(wanted, usual, prices, reporter), [&] { return found; });
  return {.spec = {.min_nodes = market.min_nodes,
                   .max_nodes = market.max_nodes,
                   .type = rented_by(target, named_types(target, wanted, prices), wanted, reporter).front(),
                   .bill = market.bill,
                   .boot = market.boot,
                   .join = market.boot,
                   .bundled_nodes = target.bundled_nodes},
          .found = found,
          .start = start};
}

}  // namespace

std::string name_of(const CommandedSystem& system) {
  return fmt::format("commands-{:06x}", std::hash<std::string>{}(system.measure) & 0xffffff);
}

std::string name_of(const SystemRequest& request) {
  return std::visit(Cases{[](const Target& target) { return target.name; },
                          [](const CommandedSystem& system) { return name_of(system); }},
                    request.system);
}

SharedSystem::SharedSystem(const SystemRequest& request, SystemSize size, RunRecord record,
                           const Services& services, Operator user)
    : size_(std::move(size)), period_(request.sensing.period), session_(services, user, std::move(record)) {
  if (request.length) ends_at_ = request.started_at + request.length->count();
}

bool SharedSystem::is_over() const {
  return (ends_at_ && unix_now() >= *ends_at_) || (is_done_ && is_done_());
}

LoopOptions SharedSystem::loop_options() { return session_.loop_options(size_.spec, {.poll = period_}); }

JobEnding SharedSystem::control(const Policy& policy, const std::function<void(const Snapshot&)>& on_step,
                                std::function<bool()> is_done) {
  is_done_ = std::move(is_done);
  LoopOptions options = loop_options();
  options.on_step = [&on_step, monitor = options.on_step](const Snapshot& snapshot) {
    monitor(snapshot);
    if (on_step) on_step(snapshot);
  };
  session_.begin(usage());
  JobEnding ending;
  try {
    ending = steer(cluster(), policy, session_.logbook(), options);
    if (ending.outcome != Outcome::Failed) wind_down();
  } catch (const std::exception&) {
    close(RunState::Failed);
    throw;
  }
  close(state_after(ending.outcome));
  return ending;
}

std::unique_ptr<SharedSystem> open_system(const SystemRequest& request, RunRecord activity,
                                          Services& services, Operator user) {
  SystemSize size = size_of(request, services.reporter());
  activity.id = new_run_id();
  activity.target = name_of(request);
  activity.instance_type = size.spec.type.name;
  activity.cost_unit = size.spec.type.cost_unit;
  activity.started_at = request.started_at;
  if (*request.advises_only) activity.job += " (advice)";
  RunRecord record = crashed_or(std::move(activity), services);

  const bool rents = is<Target>(request.system) && !*request.advises_only;
  const auto open = rents ? open_rented_system : open_counted_system;
  return open(request, std::move(size), std::move(record), services, user);
}

}  // namespace pacer
