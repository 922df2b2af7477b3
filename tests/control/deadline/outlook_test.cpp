#include "control/deadline/outlook.h"

#include <gmock/gmock.h>

#include "support/jobs.h"

namespace pacer {
namespace {

/// 400 tasks of 10 s are yet to run on ten nodes of an existing cluster. The rented type has four slots.
class SharedOutlook : public testing::Test {
 protected:
  SharedOutlook() {
    seen.nodes.assign(10, {.state = NodeState::Working, .slots = 4, .pinned = true, .has_room = false});
  }

  [[nodiscard]] Outlook outlook() const { return {expectation, spec, seen, Outlook::SlowNodes::Keep}; }
  [[nodiscard]] double finish_s(int nodes) const { return outlook().finish_at(nodes).count(); }

  Expectation expectation{.workload = test::chain({std::vector<float>(400, 10)})};
  RunSpec spec{.deadline = Seconds{600}, .max_nodes = 20, .slots_per_node = 4, .join = Seconds{10}};
  Trace trace;
  Observation seen{.trace = &trace};
};

TEST_F(SharedOutlook, CountsOnlyNodesWithRoom) {
  seen.nodes[3].has_room = true;
  EXPECT_NEAR(finish_s(10), 1000, 50);
  EXPECT_NEAR(finish_s(14), 200, 30);
}

TEST_F(SharedOutlook, HasAnEndWhenNoNodeHasRoom) { EXPECT_NEAR(finish_s(10), 4000, 100); }

TEST_F(SharedOutlook, FirstLetsGoARentedNodeThatOthersFill) {
  seen.nodes.push_back({.id = "full", .state = NodeState::Working, .has_room = false});
  seen.nodes.push_back({.id = "useful", .state = NodeState::Working});
  EXPECT_THAT(outlook().let_go(11), testing::ElementsAre("full"));
}

}  // namespace
}  // namespace pacer
