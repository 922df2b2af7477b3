#include "session/system_clock.h"

#include <poll.h>

#include <algorithm>
#include <cmath>

namespace pacer {

SystemClock::SystemClock(UnixTime origin, Interruption& interruption, RunLease& lease)
    : origin_(origin), interruption_(interruption), lease_(lease) {
  interruption_.expect();
}

Seconds SystemClock::now() const { return Seconds{unix_now() - origin_}; }

/// Unlike `sleep_for`, it ends early at an interruption.
void SystemClock::sleep(Seconds time) {
  poll(nullptr, 0, static_cast<int>(std::lround(1000 * std::max(0.0, time.count()))));
}

void SystemClock::forget_interruption() {
  interruption_.forget();
  lease_.forget_the_asking();
}

bool SystemClock::interrupted() const { return interruption_.has_come() || lease_.is_asked_to_stop(); }

}  // namespace pacer
