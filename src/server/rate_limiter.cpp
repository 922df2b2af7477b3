#include "server/rate_limiter.h"

#include <algorithm>

namespace pacer {
namespace {

constexpr double longest_burst_s = 10;
constexpr size_t callers_remembered = 10'000;

}  // namespace

bool RateLimiter::admits(const std::string& caller, UnixTime now) {
  if (paid_until_.size() > callers_remembered)
    std::erase_if(paid_until_, [&](const auto& entry) { return entry.second < now; });
  UnixTime& paid_until = paid_until_[caller];
  // The clock may have been set back.
  paid_until = std::clamp(paid_until, now, now + longest_burst_s);
  if (paid_until + 1 / rate_ > now + longest_burst_s) return false;
  paid_until += 1 / rate_;
  return true;
}

}  // namespace pacer
