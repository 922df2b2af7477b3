#pragma once

#include <memory>
#include <string>
#include <vector>

#include "advise/fitting.h"
#include "advise/job_input.h"
#include "advise/settings_to_paste.h"
#include "advise/steered_plan.h"
#include "advise/venue.h"
#include "plan/advice.h"

namespace pacer {

/// One of a batch.
struct WorkloadJob {
  std::string name;
  Given<std::vector<std::string>> from;  ///< Else its history is the store's.
  JobInput input;
  std::optional<Seconds> deadline;
  std::vector<std::string> command;
  Given<std::vector<std::string>> after;  ///< If any job has it, the workload is a pipeline.
};

struct GoalRequest {
  std::optional<Seconds> deadline;
  std::optional<double> budget;
  Given<int> lose;
  Given<Seconds> degraded_deadline;
};

struct SearchRequest {
  SearchMethod method = SearchMethod::Pruned;
  bool split = false;
  std::function<void(size_t done, size_t total)> progress;  ///< May be empty.
};

struct PlanRequest {
  static constexpr UsualMarket usual{.max_nodes = 100, .boot = Seconds{120}, .minimum_charge = Seconds{60}};

  Sources sources;
  JobInput input;
  std::vector<WorkloadJob> workload;
  Modelling modelling;
  GoalRequest goal;
  MarketRequest market;
  SearchRequest search;
  std::optional<Venue> venue;  ///< Else where the job's log ran.
};

struct Planned {
  Advice advice;
  Goal goal;
  Market market;
  double confidence = 0;
  std::vector<std::string> notes;
  std::vector<SettingsToPaste> settings;  ///< For each cluster of the plan.
  Platform platform = Platform::Unknown;
  bool starts_late = false;  ///< A deadline has passed already, so the plan is to hurry.
  std::optional<SteeredPlan> steered;
};

/// It is the plan of one job, which meets a deadline, and whose size is free.
[[nodiscard]] bool has_a_schedule(const Planned& planned);

[[nodiscard]] Planned plan(const PlanRequest& request, Services& services);

// The steps of `plan`, for use cases that go on to start what they have planned.

/// A job to plan for, with what it takes to do so.
struct KnownJob {
  PlannedJob planned;  ///< Its predictor is null if it has no history.
  std::shared_ptr<const Predictor> predictor;
  std::vector<std::string> command;
  std::string unnamed_application;  ///< Set on a script's first run, whose name the application will give.

  void predict_by(std::shared_ptr<const Predictor> fitted) {
    predictor = std::move(fitted);
    planned.predictor = predictor.get();
  }
};

[[nodiscard]] std::vector<KnownJob> workload_jobs(const std::vector<WorkloadJob>& workload, Fitter& fitter,
                                                  Services& services, const ColumnNames& columns = {});

[[nodiscard]] Goal goal_of(const GoalRequest& request, const std::vector<KnownJob>& jobs);

/// Lists the type of a target that has just one. It must come before any fit.
void add_only_type(const PlanRequest& request, PriceList& prices);

/// What `plan` chooses from for those jobs. Notes on that are added to `choice`.
[[nodiscard]] Market market_for(const PlanRequest& request, std::vector<KnownJob>& jobs, TypeChoice& choice,
                                PriceList& prices, Services& services);

[[nodiscard]] std::vector<PlannedJob> planned_of(const std::vector<KnownJob>& jobs);

/// Every job needs a predictor.
[[nodiscard]] Planned plan_for(const std::vector<KnownJob>& jobs, const Goal& goal, const Market& market,
                               const SearchRequest& search, const Catalog& catalog);

}  // namespace pacer
