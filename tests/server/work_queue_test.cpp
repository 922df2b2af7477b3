#include "server/work_queue.h"

#include <gtest/gtest.h>
#include <tbb/parallel_for.h>

#include <atomic>
#include <thread>

#include "core/abandon.h"
#include "server/rate_limiter.h"

namespace pacer {
namespace {

TEST(WorkQueue, IsBoundedForEachCallerAndStopsAllThreadsOfWorkThatNobodyWaitsFor) {
  WorkQueue queue;
  std::atomic<bool> have_gone = false;
  std::atomic<int> begun = 0;
  std::atomic<size_t> abandoned = 0;
  const auto endless = [&] {
    ++begun;
    tbb::parallel_for(0, 8, [](int /*index*/) {
      for (;; std::this_thread::sleep_for(std::chrono::milliseconds{1})) stop_if_abandoned();
    });
  };
  const auto ask = [&](const std::string& caller) {
    try {
      queue.run(
          caller, [&] { return have_gone.load(); }, endless);
    } catch (const Abandoned&) {
      ++abandoned;
    }
  };
  std::vector<std::jthread> clients;
  const auto add_client = [&](const std::string& caller) {
    clients.emplace_back(ask, caller);
    while (queue.size() < clients.size()) std::this_thread::yield();
  };
  while (clients.size() < WorkQueue::at_once + WorkQueue::most_of_a_caller) add_client("greedy");
  EXPECT_THROW(ask("greedy"), Overloaded);
  add_client("modest");

  const size_t asked = clients.size();
  have_gone = true;
  clients.clear();
  EXPECT_EQ(abandoned, asked);
  EXPECT_LE(begun, WorkQueue::at_once);
  EXPECT_EQ(queue.size(), 0U);
}

TEST(RateLimiter, AllowsABurstAndThenTheRateToEachCaller) {
  RateLimiter limiter{2};
  const auto admitted = [&](const std::string& caller, UnixTime now) {
    int count = 0;
    while (limiter.admits(caller, now)) ++count;
    return count;
  };
  EXPECT_EQ(admitted("a", 100), 20);
  EXPECT_EQ(admitted("a", 103), 6);
  EXPECT_EQ(admitted("b", 103), 20);
}

}  // namespace
}  // namespace pacer
