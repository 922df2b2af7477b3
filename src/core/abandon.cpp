#include "core/abandon.h"

#include <chrono>
#include <utility>

namespace pacer {
namespace {

constexpr std::chrono::milliseconds asking_period{100};

thread_local const std::function<bool()>* is_this_thread_wanted = nullptr;
thread_local std::chrono::steady_clock::time_point next_asking;

}  // namespace

void stop_if_abandoned() {
  if (is_this_thread_wanted == nullptr) return;
  const auto now = std::chrono::steady_clock::now();
  if (now < next_asking) return;
  if (!(*is_this_thread_wanted)()) throw Abandoned{};
  next_asking = now + asking_period;
}

WantedWhile::WantedWhile(const std::function<bool()>& is_wanted)
    : outer_(std::exchange(is_this_thread_wanted, &is_wanted)) {
  next_asking = {};
}

WantedWhile::~WantedWhile() { is_this_thread_wanted = outer_; }

}  // namespace pacer
