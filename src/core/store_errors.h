#pragma once

#include "core/errors.h"

namespace pacer {

/// A shared store cannot be reached just now.
class StoreAway : public TransientError {
 public:
  explicit StoreAway(Problem problem) : TransientError(std::move(problem)) {}
};

/// Another pacer has taken the run. This one must leave its job and its machines alone.
class LeaseLost : public ServiceError {
 public:
  explicit LeaseLost(const std::string& run)
      : ServiceError({"run " + run, "another pacer took it over while this one was out of touch",
                      "'pacer runs' shows how it goes on"}) {}
};

}  // namespace pacer
