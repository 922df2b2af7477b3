#include "session/monitor.h"

#include <cmath>
#include <mutex>

#include "control/network/views.h"
#include "core/statistics.h"
#include "io/patience.h"

namespace pacer {
namespace {

constexpr size_t workers_sampled = 8;

void drop_what_is_not_finite(Measurements& values) {
  std::erase_if(values, [](const auto& value) { return !std::isfinite(value.second); });
}

std::vector<const Machine*> machines_to_sample(const Fleet& fleet) {
  std::vector<const Machine*> machines;
  for (const RentedMachine& rented : fleet.ledger().machines()) {
    const Machine* machine = fleet.listed(rented.id);
    const bool at_work =
        rented.role == Role::Master ? rented.in_use() : rented.state == RentedMachine::State::Working;
    if (machine != nullptr && machine->up && at_work && machines.size() <= workers_sampled)
      machines.push_back(machine);
  }
  return machines;
}

}  // namespace

Sample sample_of(const Snapshot& snapshot, UnixTime origin) {
  Sample sample{snapshot.now,
                {{"nodes", snapshot.nodes.working},
                 {"booting", snapshot.nodes.booting},
                 {"wanted", snapshot.decision.nodes},
                 {"cost", snapshot.cost}}};
  if (snapshot.is_at_risk) sample.values["at_risk"] = 1;
  if (!snapshot.view.is_current) return sample;

  Measurements& values = sample.values;
  if (const std::optional<Forecast>& finish = snapshot.decision.finish) {
    values["progress"] = snapshot.decision.progress;
    values["finish_s"] = finish->time.count();
    values["upper_s"] = finish->upper.count();
    if (snapshot.decision.is_guess) values["is_guess"] = 1;
  }
  if (const std::optional<Service>& service = snapshot.view.service) {
    values["clients"] = service->clients;
    if (service->time) values["service_time_s"] = service->time->count();
  }
  if (const Trace* trace = snapshot.view.trace)
    values.merge(recorded_views(*trace, origin + snapshot.now.count() - trace->started_at));
  drop_what_is_not_finite(values);
  return sample;
}

Measurements loads_of(const Fleet& fleet, Cloud& cloud) {
  std::mutex mutex;
  std::map<std::string, std::vector<double>> readings;
  each_at_once(machines_to_sample(fleet), [&](const Machine* machine) {
    try {
      const std::shared_ptr<Host> host = cloud.connect(*machine);
      if (!host) return;
      const Load load = host->sample();
      const std::string role = machine->role == Role::Master ? "master" : "worker";
      const std::scoped_lock lock{mutex};
      readings[role + "_cpu"].push_back(load.cpu);
      readings[role + "_load"].push_back(load.runnable);
      readings[role + "_free_memory"].push_back(load.free_memory);
    } catch (const Error&) {
      return;
    }
  });
  Measurements loads;
  for (const auto& [name, all] : readings) loads[name] = mean(all);
  drop_what_is_not_finite(loads);
  return loads;
}

}  // namespace pacer
