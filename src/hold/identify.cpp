#include "hold/identify.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "advise/readings.h"
#include "control/service/experiment.h"
#include "hold/load_clients.h"
#include "io/files.h"

namespace pacer {
namespace {

const std::string plant_document = "plant";

void save_readings(const std::string& file, const std::vector<ServiceReading>& readings) {
  std::string table = "time_s,nodes,clients,service_time_s\n";
  for (const ServiceReading& row : readings)
    table += fmt::format("{:.2f},{},{:.2f},{:.4f}\n", row.time_s, row.nodes, row.clients, row.service_s);
  replace_file(file, table);
}

/// Provides the clients that the experiment asks for, and stops it if their command cannot run.
JobEnding run_under_load(SharedSystem& system, const Policy& experiment, const std::string& command) {
  Session& session = system.session();
  const auto state = [&session] { return restored<ExperimentState>(session.ledger().policy_state()); };
  LoadClients load{command};
  std::optional<Problem> failure;
  const auto on_step = [&](const Snapshot& /*snapshot*/) {
    if (const std::optional<int> clients = state().clients) load.set(*clients, system.client_environment());
    try {
      load.check();
    } catch (const ServiceError& error) {
      failure = error.problem();
      session.lease().ask_to_stop();
    }
  };
  JobEnding ending = system.control(experiment, on_step, [state] { return state().done; });
  if (failure) throw ServiceError(*failure);
  return ending;
}

Identified identify_live(const ExperimentRequest& request, Services& services, Operator user) {
  const std::unique_ptr<SharedSystem> system =
      open_system(request.system, {.job = "experiment", .policy = "steps"}, services, user);
  const SystemSize& size = system->size();
  if (size.start >= size.spec.max_nodes)
    request.system.market.max_nodes.reject("it leaves no room for a step in the nodes", "raise it");
  const Seconds step = request.step.value_or(3 * request.system.sensing.window + size.spec.boot);
  services.reporter().note(
      fmt::format("each step takes {}; five follow the search for the knee", format_duration(step)));

  const JobEnding ending = run_under_load(
      *system, *make_experiment(size.start, size.spec.max_nodes, request.clients, step), request.load);
  const auto state = restored<ExperimentState>(system->session().ledger().policy_state());
  if (!state.done) {
    throw ServiceError({.cause = "the experiment did not finish: " +
                                 (ending.failure.empty() ? "its time ran out" : ending.failure)});
  }

  std::vector<ServiceReading> readings = readings_of(system->session().samples());
  std::erase_if(readings, [&](const ServiceReading& reading) {
    return reading.time_s < state.steps_began->count() || reading.time_s > ending.at.count();
  });
  if (request.save_to) save_readings(*request.save_to, readings);
  Identified result = identify_plant(std::move(readings));
  if (!request.clients) result.knee_clients = state.knee;
  return result;
}

}  // namespace

Identified identify(const IdentifyRequest& request, Services& services, Operator user) {
  Identified result = std::visit(
      Cases{[&](const ReadingsFile& file) { return identify_table(file.path, services.reporter()); },
            [&](const ExperimentRequest& experiment) { return identify_live(experiment, services, user); }},
      request.source);
  result.plant.scales_with_size = request.scales_with_size;
  if (request.system_name)
    services.store().history().keep_document(*request.system_name, plant_document,
                                             nlohmann::json(saved(result.plant)).dump());
  return result;
}

std::optional<Plant> stored_plant(const std::string& system_name, const Store& store) {
  const auto stored = store.history().document(system_name, plant_document);
  return stored ? plant_in(nlohmann::json::parse(*stored)) : std::nullopt;
}

}  // namespace pacer
