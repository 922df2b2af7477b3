#pragma once

#include <memory>
#include <string>
#include <vector>

#include "advise/services.h"
#include "session/system_clock.h"

namespace pacer {

[[nodiscard]] std::string new_run_id();

/// `fresh`, with the id and the start of the newest run of that job on that target whose pacer has died, if
/// there is one. Throws InputError if one is alive.
[[nodiscard]] RunRecord crashed_or(RunRecord fresh, Services& services);

/// How a session follows its loop.
struct Watching {
  Seconds poll{};
  Seconds sampling{};                   ///< Zero for a sample at every step.
  std::function<Measurements()> loads;  ///< Of the machines, while a job runs; may be empty.
};

/// One run for as long as a pacer steers it, on any kind of cluster: its record, lease, clock, journal and
/// samples.
class Session {
 public:
  /// Starts the run, or takes it over. Throws RunIsHeld if its pacer still lives. It may be used on another
  /// thread than `services`.
  Session(const Services& services, Operator user, RunRecord record);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  [[nodiscard]] Services& services() { return services_; }
  [[nodiscard]] RunLease& lease() { return lease_; }
  [[nodiscard]] SystemClock& clock() { return clock_; }
  [[nodiscard]] Logbook& logbook() { return logbook_; }
  [[nodiscard]] const Ledger& ledger() const { return logbook_.ledger(); }
  [[nodiscard]] RunRecord& record() { return record_; }
  [[nodiscard]] const std::vector<Sample>& samples() const { return samples_; }

  /// `listener` hears of each entry from now on; an empty one ends that.
  void relay_to(Logbook::Listener listener) { relay_ = std::move(listener); }

  /// With these, a loop shows the run, samples it and keeps its record up to date.
  [[nodiscard]] LoopOptions loop_options(const RunSpec& spec, const Watching& watching);

  /// Before anything is bought. Throws ServiceError if the run cannot be stored.
  void begin(const Usage& usage);
  /// From then on, a failure of the store is only a warning.
  void save(const Usage& usage);
  /// Once its cluster is closed.
  void end(RunState state, const Usage& usage);

 private:
  void announce(const Entry& entry);
  [[nodiscard]] bool is_sample_due(Seconds now, const Watching& watching) const;
  void take_sample(const Snapshot& snapshot, const Watching& watching);

  Services services_;
  RunDisplay& display_;
  RunRecord record_;
  RunLog log_;
  RunLease lease_;
  SystemClock clock_;
  std::unique_ptr<Journal> journal_;
  Logbook logbook_;
  std::vector<Sample> samples_;
  Logbook::Listener relay_;
};

}  // namespace pacer
