#pragma once

#include <algorithm>
#include <string>
#include <variant>
#include <vector>

#include "core/provider.h"
#include "core/sample.h"
#include "core/saved_state.h"
#include "core/units.h"

namespace pacer {

/// What a warning is about. It only keeps one from being said twice; nothing is decided by it.
enum class Topic {
  Passing,  ///< What can happen more than once in a run.
  Provider,
  Renewal,
  Refusal,
  Shortage,
  Trouble,
  NoRoom,
  Joins,
  LostWorker,
  NoLog,
  AtRisk,
  Budget,
  Late,
  StuckDrain,
};

namespace event {

// Of every kind of cluster.

struct Decided {
  int nodes = 0;
  std::string reason;
};

/// The policy's state changed.
struct Remembered {
  SavedState state;
};

/// The application started.
struct Began {};

struct Warned {
  Topic topic = Topic::Passing;
  std::string about;  ///< Tells the warnings of one topic apart: a machine, a type or a time.
  std::string text;
};

/// For the user, and no cause for worry.
struct Noted {
  std::string text;
};

/// The job has been at most that many times slower than its history, and its input is at most that many times
/// what was expected. It is recorded when first known, and anew when either has grown.
struct Compared {
  double slowdown = 1;
  double input = 1;

  [[nodiscard]] Compared or_worse(const Compared& other) const {
    return {std::max(slowdown, other.slowdown), std::max(input, other.input)};
  }
};

// Of rented machines.

/// About to launch machines. It holds all of the order, so that a repeat after a crash is identical.
struct Ordered {
  std::string token;
  Role role = Role::Worker;
  int count = 0;
  std::string type;
  bool spot = false;
  int shortages = 0;
  int held = 0;
};

/// A machine came of an order.
struct Granted {
  std::string machine;
  std::string token;
  Role role = Role::Worker;
};

/// An order is closed, with this many machines.
struct Answered {
  std::string token;
  int count = 0;
};

/// The engine answers on the master.
struct MasterUp {};

/// A worker can run tasks.
struct Joined {
  std::string machine;
};

/// About to drain a worker.
struct Draining {
  std::string machine;
  std::string reason;
};

/// About to release a machine.
struct Releasing {
  std::string machine;
  std::string reason;
};

/// The provider has taken a machine back.
struct Released {
  std::string machine;
};

/// New workers come from another type or market.
struct Switched {
  std::string type;
  bool spot = false;
  std::string reason;
};

// Of a system of which only the size can be set.

/// It has taken this size.
struct Resized {
  int nodes = 0;
};

// Of a driver's executors. One that is to be decommissioned is Draining, as a machine is.

/// An executor that pacer asked for has registered.
struct Arrived {
  std::string executor;
  Seconds waited{};
};

/// One that was let go has ended, this long after its last task.
struct Left {
  std::string executor;
  Seconds lingered{};
};

}  // namespace event

using Event = std::variant<event::Decided, event::Remembered, event::Began, event::Warned, event::Ordered,
                           event::Granted, event::Answered, event::Joined, event::Draining, event::Releasing,
                           event::Released, event::Switched, event::Resized, event::Noted, event::Arrived,
                           event::Compared, event::Left, event::MasterUp>;

struct Entry {
  Seconds at{};
  Event event;
};

/// One run's record. An intent is durable when `append` returns, before anything acts on it.
class Journal {
 public:
  virtual ~Journal() = default;

  virtual void append(const Entry& entry) = 0;
  [[nodiscard]] virtual std::vector<Entry> entries() const = 0;
};

}  // namespace pacer
