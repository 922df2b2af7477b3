#pragma once

#include <functional>
#include <future>
#include <thread>

#include "core/units.h"

namespace pacer {

/// Does something at once and then again and again, with a pause between, on a thread of its own. A round
/// that throws is over, and the next one tries again. When it is stopped, the round under way is abandoned.
class Routine {
 public:
  Routine() = default;
  Routine(Seconds pause, std::function<void()> round);

  [[nodiscard]] bool stops_within(Seconds patience);

 private:
  std::future<void> end_;
  std::jthread thread_;
};

}  // namespace pacer
