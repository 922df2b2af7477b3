#include "predict/log_model.h"

#include <fmt/core.h>

#include "core/errors.h"
#include "core/statistics.h"
#include "sim/makespan.h"
#include "sim/profile.h"

namespace pacer {
namespace {

/// How far `replay` and `bounds` doubt one log, as deviations of log time.
/// They were chosen on the public runs for which docs/results/accuracy.md gives its figures; by what score is
/// not recorded.
struct LogTuning {
  static constexpr double run_to_run = 0.05;

  // For each unit of change in the logarithm.
  static constexpr double by_slots = 0.07;
  static constexpr double by_input = 0.15;
  static constexpr double by_reducers = 0.05;
  static constexpr double by_parameter = 0.5;
  static constexpr double crowding_by_io = 0.1;
  static constexpr double crowding_by_contention = 0.7;
  static constexpr double by_cache_misses = 0.3;
  /// In seconds: one log hardly tells a new JVM's warm-up from its first tasks' work.
  static constexpr double start_by_slots_s = 5;

  /// A cache cliff is near if this share of the memory would fall over it.
  static constexpr double less_memory = 0.8;
  static constexpr double by_near_cliff = 0.5;
};

constexpr size_t most_cases_remembered = 20'000;

/// With this many slots for each task that can run, the first executors to join are already enough.
constexpr double slots_to_spare = 4;

double input_ratio_of(const Setup& setup, const Setup& recorded) {
  return setup.input_mb && recorded.input_mb ? *setup.input_mb / *recorded.input_mb : setup.input_factor;
}

int reducers_in(const Setup& setup) {
  const auto given = setup.parameters.find(reducers_parameter);
  return given == setup.parameters.end() ? 0 : static_cast<int>(std::clamp(given->second, 1.0, 1e6));
}

const PastRun& exemplar_of(const Experience& experience, const std::string& model) {
  if (const PastRun* log = experience.exemplar()) return *log;
  throw InputError({.cause = fmt::format("the model {} needs a log of '{}', and there is only a run table",
                                         model, experience.job()),
                    .remedy = "import an event log or a job history, or use --model auto"});
}

}  // namespace

LogModel::LogModel(const Experience& experience, const FitOptions& options, const std::string& model)
    : recorded_(workload_of(*exemplar_of(experience, model).trace)),
      recorded_setup_(experience.configuration_of(exemplar_of(experience, model)).setup),
      platform_(experience.platform()),
      follows_cluster_(options.parallelism_follows_cluster && follows_the_cluster(recorded_)) {
  // Databricks gives an executor all of its node.
  if (!experience.executor_shapes().empty() && platform_ != Platform::Databricks)
    fixed_executor_ = experience.executor_shapes().front();
}

std::shared_ptr<const LogModel::Scaled> LogModel::scaled_for(const Setup& setup) const {
  const double input_ratio = input_ratio_of(setup, recorded_setup_);
  const std::lock_guard lock{mutex_};
  if (last_scaled_ && last_scaled_->input_ratio == input_ratio) return last_scaled_;

  Scaled scaled{input_ratio, with_input(recorded_, input_ratio)};
  double at_once =
      std::max<double>(recorded_.shape.slots, static_cast<double>(widest_moment(scaled.workload)));
  for (const StageWork& stage : scaled.workload.stages) {
    scaled.most_useful_storage_mb =
        std::max(scaled.most_useful_storage_mb, stage.stretch.cached_mb / LogTuning::less_memory);
    if (follows_cluster_ && stage.splitting.tasks_per_slot > 0)
      at_once = std::max(at_once, stage.splitting.most_tasks);
    if (stage.kind == StageKind::Reduce ||
        (follows_cluster_ && stage.partitioning == Partitioning::FollowsCluster))
      at_once = INFINITY;
  }
  scaled.most_useful_slots = static_cast<int>(std::min(1e9, slots_to_spare * at_once));
  last_scaled_ = std::make_shared<const Scaled>(std::move(scaled));
  return last_scaled_;
}

double LogModel::storage_mb_per_slot(const Setup& setup) const {
  const InstanceType& was = recorded_setup_.type;
  const double recorded_mb = recorded_.shape.storage_mb_per_slot;
  const bool keeps_executors = fixed_executor_ && executors_on(setup.type, *fixed_executor_, platform_) > 0;
  if (keeps_executors || was.memory_gib <= 0 || setup.type.memory_gib <= 0) return recorded_mb;
  return recorded_mb * (setup.type.memory_gib / setup.type.vcpus) / (was.memory_gib / was.vcpus);
}

LogModel::Case LogModel::case_of(const Setup& setup, const Scaled& scaled) const {
  return {scaled.input_ratio, std::min(setup.slots, scaled.most_useful_slots),
          std::min(setup.slots * storage_mb_per_slot(setup), scaled.most_useful_storage_mb),
          reducers_in(setup)};
}

std::optional<Workload> LogModel::divided_anew(const Scaled& scaled, int slots, int reducers) const {
  if (!follows_cluster_ && reducers == 0) return std::nullopt;
  Workload workload = scaled.workload;
  if (follows_cluster_) workload = with_parallelism_for(std::move(workload), slots);
  return reducers > 0 ? with_reducers(std::move(workload), reducers) : std::move(workload);
}

std::optional<Rehearsal> LogModel::rehearsal(const Setup& setup) const {
  const std::shared_ptr<const Scaled> scaled = scaled_for(setup);
  return Rehearsal{divided_anew(*scaled, setup.slots, reducers_in(setup)).value_or(scaled->workload),
                   {setup.slots, storage_mb_per_slot(setup)}};
}

template <class Value, class Compute>
Value LogModel::remembered(std::map<Case, Value>& known, const Setup& setup, const Compute& compute) const {
  const std::shared_ptr<const Scaled> scaled = scaled_for(setup);
  const Case asked = case_of(setup, *scaled);
  {
    const std::lock_guard lock{mutex_};
    if (const auto found = known.find(asked); found != known.end()) return found->second;
  }
  const std::optional<Workload> own = divided_anew(*scaled, asked.slots, asked.reducers);
  const Value value = compute(own ? *own : scaled->workload, asked.capacity());
  const std::lock_guard lock{mutex_};
  if (known.size() >= most_cases_remembered) known.clear();
  known.emplace(asked, value);
  return value;
}

/// One log shows how far its own tasks can be trusted elsewhere: little where they move much data or
/// lean on a cache, and well where they only compute.
LogModel::Replayed LogModel::replayed(const Workload& workload, Capacity capacity) const {
  const double storage_mb = capacity.slots * capacity.storage_mb_per_slot;
  const double recorded_storage_mb = recorded_.shape.slots * recorded_.shape.storage_mb_per_slot;
  Replayed result{std::max(1e-3, time_s(workload, capacity))};
  for (const StageWork& stage : workload.stages) {
    const Stretch& stretch = stage.stretch;
    const double stage_s = stage_makespan(stage, workload, capacity).lower_s;
    const double crowding =
        std::abs(std::log(std::max(1, std::min(capacity.slots, stretch.width)) / stretch.recorded_running));
    result.crowding_s += stage_s * crowding *
                         (LogTuning::crowding_by_io * stretch.io_share +
                          LogTuning::crowding_by_contention * stretch.contention);
    const double now = stretch.cache_factor(storage_mb);
    result.cache_misses_s += stage_s * std::abs(std::log(now / stretch.cache_factor(recorded_storage_mb)));
    result.near_cliff_s +=
        stage_s * std::abs(std::log(stretch.cache_factor(LogTuning::less_memory * storage_mb) / now));
  }
  return result;
}

double LogModel::variance_of_change(const Setup& setup) const {
  double variance = squared(LogTuning::run_to_run) +
                    squared(LogTuning::by_slots * std::log(1.0 * setup.slots / recorded_setup_.slots));
  variance += squared(LogTuning::by_input * std::log(input_ratio_of(setup, recorded_setup_)));
  if (setup.type.name != recorded_setup_.type.name) variance += squared(doubt_of_unseen_type);
  for (const auto& [name, value] : setup.parameters) {
    const auto was = recorded_setup_.parameters.find(name);
    if (was == recorded_setup_.parameters.end() || was->second == value) continue;
    const double change = value > 0 && was->second > 0 ? std::log(value / was->second) : 1;
    const double doubt = name == reducers_parameter ? LogTuning::by_reducers : LogTuning::by_parameter;
    variance += squared(doubt * change);
  }
  return variance;
}

Estimate LogModel::estimate(const Setup& setup) const {
  const Replayed replay = remembered(replays_, setup, [&](const Workload& workload, Capacity capacity) {
    return replayed(workload, capacity);
  });
  const double resize = std::abs(std::log(1.0 * setup.slots / recorded_setup_.slots));
  const double cache_s = LogTuning::by_cache_misses * replay.cache_misses_s +
                         LogTuning::by_near_cliff * std::min(1.0, resize) * replay.near_cliff_s;
  return {replay.time_s,
          std::sqrt(variance_of_change(setup) + squared(replay.crowding_s / replay.time_s) +
                    squared(cache_s / replay.time_s) +
                    squared(LogTuning::start_by_slots_s * std::min(1.0, resize) / replay.time_s))};
}

Estimate LogModel::floor(const Setup& setup) const {
  const double lower_s = remembered(floors_s_, setup, [](const Workload& workload, Capacity capacity) {
    return makespan(workload, capacity).lower_s;
  });
  // The simulator rounds in the ninth digit.
  return {std::max(1e-3, lower_s * (1 - 1e-6)), std::sqrt(variance_of_change(setup))};
}

}  // namespace pacer
