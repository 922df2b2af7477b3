#pragma once

#include <optional>
#include <vector>

#include "control/deadline/hazards.h"
#include "control/deadline/timetable.h"

namespace pacer {

/// The first stage that will tell the input's size.
struct InputShow {
  double at_s = 0;  ///< From now.
  int stage = 0;    ///< Of the remainder.
  int tasks = 0;    ///< Zero unless more input makes more of them.
};

/// What a run faces from now on, on any schedule.
struct Threats {
  Hazards hazards;
  double pace_doubt = 0;                ///< The standard deviation of the log of all that is left.
  double lasting_doubt = 0;             ///< The part of it that later measurements do not remove.
  std::optional<InputShow> input_show;  ///< Nothing once it has shown.
};

/// What can still go wrong on one schedule. pacer answers a surprise with more nodes, so it causes a miss
/// only as far as those could no longer make up for it, and otherwise costs their boots.
class Risk {
 public:
  /// The arguments must outlive it.
  Risk(const Schedule& schedule, const Timetable& timetable, const Threats& threats, const RunSpec& spec);

  [[nodiscard]] double chance_of_missing(Seconds deadline) const;

  /// The mean cost of the nodes that surprises would call for.
  [[nodiscard]] double cost_of_rescues() const;

  /// The time by which the run ends with the spec's confidence.
  [[nodiscard]] Seconds bound() const;

  /// The same if no surprise is answered.
  [[nodiscard]] Seconds unanswered_bound() const { return bound_with(Answer::None); }

 private:
  /// A moment of the schedule, which stands for the stretch around it.
  struct Moment {
    double span_s = 0;
    double left_s = 0;
    double rescued_s = 0;     ///< What is left if the most nodes are ordered as soon as a surprise shows.
    double delay_s = 0;       ///< Until those work.
    double task_share = 1;    ///< Of what is left; the rest is the driver's own time.
    double own_variance = 0;  ///< Of what is left, from its phases' own doubts.
    double tail_variance = 0;
    double redone_s = 0;   ///< The mean delay from a lost node's output and its absence.
    double restart_s = 0;  ///< And from its tasks, which start again.
    int nodes = 0;
    int busy_nodes = 0;  ///< The loss of another does no harm.
  };

  enum class Answer { None, Rescue };

  [[nodiscard]] Seconds bound_with(Answer answer) const;

  /// Of running more than `slack_s` late.
  [[nodiscard]] double chance_of_delay(double slack_s, Answer answer) const;

  /// That a larger input brings more tasks than fit in the one wave that was planned, at the cost of more
  /// than `slack_s`.
  [[nodiscard]] double chance_of_another_wave(double slack_s) const;

  /// The standard deviation of the delay from nodes that are yet to come.
  [[nodiscard]] double boot_doubt_s() const;

  [[nodiscard]] Moment moment_at(double left_s, double span_s) const;
  [[nodiscard]] double quickest_rest_s(double left_s) const;
  [[nodiscard]] double rescue_cost(const Moment& moment, double chance, double excess_s) const;

  const Schedule& schedule_;
  const Timetable& timetable_;
  const Threats& threats_;
  const RunSpec& spec_;

  /// Sums over the phases after each.
  struct Later {
    double time_s = 0;
    double quickest_s = 0;
    double driver_s = 0;
    double own_variance = 0;
    double tail_variance = 0;
  };
  std::vector<Later> later_;
  std::vector<Moment> moments_;
  Moment start_;
  std::optional<Moment> input_shows_;
};

}  // namespace pacer
