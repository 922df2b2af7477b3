#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "predict/predictor.h"
#include "savings/evidence.h"
#include "savings/rates.h"

namespace pacer::savings {

/// A way to run the job, but for its number of executors.
struct Proposal {
  Workload workload;
  ExecutorShape executor;
  Rates rates;
  bool changes_tasks = false;
};

struct Prospect {
  int executors = 0;
  double time_s = 0;
  double upper_s = 0;
  Amount amount;
  double weight = 0;
  double upper_weight = 0;  ///< If the change turns out as badly as it plausibly can.
  bool is_in_time = true;
};

/// A job's typical run as it is set up now, and what the simulator makes of changes to it.
struct Subject {
  /// `current` are the runs since its settings last changed; one at least has its trace. The arguments must
  /// outlive this. Throws InputError if no model fits.
  Subject(const Evidence& known, Runs latest, const Catalog& prices, const Terms& wanted);

  const Evidence& evidence;
  const Catalog& catalog;
  const Terms& terms;
  const Runs current;
  const KnownRun& typical;
  const Trace& log;
  const Proposal as_it_is;
  const Shape shape;
  const Predictor predictor;

  [[nodiscard]] const Prospect& now() const { return now_; }
  [[nodiscard]] Prospect prospect(const Proposal& proposal, int executors) const;

  /// Spark or the platform adds and removes its executors, so that their number is only a limit.
  [[nodiscard]] bool is_elastic() const;
  /// Someone typed it into a shell, so its next run will be another.
  [[nodiscard]] bool is_a_session() const;
  /// Executors come in these numbers: those of a node, where whole nodes are paid for.
  [[nodiscard]] int executor_step() const;
  [[nodiscard]] const Stage& stage_of(const StageWork& work) const { return log.stages[work.source]; }
  /// How much more input than the typical one its largest recent run had.
  [[nodiscard]] double heaviest_input() const { return heaviest_input_; }

 private:
  [[nodiscard]] Capacity capacity_of(const Proposal& proposal, int executors) const;
  [[nodiscard]] double replayed_s(const Proposal& proposal, int executors, double input = 1) const;

  [[nodiscard]] Forecast forecast_at(int executors) const;
  [[nodiscard]] double exposure(const Proposal& proposal, int executors, double time_s) const;
  [[nodiscard]] Holding holding_of(const Proposal& proposal, int executors, double time_s) const;
  [[nodiscard]] double run_to_run_margin() const;

  double heaviest_input_ = 1;
  double replayed_now_s_ = 0;
  Forecast forecast_now_;
  double margin_ = 1;
  Prospect now_;
};

}  // namespace pacer::savings
