#pragma once

#include <map>
#include <string>

#include "core/units.h"

namespace pacer {

/// Lets each caller make `rate` requests a second, and ten seconds' worth at once.
class RateLimiter {
 public:
  explicit RateLimiter(double rate) : rate_(rate) {}

  [[nodiscard]] bool admits(const std::string& caller, UnixTime now);

 private:
  double rate_;
  std::map<std::string, UnixTime> paid_until_;
};

}  // namespace pacer
