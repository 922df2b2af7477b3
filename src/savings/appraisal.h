#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/units.h"

// What is found out about one job.

namespace pacer::savings {

/// By Spark's own names.
using SparkSettings = std::map<std::string, std::string>;

/// What runs took, or what a change would spare them.
struct Amount {
  double core_hours = 0;
  double gib_hours = 0;
  double money = 0;  ///< Zero without a price.

  Amount& operator+=(const Amount& other);
  [[nodiscard]] Amount operator-(const Amount& other) const;
  [[nodiscard]] Amount times(double factor) const;
};

struct Finding {
  std::string kind;
  std::string text;  ///< The evidence, and what to do.
  std::optional<int> stage;
  std::string code;  ///< The user's file and line.
  SparkSettings settings;
  double worth_s = 0;  ///< What mending it alone would take off a run.
  Amount worth;        ///< Likewise.
  bool is_advised = false;
  Amount saving;  ///< Its own part of the saving on a run, if it is advised.
};

/// Where settings are pasted.
enum class PasteForm { SparkSubmit, SparkApplication, Emr, EmrServerless, Dataproc, Databricks };

/// What to change.
struct Changes {
  SparkSettings settings;
  int workers = 0;   ///< Zero unless the job has whole nodes to itself, and their number or type changes.
  std::string type;  ///< Theirs, if it is known.
  int fewest_workers = 0;  ///< Of a cluster that autoscales up to `workers`; else zero.

  [[nodiscard]] bool empty() const { return settings.empty() && workers == 0; }
};

/// The runs before and after the job's settings changed.
struct SettingsChange {
  UnixTime at = 0;
  std::string what;
  int runs_before = 0;
  int runs_after = 0;
  double time_before_s = 0;  ///< These four are of one run, on the input of the runs after.
  double time_after_s = 0;
  Amount before;
  Amount after;
  Amount saved;                         ///< By all runs since.
  std::map<long, Amount> saved_by_day;  ///< The same, by the day of each run, from 1970 in UTC.
};

struct Drift {
  double s_per_day = 0;
  UnixTime misses_at = 0;
};

/// Means over equal parts of a run.
struct Timeline {
  std::vector<float> held_slots;
  std::vector<float> used_slots;
};

struct Appraisal {
  std::string job;
  std::string obstacle;  ///< Why it cannot be judged; then nothing else is set but `changes` and `form`.
  std::string currency;  ///< Empty without a price.

  int runs = 0;
  Amount cost;     ///< Of those runs.
  Amount run_now;  ///< One run as it is set up now.
  Amount saving;   ///< On one such run; below zero where the advice costs more.
  UnixTime last_run = 0;
  std::optional<double> runs_per_month;

  std::string judged_run;  ///< The id of the one that was replayed.
  int executors_now = 0;
  int executors = 0;
  double time_now_s = 0;
  double time_s = 0;
  double upper_s = 0;
  std::optional<double> deadline_s;
  bool is_in_time = true;  ///< With the advice, at the bound.

  PasteForm form = PasteForm::SparkSubmit;
  Changes changes;
  SparkSettings standing;  ///< Today's values of all that has been changed before.
  std::vector<Finding> findings;
  std::vector<SettingsChange> past_changes;  ///< Oldest first.
  std::optional<Drift> drift;
  Timeline timeline;
};

}  // namespace pacer::savings
