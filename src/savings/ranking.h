#pragma once

#include <optional>
#include <string>
#include <vector>

#include "savings/survey.h"

namespace pacer::savings {

struct SavingsRequest {
  SurveyRequest survey;
  std::optional<PasteForm> form;  ///< Else each job's own.
  int jobs_in_full = 10;          ///< In a table for people.
};

struct Ranking {
  std::string unit;  ///< A currency if every job has a price in it, else core-hours.
  Terms terms;
  std::vector<Appraisal> jobs;  ///< The largest saving first.
  std::vector<Appraisal> unjudged;

  [[nodiscard]] bool is_in_money() const { return unit != core_hours; }
  [[nodiscard]] double in_unit(const Amount& amount) const {
    return is_in_money() ? amount.money : amount.core_hours;
  }

  [[nodiscard]] Amount cost() const;
  /// Of the jobs whose advice saves; the others' extra cost is not taken off.
  [[nodiscard]] Amount saving() const;
  [[nodiscard]] Amount saved_to_date() const;

  /// Of the jobs whose dates tell how often they run.
  struct Monthly {
    int jobs = 0;
    Amount cost;
    Amount saving;
  };
  [[nodiscard]] Monthly monthly() const;

  /// What the job's advice would save on a run; nothing where it costs more.
  [[nodiscard]] Amount gain_of(const Appraisal& job) const;
  /// The number of runs like today's that its saving is summed over: its own, unless those cost less.
  [[nodiscard]] double runs_of(const Appraisal& job) const;
  [[nodiscard]] Amount saving_of(const Appraisal& job) const { return gain_of(job).times(runs_of(job)); }
};

[[nodiscard]] Ranking rank(const SavingsRequest& request, Services& services);

struct AdviseRequest {
  SurveyRequest survey;           ///< Of one job.
  std::optional<PasteForm> form;  ///< Else flags of spark-submit, where the platform takes any.
};

/// Its changes include those that were made before and still hold, so that a script which pastes them every
/// night does not fall back on its old settings. A job with no history gets an obstacle.
[[nodiscard]] Appraisal advise_on(const AdviseRequest& request, Services& services);

}  // namespace pacer::savings
