#include <gtest/gtest.h>

#include "control/service/experiment.h"
#include "control/service/feedback.h"

namespace pacer {
namespace {

/// The names in these tests are those of stored journals and fits.
const SavedState stored_plant = {{"at_nodes", 20},
                                 {"at_clients", 10},
                                 {"at_service_s", 120},
                                 {"noise_s", 1.5},
                                 {"scales_with_size", 0},
                                 {"nodes_gain", -4},
                                 {"nodes_time_constant_s", 350},
                                 {"nodes_delay_s", 150},
                                 {"nodes_fit", 0.9},
                                 {"clients_gain", 11},
                                 {"clients_time_constant_s", 130},
                                 {"clients_delay_s", 240},
                                 {"clients_fit", 0.8}};

TEST(ServiceState, KeepsAPlant) {
  const Plant plant{.nodes = {-4, Seconds{350}, Seconds{150}, 0.9},
                    .clients = {11, Seconds{130}, Seconds{240}, 0.8},
                    .at_nodes = 20,
                    .at_clients = 10,
                    .at_service_s = 120,
                    .noise_s = 1.5};
  EXPECT_EQ(saved(plant), stored_plant);
  EXPECT_EQ(saved(plant_in(stored_plant).value()), stored_plant);
  EXPECT_FALSE(plant_in({{"size", 3}}));
}

TEST(ServiceState, KeepsAController) {
  SavedState stored = {{"refits", 1},           {"size", 21.5},    {"smooth", 21.25}, {"error", -2},
                       {"clients_at_start", 9}, {"steps_away", 3}, {"steps_off", 4},  {"steps_at_limit", 0},
                       {"nodes.0", 0.5},        {"nodes.11", 0},   {"clients.1", 6},  {"advice.2", -7},
                       {"last_clients", 12},    {"swing", 0.01},   {"busy", 18},      {"usual_clients", 11}};
  stored.insert({{"worst_error", 5}, {"felt_clients", 11.5}});
  stored.insert(
      {{"steps_spare", 2}, {"steps_idle", 1}, {"fewest_idle", 2}, {"most_clients", 3}, {"most_busy", 1.5}});
  stored.insert({{"ample_for_clients", 1}, {"ample_for_busy", 0.5}});
  stored.insert(stored_plant.begin(), stored_plant.end());
  const auto state = restored<FeedbackState>(stored);
  EXPECT_EQ(state.size, 21.5);
  EXPECT_EQ(state.smooth_size, 21.25);
  EXPECT_EQ(state.by_nodes, (DelayLine{{0, 0.5}, {11, 0}}));
  EXPECT_EQ(state.queue.busy, 18);
  EXPECT_EQ(saved(state), stored);
}

TEST(ServiceState, KeepsOnlyThePlantWhileIdle) {
  Observation seen{.now = Seconds{70}, .wanted = 8, .state = stored_plant, .service = Service{}};
  seen.state["size"] = 8.5;
  SavedState expected = stored_plant;
  expected["idle_since"] = 70;
  EXPECT_EQ(make_pi({.period = Seconds{30}})->decide(seen).state, expected);
}

TEST(ServiceState, TakesAnExperimentThroughItsClimbAndItsSteps) {
  const auto policy = make_experiment(4, 10, std::nullopt, Seconds{100});
  Observation seen{.wanted = 4, .nodes = std::vector<NodeView>(4, {.state = NodeState::Working})};
  std::vector<std::pair<int, int>> nodes_and_clients;
  // The cluster serves two clients at once, each in 10 s.
  for (int clients = 1; !restored<ExperimentState>(seen.state).done && seen.now < Seconds{2000};
       seen.now += Seconds{100}) {
    seen.service = Service{.time = Seconds{5 * std::max(2, clients)}};
    const Decision decision = policy->decide(seen);
    seen.state = decision.state;
    clients = restored<ExperimentState>(seen.state).clients.value();
    nodes_and_clients.emplace_back(decision.nodes, clients);
  }
  EXPECT_EQ(nodes_and_clients, (std::vector<std::pair<int, int>>{
                                   {4, 1}, {4, 2}, {4, 3}, {4, 3}, {5, 3}, {4, 3}, {4, 5}, {4, 3}, {4, 3}}));
  EXPECT_EQ(seen.state, (SavedState{{"clients", 3},
                                    {"since", 300},
                                    {"knee", 3},
                                    {"steps_began", 370},
                                    {"done", 1},
                                    {"with 1", 10},
                                    {"with 2", 10},
                                    {"with 3", 15}}));
}

}  // namespace
}  // namespace pacer
