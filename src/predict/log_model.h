#pragma once

#include <map>
#include <mutex>

#include "predict/model.h"

namespace pacer {

/// What the models that work from a log's tasks share: scaling those to a setup, and doubting the result.
class LogModel : public Model {
 public:
  /// Throws InputError, naming `model`, if the job has no log.
  LogModel(const Experience& experience, const FitOptions& options, const std::string& model);

  [[nodiscard]] Estimate estimate(const Setup& setup) const final;
  [[nodiscard]] Estimate floor(const Setup& setup) const final;
  [[nodiscard]] std::optional<Rehearsal> rehearsal(const Setup& setup) const final;

 protected:
  /// Never below the makespan's lower bound.
  [[nodiscard]] virtual double time_s(const Workload& workload, Capacity capacity) const = 0;

 private:
  /// The job on one input.
  struct Scaled {
    double input_ratio = 1;
    Workload workload;
    int most_useful_slots = 0;  ///< More change nothing, but for their memory.
    double most_useful_storage_mb = 0;
  };

  /// All that a replay depends on. Many setups share one.
  struct Case {
    double input_ratio = 1;
    int slots = 1;
    double storage_mb = 0;
    int reducers = 0;

    [[nodiscard]] Capacity capacity() const { return {slots, storage_mb / slots}; }
    auto operator<=>(const Case&) const = default;
  };

  /// A replay's time, and how much of it is in doubt.
  struct Replayed {
    double time_s = 0;
    double crowding_s = 0;
    double cache_misses_s = 0;
    double near_cliff_s = 0;
  };

  [[nodiscard]] std::shared_ptr<const Scaled> scaled_for(const Setup& setup) const;
  [[nodiscard]] double storage_mb_per_slot(const Setup& setup) const;
  [[nodiscard]] Case case_of(const Setup& setup, const Scaled& scaled) const;
  /// Nothing where the scaled one serves as it is.
  [[nodiscard]] std::optional<Workload> divided_anew(const Scaled& scaled, int slots, int reducers) const;
  [[nodiscard]] Replayed replayed(const Workload& workload, Capacity capacity) const;
  template <class Value, class Compute>
  [[nodiscard]] Value remembered(std::map<Case, Value>& known, const Setup& setup,
                                 const Compute& compute) const;
  /// The part of the spread's square that needs no replay.
  [[nodiscard]] double variance_of_change(const Setup& setup) const;

  Workload recorded_;
  Setup recorded_setup_;
  std::optional<ExecutorShape> fixed_executor_;  ///< If it has the same memory on any type that holds it.
  Platform platform_;
  bool follows_cluster_;

  // A search asks about one input on thousands of clusters, and each answer costs per stage or per task.
  mutable std::mutex mutex_;
  mutable std::shared_ptr<const Scaled> last_scaled_;
  mutable std::map<Case, double> floors_s_;
  mutable std::map<Case, Replayed> replays_;
};

}  // namespace pacer
