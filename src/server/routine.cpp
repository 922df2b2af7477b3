#include "server/routine.h"

#include <condition_variable>

#include "core/abandon.h"

namespace pacer {
namespace {

void repeat_until_stopped(const std::stop_token& stop, Seconds pause, const std::function<void()>& round) {
  const std::function<bool()> goes_on = [&] { return !stop.stop_requested(); };
  const WantedWhile wanted{goes_on};
  std::mutex idle;
  std::unique_lock lock{idle};
  std::condition_variable_any never_signalled;
  do {
    try {
      round();
    } catch (const Abandoned&) {
      return;
    } catch (const std::exception&) {
      // What must be told of it, the round has told.
    }
  } while (!never_signalled.wait_for(lock, stop, pause, std::not_fn(goes_on)));
}

}  // namespace

Routine::Routine(Seconds pause, std::function<void()> round) {
  std::packaged_task task{repeat_until_stopped};
  end_ = task.get_future();
  thread_ = std::jthread{std::move(task), pause, std::move(round)};
}

bool Routine::stops_within(Seconds patience) {
  thread_.request_stop();
  return !end_.valid() || end_.wait_for(patience) == std::future_status::ready;
}

}  // namespace pacer
