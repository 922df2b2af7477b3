#pragma once

#include <optional>
#include <vector>

#include "plan/pipeline/shares.h"
#include "plan/pipeline/workflow.h"

namespace pacer::pipeline {

/// What a step is given as it starts.
struct Allotment {
  FixedCluster cluster;
  int most_nodes = 0;
  int nodes_handed_on = 0;
  double confidence = 0;
  double latest_s = 0;
  double cost_share = 1;  ///< Of what is still to be spent.
};

/// The time and the nodes of one run of a pipeline, as they are divided just now. It has no clock and does no
/// I/O. Times count from the run's start.
class LiveDivision {
 public:
  explicit LiveDivision(Workflow whole);

  /// For steps that have not started.
  void replace(int step, Step changed);
  void move_the_deadline(double deadline_s);

  /// Nothing while the nodes that it needs are in use, unless it `starts_anyway`.
  [[nodiscard]] std::optional<Allotment> start(int step, double now_s, bool starts_anyway);
  /// The forecast of one that runs.
  void expect(int step, double end_s, double upper_s);
  /// The step that is to take over the cluster of one that is ending on that many nodes.
  [[nodiscard]] std::optional<int> heir_of(int step, int nodes, double now_s);
  void set_done(int step) { settle(step, Standing::Phase::Done); }
  void set_waiting(int step) { settle(step, Standing::Phase::Waiting); }

  /// Divides what is left anew, if a step has ended or strayed from the plan. True if it did.
  bool review(double now_s);

  [[nodiscard]] double due_s(int step) const { return dues_s_[step]; }
  /// Of the whole, as last divided.
  [[nodiscard]] double end_s() const { return planned_at_s_ + schedule_.time_s; }
  [[nodiscard]] double upper_s() const { return planned_at_s_ + schedule_.upper_s; }
  [[nodiscard]] bool is_at_risk() const;
  [[nodiscard]] std::vector<int> critical_path() const;
  /// In which they should start.
  [[nodiscard]] const std::vector<int>& order() const { return schedule_.order; }

 private:
  void settle(int step, Standing::Phase phase);
  void divide(double now_s);
  void move_the_share_of(int step);
  [[nodiscard]] const Choice& choice_of(int step) const {
    return left_.steps[step].choices[schedule_.steps[step].choice];
  }
  [[nodiscard]] int most_nodes_for(int step, int free_nodes) const;

  Workflow whole_;
  std::vector<Standing> standings_;
  std::vector<double> dues_s_;
  std::vector<int> caps_;  ///< The nodes that each running step may grow to.
  Workflow left_;
  Schedule schedule_;
  double planned_at_s_ = 0;
  bool is_stale_ = true;
};

}  // namespace pacer::pipeline
