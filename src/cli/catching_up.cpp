#include "cli/catching_up.h"

#include <thread>

#include "cli/process.h"
#include "core/clock.h"

namespace pacer {
namespace {

constexpr Seconds longest_catching_up{600};
constexpr Seconds longest_catching_up_of_a_server{3};
constexpr Seconds catching_up_poll{0.1};

}  // namespace

CatchingUp::~CatchingUp() {
  if (place_.writes_waiting() == 0) return;
  const Seconds patience = is_server_ ? longest_catching_up_of_a_server : longest_catching_up;
  reporter_.note("waiting up to " + format_duration(patience) + " for the database to take the last records");
  Signals signals;
  signals.forget();
  const UnixTime limit = unix_now() + patience.count();
  while (place_.writes_waiting() > 0 && unix_now() < limit && !signals.has_come())
    std::this_thread::sleep_for(catching_up_poll);
  if (place_.writes_waiting() > 0)
    reporter_.warn("the database did not get the last records, so a run that has ended may show as crashed");
}

}  // namespace pacer
