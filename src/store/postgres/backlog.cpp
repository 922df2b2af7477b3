#include "store/postgres/backlog.h"

#include "core/store_errors.h"

namespace pacer {
namespace {

/// Some hours of 200 jobs.
constexpr size_t most_writes_waiting = 500'000;
constexpr std::chrono::milliseconds backlog_pause{200};
/// A full disk or a failover passes, but a write that can never be made must not hold up the rest for ever.
constexpr int most_refusals_of_a_write = 1500;

}  // namespace

Backlog::Backlog() : thread_([this](const std::stop_token& stop) { work(stop); }) {}

bool Backlog::add(const std::string& run, Write write) {
  const std::scoped_lock lock{mutex_};
  if (writes_.size() >= most_writes_waiting) return false;
  writes_.emplace_back(run, std::move(write));
  ++counts_[run];
  added_.notify_one();
  return true;
}

bool Backlog::has_any_of(const std::string& run) const {
  const std::scoped_lock lock{mutex_};
  return counts_.contains(run);
}

size_t Backlog::size() const {
  const std::scoped_lock lock{mutex_};
  return writes_.size();
}

void Backlog::work(const std::stop_token& stop) {
  std::unique_lock lock{mutex_};
  int refusals = 0;
  while (added_.wait(lock, stop, [&] { return !writes_.empty(); }) && !stop.stop_requested()) {
    const auto [run, write] = writes_.front();
    lock.unlock();
    bool is_done = true;
    try {
      write();
    } catch (const StoreAway&) {
      is_done = false;
    } catch (const LeaseLost&) {
      is_done = true;
    } catch (const std::exception&) {
      is_done = ++refusals == most_refusals_of_a_write;
    }
    lock.lock();
    if (!is_done) {
      added_.wait_for(lock, stop, backlog_pause, [] { return false; });
      continue;
    }
    refusals = 0;
    writes_.pop_front();
    if (--counts_[run] == 0) counts_.erase(run);
  }
}

}  // namespace pacer
