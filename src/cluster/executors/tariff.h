#pragma once

#include <string>

#include "core/catalog.h"

namespace pacer {

/// What an executor or a driver reserves.
struct Reservation {
  double cores = 1;
  double memory_gib = 0;

  bool operator==(const Reservation&) const = default;
};

/// Prices for an hour. Those that stand here make cost read as core-hours.
struct Tariff {
  double core_price = 1;
  double gib_price = 0;
  std::string unit = core_hours;

  [[nodiscard]] double per_hour(const Reservation& reserved) const {
    return core_price * reserved.cores + gib_price * reserved.memory_gib;
  }
};

}  // namespace pacer
