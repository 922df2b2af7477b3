#pragma once

#include <map>
#include <optional>
#include <string>

#include "core/provider.h"
#include "core/service.h"
#include "core/trace.h"

namespace pacer {

enum class WorkerState {
  Joining,  ///< Admitted, but not yet able to run tasks.
  Working,
  Drained,  ///< Holds nothing that the job needs; safe to release.
  Lost,
};

struct Worker {
  WorkerState state = WorkerState::Joining;
  int executor = -1;  ///< An index into the trace's executors.
  std::string failure;
  int slots = 0;         ///< Zero for as many as the plan's type has.
  bool pinned = false;   ///< Draining it now would harm the job, or save nothing.
  bool has_room = true;  ///< False for an existing cluster's node on which the job can get no slot.
};

struct JobStatus {
  Outcome outcome = Outcome::Unfinished;
  std::string failure;
  Seconds ended_ago{};           ///< Of a job that is over: pacer may not have been there to see it end.
  const Trace* trace = nullptr;  ///< Null until the application starts. Valid until the next poll.
  bool can_drain = true;
  std::map<std::string, Worker> workers;  ///< By machine id.
  std::vector<Worker> others;             ///< An existing cluster's own nodes.
  std::optional<Service> service;         ///< From a shared cluster, which has no trace.
  std::string ui;                         ///< Where a browser on this computer finds the engine's own pages.
  std::string notice;              ///< Trouble that the user should hear of, once for as long as it lasts.
  std::optional<int> exit_status;  ///< Of a command that failed.
};

/// Runs one job on machines that others rent. Every call is safe to repeat, after a restart of pacer
/// too, and none waits for a daemon. TransientError means that the engine cannot be seen just now.
class Engine {
 public:
  virtual ~Engine() = default;

  /// Starts the master's daemons. True once they accept workers and a job.
  virtual bool start(const Machine& master) = 0;
  /// Several may be admitted at once, each on a thread of its own.
  virtual void admit(const Machine& worker) = 0;
  virtual void submit() = 0;
  [[nodiscard]] virtual JobStatus poll() = 0;

  /// Lets the worker finish its tasks and hand its data over; `poll` then shows it as Drained.
  virtual void drain(const Machine& worker) = 0;

  /// Holds the worker to this many cores.
  virtual void cap(const Machine& /*worker*/, double /*cores*/) {}
  /// The machine is gone or about to be released. Like `admit`, on any thread.
  virtual void forget(const std::string& machine) = 0;
  virtual void cancel() = 0;

  /// The job's trace for the store, once it is over. Nothing if its application never started.
  [[nodiscard]] virtual std::optional<Trace> take_history() = 0;
};

}  // namespace pacer
