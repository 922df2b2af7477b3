#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

namespace pacer {

template <class Range>
[[nodiscard]] double sum(const Range& values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

/// Zero for no values, as are the other summaries here.
template <class Range>
[[nodiscard]] double mean(const Range& values) {
  return values.empty() ? 0 : sum(values) / static_cast<double>(values.size());
}

/// Interpolates between order statistics; linear time.
template <class Number>
[[nodiscard]] double quantile(std::vector<Number> values, double share) {
  if (values.empty()) return 0;
  const double position = share * static_cast<double>(values.size() - 1);
  const auto below = values.begin() + static_cast<long>(position);
  std::nth_element(values.begin(), below, values.end());
  if (below + 1 == values.end()) return *below;
  return *below + (position - std::floor(position)) * (*std::min_element(below + 1, values.end()) - *below);
}

template <class Number>
[[nodiscard]] double median(std::vector<Number> values) {
  return quantile(std::move(values), 0.5);
}

/// The standard deviation that normal data with this median absolute deviation would have.
[[nodiscard]] inline double robust_deviation(std::vector<double> values) {
  const double centre = median(values);
  for (double& value : values) value = std::abs(value - centre);
  return 1.4826 * median(std::move(values));
}

/// The chance that a standard normal value is above `z`.
[[nodiscard]] inline double upper_tail(double z) { return std::erfc(z / std::sqrt(2)) / 2; }

[[nodiscard]] constexpr double squared(double value) { return value * value; }

/// A container's size as the signed type that counts and indexes use here.
template <class Range>
[[nodiscard]] int count_of(const Range& values) {
  return static_cast<int>(values.size());
}

}  // namespace pacer
