#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "control/service/controller.h"
#include "world/dice.h"

namespace pacer {
namespace {

constexpr Seconds drawn_period{30};

/// A crowd comes to a plant, and later leaves.
struct CrowdedPlant {
  Plant plant;
  int crowd = 0;
  bool is_counted = true;  ///< Else the crowd is more work from the same clients.

  [[nodiscard]] double nodes_for_crowd() const { return crowd * plant.clients.gain / -plant.nodes.gain; }
};

/// Either input may be the quicker, and the crowd needs up to as many nodes again.
CrowdedPlant drawn_plant(int seed) {
  Dice draw(seed);
  const auto lag = [&](double gain) {
    return Lag{gain, 2 * std::pow(9, draw.between(0, 1)) * drawn_period, (1 + draw.below(11)) * drawn_period,
               1};
  };
  CrowdedPlant drawn{.crowd = 3 + draw.below(6)};
  drawn.plant = {.nodes = lag(-2 * std::pow(5, draw.between(0, 1))),
                 .at_nodes = 1.0 * (12 + draw.below(19)),
                 .at_clients = 10,
                 .at_service_s = draw.between(90, 200),
                 .noise_s = draw.between(0.3, 1.5)};
  drawn.plant.clients = lag(draw.between(3, drawn.plant.at_nodes) * -drawn.plant.nodes.gain / drawn.crowd);
  return drawn;
}

struct CrowdHeld {
  double peak_s = 0;
  double settled_s = 0;    ///< Just before the crowd leaves.
  double spare_nodes = 0;  ///< Then, or at the end.
  int resizes = 0;
  int last_nodes = 0;
};

CrowdHeld hold_crowd(const CrowdedPlant& drawn, MakeController* make, int min_nodes = 1) {
  constexpr int comes = 20;
  constexpr int leaves = 180;
  const Plant& plant = drawn.plant;
  const int start = std::max(min_nodes, static_cast<int>(plant.at_nodes));
  const auto policy = make({.target = Seconds{plant.at_service_s},
                            .period = drawn_period,
                            .min_nodes = min_nodes,
                            .max_nodes = 100,
                            .plant = plant});
  Response by_nodes{plant.nodes, drawn_period};
  Response by_clients{plant.clients, drawn_period};
  Dice sensor{0};
  Observation seen{.wanted = start};
  CrowdHeld held;
  for (int k = 0; k < 2 * leaves; ++k) {
    const int crowd = k >= comes && k < leaves ? drawn.crowd : 0;
    const double excess_s = by_nodes.step(plant.nodes.gain * (seen.wanted - plant.at_nodes)) +
                            by_clients.step(plant.clients.gain * crowd);
    held.peak_s = std::max(held.peak_s, excess_s);
    if (k == leaves - 1) {
      held.settled_s = excess_s;
      held.spare_nodes = seen.wanted - start - drawn.nodes_for_crowd();
    }
    seen.service = {Seconds{plant.at_service_s + excess_s + plant.noise_s * std::log(sensor.factor(1))},
                    plant.at_clients + (drawn.is_counted ? crowd : 0)};
    Decision decision = policy->decide(seen);
    if (decision.nodes != seen.wanted) ++held.resizes;
    seen.wanted = decision.nodes;
    seen.state = std::move(decision.state);
  }
  held.spare_nodes = std::max<double>(held.spare_nodes, seen.wanted - start);
  held.last_nodes = seen.wanted;
  return held;
}

TEST(ManyPlants, EventPeaksLittleAbovePiInFewResizesAndSettles) {
  for (int seed = 0; seed < 40; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    const CrowdedPlant drawn = drawn_plant(seed);
    const CrowdHeld held = hold_crowd(drawn, make_event);
    EXPECT_LE(held.peak_s, 1.25 * hold_crowd(drawn, make_pi).peak_s);
    EXPECT_LE(held.resizes, 12);
    EXPECT_LE(held.settled_s, 0.025 * drawn.plant.at_service_s);
    EXPECT_LE(held.spare_nodes, 2);
  }
}

TEST(ManyPlants, EventAlsoKeepsUpWithLoadThatTheClientsDoNotShow) {
  for (int seed = 100; seed < 120; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    CrowdedPlant drawn = drawn_plant(seed);
    drawn.is_counted = false;
    // It must first tell the rise from noise.
    EXPECT_LE(hold_crowd(drawn, make_event).peak_s,
              1.25 * hold_crowd(drawn, make_pi).peak_s + drawn.plant.noise_s);
  }
}

TEST(ManyPlants, EveryControllerComesBackToTheFewestNodesAllowed) {
  for (int seed = 200; seed < 205; ++seed) {
    const CrowdedPlant drawn = drawn_plant(seed);
    const int fewest = static_cast<int>(drawn.plant.at_nodes) + 2;
    for (const ControllerKind& kind : controller_kinds())
      EXPECT_EQ(hold_crowd(drawn, kind.make, fewest).last_nodes, fewest) << kind.name << ", seed " << seed;
  }
}

}  // namespace
}  // namespace pacer
