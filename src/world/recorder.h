#pragma once

#include <vector>

#include "sim/simulator.h"

namespace pacer {

/// Writes a simulation down as an engine's log would show it. The simulator's nodes are its executors.
class Recorder : public SimulationListener {
 public:
  explicit Recorder(const Workload& workload)
      : workload_(workload), positions_(workload.stages.size(), -1), places_(workload.stages.size()) {}

  [[nodiscard]] Trace& trace() { return trace_; }

  /// Adds it to both.
  int add_node(Simulator& simulator, const Node& node);
  void remove_node(int node, double at_s, bool lost);

  /// The trace's stage for one of the workload's; null if it has not been declared.
  [[nodiscard]] Stage* stage(int index) {
    return positions_[index] < 0 ? nullptr : &trace_.stages[positions_[index]];
  }

  void stage_started(int stage, double at_s) override;
  void stage_ended(int stage, double at_s) override;
  void task_started(int stage, int task, int node, double at_s) override;
  void task_ended(int stage, int task, int node, double at_s) override;

 private:
  void declare(int stage);
  RunningTask take_off(int stage, int task);
  [[nodiscard]] bool is_in_a_declared_job(int stage) const;

  const Workload& workload_;
  std::vector<int> positions_;
  std::vector<std::vector<int>> places_;  ///< By stage and task: where it is among the running, or -1.
  Trace trace_;
};

/// The trace that the workload leaves on a fixed cluster.
[[nodiscard]] Trace record(const Workload& workload, Capacity capacity);

}  // namespace pacer
