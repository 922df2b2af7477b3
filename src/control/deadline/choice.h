#pragma once

#include <functional>
#include <map>
#include <optional>

#include "control/deadline/risk.h"
#include "control/deadline/schedules.h"

namespace pacer {

/// One schedule, with what it would risk.
struct Option {
  Schedule schedule;
  double miss = 0;  ///< The chance of ending after the deadline.
  /// What the search makes least: the cost, plus that of rescues, plus the price of a miss and of lateness.
  double regret = 0;
};

/// Chooses a schedule by its cost plus its priced risk. A higher confidence raises the price of a miss.
class Choice {
 public:
  using Replay = std::function<Course(int nodes)>;

  /// Costs are measured against the cheapest single size. The timetable has no courses yet.
  Choice(const RunSpec& spec, Timetable timetable, const Threats& threats, int present, Replay replay);

  /// A coarse look at the sizes, then a closer one around the best. The first is at least `least`.
  [[nodiscard]] Option search(int least);

  /// The best that begins with that size, which must have been looked at.
  [[nodiscard]] const Option& beginning_with(int nodes) const { return best_by_first_.at(nodes); }

  /// The same schedule, but with the present size for as long as it keeps its first.
  [[nodiscard]] Option without_first_step(const Schedule& schedule) const;

  [[nodiscard]] const Threats& threats() const { return threats_; }
  [[nodiscard]] double reference_cost() const { return reference_cost_; }

  /// No schedule that was looked at has a real chance.
  [[nodiscard]] bool seems_lost() const { return least_miss_ > ForecastTuning::lost_above; }

  /// With its forecast, and no reason yet.
  [[nodiscard]] Decision decision(const Option& option) const;

 private:
  bool look_at(int nodes);
  void weigh_all();
  void weigh(const Sizes& sizes);
  void weigh_splices(const Sizes& sizes);
  [[nodiscard]] Option option_of(Schedule schedule) const;
  [[nodiscard]] const Option& best(int least) const;
  [[nodiscard]] Option least_late(int least) const;

  const RunSpec& spec_;
  Timetable timetable_;
  Threats threats_;
  int present_;
  Replay replay_;
  double reference_cost_ = 0;
  std::map<Sizes, Schedule> weighed_;
  std::map<int, Option> best_by_first_;
  double least_miss_ = 1;
};

}  // namespace pacer
