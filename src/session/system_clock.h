#pragma once

#include "core/clock.h"
#include "session/operator.h"
#include "session/run_lease.h"

namespace pacer {

/// Real time. It is interrupted by the user, or through the run's lease.
class SystemClock : public Clock {
 public:
  SystemClock(UnixTime origin, Interruption& interruption, RunLease& lease);

  [[nodiscard]] UnixTime origin() const override { return origin_; }
  [[nodiscard]] Seconds now() const override;
  void sleep(Seconds time) override;
  [[nodiscard]] bool interrupted() const override;

  /// So that pacer can wind down after an interruption, and be interrupted again.
  void forget_interruption();

 private:
  UnixTime origin_;
  Interruption& interruption_;
  RunLease& lease_;
};

}  // namespace pacer
