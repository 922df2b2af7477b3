#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/clock.h"
#include "core/engine.h"
#include "core/journal.h"
#include "sim/workload.h"

namespace pacer {

/// What befalls the job. The policy is told none of it.
struct Weather {
  std::string name = "calm";
  double slowdown = 1;         ///< Of every node's tasks, from `moment` on.
  double straggler_share = 0;  ///< Of the nodes, each at a third of its speed.
  int nodes_lost = 0;          ///< At `moment`, with their shuffle data.
  Seconds moment{};
  double input = 1;  ///< Times what was announced.
  double boot = 1;   ///< Times the usual.
  std::optional<Seconds> slow_until;
};

/// What does not pass by itself.
enum class LastingFault {
  None,
  NoWorkers,    ///< From the start, no worker is granted.
  Refusal,      ///< Every worker dies, and the provider refuses all further orders.
  HungMaster,   ///< It is still listed, but answers no more.
  StuckDrains,  ///< From the start, no drain ends.
  FullDisk,     ///< Nothing more can be journaled.
};

/// The chance of each, at every call or for every machine.
struct Faults {
  double throttled = 0;            ///< The call fails, with no effect.
  double reply_lost = 0;           ///< The call fails after taking effect.
  double shortage = 0;             ///< An order is granted in part, or not at all.
  double dud = 0;                  ///< A worker never comes up.
  double blind_spell = 0;          ///< The engine cannot be polled for a while.
  double crash = 0;                ///< pacer dies before or after a call.
  Seconds list_lag{};              ///< New machines are missing from listings for up to this long.
  std::set<std::string> sold_out;  ///< Types that are never granted, as "m5.large" or "m5.large spot".
  LastingFault lasting = LastingFault::None;
  Seconds lasting_from{};  ///< pacer does not die after that, since each life has its own patience.
};

struct Scenario {
  Workload truth;
  int slots_per_node = 1;
  Seconds boot{};            ///< Varies by 30% either way from machine to machine.
  Seconds executor_start{};  ///< What a node that is ordered mid-job needs on top of that.
  Weather weather;
  Faults faults;
  uint64_t seed = 0;
  bool drain_awaits_readers = false;  ///< As the plugin's does.
  int nodes_at_hand = 0;              ///< That an earlier job has left, with their master: they need no boot.
};

/// Stands for SIGKILL: it is no std::exception, so nothing in pacer catches it.
struct Crash {};

/// What the world saw pacer do, for tests to judge.
struct Conduct {
  int most_workers = 0;
  int masters = 0;
  int launched = 0;
  int running = 0;             ///< Machines, now.
  int let_go_blind = 0;        ///< Decisions to shrink or drain while the last poll had failed.
  int released_undrained = 0;  ///< Working nodes released while the job needed them.
  Seconds futile{};            ///< The longest time in a row with machines billed, and no progress possible.
  Seconds longest_idle_drain{};
};

/// An engine, a cloud and a journal on a virtual clock. One seed decides everything, and a machine's boot
/// and speed depend only on its place in the order of launch, so every policy meets the same weather.
class World {
 public:
  explicit World(Scenario scenario);
  ~World();

  [[nodiscard]] Clock& clock();
  [[nodiscard]] Provider& provider();
  [[nodiscard]] Engine& engine();
  [[nodiscard]] Journal& journal();
  [[nodiscard]] Conduct conduct() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace pacer
