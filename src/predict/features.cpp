#include "predict/features.h"

#include <map>

#include "core/statistics.h"

namespace pacer {

Features::Features(const Experience& experience) {
  std::map<std::string, std::pair<double, double>> ranges;
  for (const Configuration& configuration : experience.configurations()) {
    types_.insert(configuration.setup.type.name);
    for (const auto& [name, value] : configuration.setup.parameters) {
      auto& [least, most] = ranges.try_emplace(name, value, value).first->second;
      least = std::min(least, value);
      most = std::max(most, value);
    }
  }
  for (const auto& [name, range] : ranges) {
    // Values that reach zero or span many decades, such as a share, act by their size and not their order.
    const auto [least, most] = range;
    const bool by_size = least <= most / 100 || least <= 0;
    const double offset = by_size ? std::max(most - least, 1e-9) / 4 - least : 0;
    parameters_.push_back({name, offset});
  }
  std::vector<std::vector<double>> known(FirstParameter + parameters_.size());
  for (const Configuration& configuration : experience.configurations()) {
    const Point point = uncentred(configuration.setup);
    for (size_t axis = 0; axis < point.size(); ++axis) {
      if (!std::isnan(point[axis])) known[axis].push_back(point[axis]);
    }
  }
  for (const std::vector<double>& values : known) {
    centre_.push_back(values.empty() ? NAN : mean(values));
    varies_.push_back(!values.empty() && std::ranges::max(values) - std::ranges::min(values) > 1e-6);
  }
  for (const Configuration& configuration : experience.configurations())
    seen_.push_back(of(configuration.setup));
}

Features::Point Features::uncentred(const Setup& setup) const {
  const InstanceType& type = setup.type;
  const auto log_of = [](double value) { return value > 0 ? std::log(value) : NAN; };
  Point point(FirstParameter + parameters_.size());
  point[Slots] = std::log(setup.slots);
  point[NodeSize] = log_of(type.vcpus);
  point[MemoryPerSlot] = log_of(type.memory_gib) - point[NodeSize];
  point[Input] = log_of(setup.input_mb.value_or(0));
  point[MemoryPerInput] = point[Slots] + point[MemoryPerSlot] - (setup.input_mb ? point[Input] : 0);
  point[LocalDisk] = type.local_disk_gb > 0 ? 1 : 0;
  point[Arm] = type.architecture == "arm64" ? 1 : 0;
  for (size_t i = 0; i < parameters_.size(); ++i) {
    const auto value = setup.parameters.find(parameters_[i].name);
    point[FirstParameter + i] = value == setup.parameters.end()
                                    ? NAN
                                    : std::log(std::max(1e-12, value->second + parameters_[i].offset));
  }
  return point;
}

Features::Point Features::of(const Setup& setup) const {
  Point point = uncentred(setup);
  for (size_t axis = 0; axis < point.size(); ++axis) {
    point[axis] -= centre_[axis];
    if (std::isnan(point[axis])) point[axis] = 0;
  }
  point[Input] += std::log(setup.input_factor);
  return point;
}

double Features::distance(const Setup& setup) const {
  const Point point = of(setup);
  double nearest = INFINITY;
  for (const Point& other : seen_) {
    double total = 0;
    for (int axis = 0; axis < axes(); ++axis)
      total += axis == MemoryPerInput ? 0 : squared(point[axis] - other[axis]);
    nearest = std::min(nearest, total);
  }
  return std::sqrt(nearest + (types_.contains(setup.type.name) ? 0 : 1));
}

double Features::default_spread(const Setup& setup) const {
  constexpr double on_a_known_setup = 0.1;
  constexpr double per_distance = 0.2;
  return std::hypot(on_a_known_setup, per_distance * distance(setup));
}

}  // namespace pacer
