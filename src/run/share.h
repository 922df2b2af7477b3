#pragma once

#include <functional>

#include "runtime/loop.h"

namespace pacer {

/// What ties a run to the pipeline of which it is a step. Any thread may call.
struct Share {
  std::function<UnixTime()> due;  ///< What to steer to. It may move.
  /// Told of each step of the loop of a run that counts its time from `origin`.
  std::function<void(const Snapshot& snapshot, UnixTime origin)> follow;
  double confidence = 0.95;
  int nodes_handed_on = 0;

  /// `make` gives the policy for a run that starts at `origin`.
  [[nodiscard]] std::unique_ptr<Policy> policy(
      PolicyInputs inputs, UnixTime origin,
      std::function<std::unique_ptr<Policy>(const PolicyInputs&)> make) const;
};

}  // namespace pacer
