#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "control/run_spec.h"
#include "core/engine.h"
#include "core/journal.h"
#include "core/sample.h"
#include "core/saved_state.h"
#include "predict/predictor.h"

namespace pacer {

enum class NodeState { Booting, Working, Draining };

struct NodeView {
  std::string id;  ///< Empty while the provider has not answered, and for a node that is not pacer's.
  NodeState state = NodeState::Booting;
  Seconds ordered_at{};
  int executor = -1;     ///< An index into the trace's executors.
  int slots = 0;         ///< Zero for as many as the spec says.
  bool pinned = false;   ///< It cannot be let go.
  bool has_room = true;  ///< False for an existing cluster's node on which the job can get no slot.
};

/// Only what a real engine and provider would show.
struct Observation {
  Seconds now{};
  int wanted = 0;  ///< Zero before the first decision.
  Seconds last_change{};
  Seconds last_growth{};
  std::vector<NodeView> nodes;   ///< Oldest first.
  const Trace* trace = nullptr;  ///< Null until the application starts.
  Seconds began{};               ///< The trace's time zero.
  double spent = 0;
  bool can_drain = true;
  SavedState state;
  std::optional<Service> service;                ///< Of a shared cluster.
  const std::vector<Sample>* samples = nullptr;  ///< What the run's monitor has recorded, if it has one.
};

/// From `at` on, that many nodes are wanted.
struct PlannedSize {
  Seconds at{};
  int nodes = 0;
};

/// What a policy means to do if nothing surprises it.
struct Intent {
  std::vector<PlannedSize> sizes;  ///< The first is of now.
  double cost = 0;                 ///< Of the whole run.

  [[nodiscard]] int peak() const { return std::ranges::max(sizes, {}, &PlannedSize::nodes).nodes; }
};

struct Decision {
  int nodes = 0;
  std::string reason;
  SavedState state;
  std::vector<std::string> retire;  ///< Nodes to drain. If that leaves too few, new ones are ordered.
  std::optional<Forecast> finish;   ///< Since the start of the run.
  double progress = 0;
  bool at_risk = false;
  std::map<std::string, double> cores;  ///< CPU caps, by node.
  std::string warning;                  ///< For the user; said again only after a time without it.
  std::optional<Intent> intent;         ///< What `finish` rests on, unless that is the size decided, held.
  bool is_guess = false;  ///< Nothing tells how much work is still to come, so `finish` has no true bound.
  std::optional<event::Compared> findings;  ///< As far as they are beyond doubt.
};

/// No clock and no I/O: the same observation gives the same decision, live and in a backtest.
class Policy {
 public:
  virtual ~Policy() = default;
  [[nodiscard]] virtual Decision decide(const Observation& seen) const = 0;
};

struct Network;

/// What a policy knows before the run.
struct PolicyInputs {
  RunSpec spec;
  const Predictor* predictor = nullptr;    ///< Null for a job with no history. Must outlive the policy.
  Question question;                       ///< Tonight's input and parameters.
  std::optional<int> start_nodes;          ///< The user's own choice.
  std::shared_ptr<const Network> network;  ///< The job's multi-view network, if one was trained.

  /// Requires a predictor.
  [[nodiscard]] Setup setup_at(int nodes) const;

  /// The fewest nodes on which the median forecast is on time, else the fastest.
  [[nodiscard]] int median_size() const;
};

using MakePolicy = std::unique_ptr<Policy>(const PolicyInputs&);
MakePolicy make_forecast, make_fixed, make_headroom_10, make_headroom_30, make_backlog, make_threshold,
    make_multiview, make_cores;

}  // namespace pacer
