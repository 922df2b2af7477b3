#include "plan/pipeline/bounds.h"

#include <array>
#include <boost/math/distributions/normal.hpp>
#include <numbers>

#include "core/statistics.h"
#include "plan/pipeline/schedule.h"

namespace pacer::pipeline {
namespace {

/// One night's jobs meet the same cloud and the same data, so this much of a step's variance is common to
/// all.
constexpr double common_variance = 0.25;
/// Further steps' errors count as unshared where paths meet, which only widens the bound.
constexpr int errors_traced = 32;

/// A normal moment, as a sum of errors that other moments may share. The first is the common one.
struct Moment {
  double mean = 0;
  std::array<double, errors_traced> errors{};
  double other_variance = 0;

  [[nodiscard]] double shared_with(const Moment& other) const {
    return std::inner_product(errors.begin(), errors.end(), other.errors.begin(), 0.0);
  }
  [[nodiscard]] double variance() const { return shared_with(*this) + other_variance; }
};

/// Clark's normal approximation.
Moment later_of(const Moment& one, const Moment& other) {
  const double apart =
      std::sqrt(std::max(0.0, one.variance() + other.variance() - 2 * one.shared_with(other)));
  if (apart <= 1e-9) return one.mean > other.mean ? one : other;
  const double lead = (one.mean - other.mean) / apart;
  const double chance = upper_tail(-lead);
  const double density = std::exp(-squared(lead) / 2) / std::sqrt(2 * std::numbers::pi);
  const double gain = apart * (lead * chance + density);
  const double variance = chance * (one.variance() + squared(lead * apart)) +
                          (1 - chance) * other.variance() + lead * squared(apart) * density - squared(gain);
  Moment later{other.mean + gain};
  for (int error = 0; error < errors_traced; ++error)
    later.errors.at(error) = chance * one.errors.at(error) + (1 - chance) * other.errors.at(error);
  later.other_variance = std::max(0.0, variance - later.variance());
  return later;
}

}  // namespace

void add_bounds(const Workflow& workflow, Schedule& schedule) {
  const double z = boost::math::quantile(boost::math::normal{}, workflow.confidence);
  std::vector<Moment> ends(schedule.steps.size());
  const auto last_of = [&](const std::vector<int>& steps) {
    Moment last = steps.empty() ? Moment{} : ends[steps.front()];
    for (size_t index = 1; index < steps.size(); ++index) last = later_of(last, ends[steps[index]]);
    return last;
  };
  const auto bound_of = [&](const Moment& moment) { return moment.mean + z * std::sqrt(moment.variance()); };
  const auto note_deadline = [&](double upper_s, double deadline_s) {
    schedule.excess = std::max(schedule.excess, upper_s / std::max(1e-3, deadline_s));
  };

  int next_error = 1;
  std::vector<int> last_steps;
  for (const int index : schedule.order) {
    const Step& step = workflow.steps[index];
    Placed& placed = schedule.steps[index];
    const Choice& choice = step.choices[placed.choice];
    const double deviation = z > 0 ? (choice.upper_s - choice.time_s) / z : 0;
    const double own = std::sqrt(1 - common_variance) * deviation;
    Moment& end = ends[index] = last_of(awaited_by(index, workflow.graph, schedule));
    end.mean += placed.end_s - placed.start_s;
    end.errors.front() +=
        std::hypot(std::sqrt(common_variance) * deviation, step.input_spread * choice.time_s);
    if (own > 0 && next_error < errors_traced)
      end.errors.at(next_error++) = own;
    else
      end.other_variance += squared(own);
    placed.upper_s = bound_of(end);
    if (step.deadline_s) note_deadline(placed.upper_s, *step.deadline_s);
    if (workflow.graph.followers(index).empty()) last_steps.push_back(index);
  }
  schedule.upper_s = bound_of(last_of(last_steps));
  note_deadline(schedule.upper_s, workflow.deadline_s);
}

}  // namespace pacer::pipeline
