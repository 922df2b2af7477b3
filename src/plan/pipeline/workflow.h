#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/bill.h"
#include "plan/pipeline/graph.h"

namespace pacer::pipeline {

/// One way to run a step. Its times are without the boot.
struct Choice {
  int type = 0;   ///< An index into its step's types.
  int nodes = 0;  ///< None for a plain command.
  double time_s = 0;
  double upper_s = 0;
};

struct Step {
  std::vector<InstanceType> types = {{}};
  std::vector<Choice> choices = {{}};
  Bill bill;
  double boot_s = 0;
  /// Steps with the same one, and the same type, can run on one cluster in turn. Empty if it rents none.
  std::string engine;
  double input_spread = 0;  ///< Of its time from night to night, by an input that nobody tells.
  std::optional<double> deadline_s;
  bool is_guess = false;  ///< It has no history, so its choices have no time.
  bool is_running = false;

  [[nodiscard]] const InstanceType& type_of(const Choice& choice) const { return types[choice.type]; }
  [[nodiscard]] double cost_of(const Choice& choice, double held_s) const {
    return choice.nodes == 0 ? 0 : bill.cost(type_of(choice), choice.nodes, Seconds{held_s});
  }
};

inline constexpr int unlimited_nodes = 1'000'000'000;

/// Times count from now.
struct Workflow {
  Graph graph;
  std::vector<Step> steps;
  double deadline_s = 0;
  double confidence = 0.95;
  int max_nodes = unlimited_nodes;  ///< Of all steps that run at once.
};

/// A step's place in a schedule. Its start and end are medians.
struct Placed {
  int choice = 0;
  int kept_from = -1;  ///< The step whose cluster it takes over.
  int waits_for = -1;  ///< One whose nodes it needs, although it does not come after it.
  double boot_s = 0;
  double start_s = 0;
  double end_s = 0;
  double upper_s = 0;
  double cost = 0;
  double share_s = 0;   ///< What it is steered to end by.
  double latest_s = 0;  ///< Past this, the rest cannot make up for it.
};

struct Schedule {
  std::vector<Placed> steps;
  std::vector<int> order;  ///< Of their starts.
  double time_s = 0;
  double upper_s = 0;
  double cost = 0;
  double excess = 0;  ///< The largest bound over its deadline. At most 1 if all are met.

  [[nodiscard]] bool is_feasible() const { return excess <= 1; }
};

}  // namespace pacer::pipeline
