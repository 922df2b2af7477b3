#include "server/work_queue.h"

#include <tbb/task_arena.h>
#include <tbb/task_scheduler_observer.h>

#include <algorithm>
#include <optional>

#include "core/abandon.h"

namespace pacer {
namespace {

constexpr std::chrono::milliseconds hangup_poll{100};

/// TBB's threads may stay at a bench, and ask, after the request that they came for.
class ClientWatch {
 public:
  void watch(std::function<bool()> has_gone) {
    const std::scoped_lock lock{mutex_};
    has_gone_ = std::move(has_gone);
  }

  [[nodiscard]] bool is_waiting() {
    const std::scoped_lock lock{mutex_};
    return !has_gone_ || !has_gone_();
  }

 private:
  std::mutex mutex_;
  std::function<bool()> has_gone_;
};

struct WorkersWish {
  std::function<bool()> is_wanted;
  WantedWhile wanted{is_wanted};
};

thread_local std::unique_ptr<WorkersWish> wish_of_this_worker;

}  // namespace

/// One request's threads: its own, and those of TBB that help it.
class WorkQueue::Bench : private tbb::task_arena, private tbb::task_scheduler_observer {
 public:
  Bench() : tbb::task_scheduler_observer(static_cast<tbb::task_arena&>(*this)) { observe(true); }
  ~Bench() override { observe(false); }

  void run(const std::function<bool()>& has_gone, const std::function<void()>& work) {
    client_->watch(has_gone);
    const std::function<bool()> is_wanted = std::not_fn(has_gone);
    const WantedWhile wanted{is_wanted};
    execute(work);
  }

  void clear() { client_->watch({}); }

 private:
  void on_scheduler_entry(bool is_worker) override {
    if (!is_worker) return;
    wish_of_this_worker.reset();
    wish_of_this_worker = std::make_unique<WorkersWish>([client = client_] { return client->is_waiting(); });
  }

  void on_scheduler_exit(bool is_worker) override {
    if (is_worker) wish_of_this_worker.reset();
  }

  std::shared_ptr<ClientWatch> client_ = std::make_shared<ClientWatch>();
};

WorkQueue::WorkQueue() {
  for (int bench = 0; bench < at_once; ++bench) free_.push_back(std::make_unique<Bench>());
}

WorkQueue::~WorkQueue() = default;

size_t WorkQueue::size() const {
  const std::scoped_lock lock{mutex_};
  return waiting_.size() + at_once - free_.size();
}

std::unique_ptr<WorkQueue::Bench> WorkQueue::await_a_bench(const std::string& caller,
                                                           const std::function<bool()>& has_gone) {
  std::unique_lock lock{mutex_};
  if (waiting_.size() >= most_waiting ||
      static_cast<size_t>(std::ranges::count(waiting_, caller)) >= most_of_a_caller)
    throw Overloaded(
        {.cause = "too many plans and backtests are waiting", .remedy = "try again in a few seconds"});
  const auto place = waiting_.insert(waiting_.end(), caller);
  bool is_given_up = has_gone();
  while (!is_given_up && (free_.empty() || place != waiting_.begin())) {
    changed_.wait_for(lock, hangup_poll);
    is_given_up = has_gone();
  }
  waiting_.erase(place);
  changed_.notify_all();
  if (is_given_up) throw Abandoned{};
  std::unique_ptr<Bench> bench = std::move(free_.back());
  free_.pop_back();
  return bench;
}

void WorkQueue::run(const std::string& caller, const std::function<bool()>& has_gone,
                    const std::function<void()>& work) {
  const auto give_back = [this](Bench* bench) {
    bench->clear();
    const std::scoped_lock lock{mutex_};
    free_.emplace_back(bench);
    changed_.notify_all();
  };
  const std::unique_ptr<Bench, decltype(give_back)> bench{await_a_bench(caller, has_gone).release(),
                                                          give_back};
  bench->run(has_gone, work);
}

}  // namespace pacer
