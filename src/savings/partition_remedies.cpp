#include <fmt/core.h>

#include "core/statistics.h"
#include "core/text.h"
#include "savings/remedy.h"

namespace pacer::savings {
namespace {

const std::string adaptive = "spark.sql.adaptive.enabled";
const std::string skew_join = "spark.sql.adaptive.skewJoin.enabled";
const std::string skew_threshold = "spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes";
const std::string advised_size = "spark.sql.adaptive.advisoryPartitionSizeInBytes";

// Spark's defaults.
constexpr double usual_skew_threshold_mb = 268.4;
constexpr double usual_advised_mb = 67.1;
constexpr double least_partition_mb = 1.05;
constexpr double skew_factor = 5;

constexpr int tasks_per_slot = 3;
/// Dividing a shorter task gains nothing that anyone would notice.
constexpr double long_task_s = 5;
constexpr double skewed_in_medians = 4;
constexpr double tiny_task_s = 0.1;
constexpr int many_waves = 10;
/// A task that ran nearly alone had its machine to itself; side by side, its parts take longer.
constexpr double slowdown_in_company = 1.3;
constexpr double little_input_mb = 10;
/// What is left of a tiny task when it is merged with others.
constexpr double work_in_a_tiny_task = 0.5;

bool is_at_least(const Trace& log, int major, int minor) {
  const std::vector<std::string> parts = split(log.engine_version + "..", '.');
  return std::pair{parse_number(parts[0]).value_or(0), parse_number(parts[1]).value_or(0)} >=
         std::pair{1.0 * major, 1.0 * minor};
}

bool is_adaptive(const Trace& log) { return log.is_set(adaptive, is_at_least(log, 3, 2)); }

double size_mb_set(const Trace& log, const std::string& key, double otherwise) {
  const auto found = log.settings.find(key);
  return found == log.settings.end() ? otherwise
                                     : parse_size_mb(found->second, 1 / bytes_per_mb).value_or(otherwise);
}

std::string as_mib(double mb) {
  return fmt::format("{}m", std::max(1, static_cast<int>(mb / least_partition_mb)));
}

/// The remedy that changes those stages' tasks so.
Remedy reworking(Finding finding, const std::vector<int>& stages, std::function<void(StageWork&)> change) {
  return {std::move(finding), [stages, change = std::move(change)](Proposal& proposal) {
            for (const int index : stages) change(proposal.workload.stages[index]);
            proposal.changes_tasks = true;
          }};
}

/// A stage's longest task, against its median one.
struct Outlier {
  double longest_s = 0;
  double median_s = 0;
  double longest_mb = 0;
  double median_mb = 0;

  [[nodiscard]] bool stands_out() const {
    return longest_s >= long_task_s && longest_s >= skewed_in_medians * median_s;
  }
  [[nodiscard]] bool has_more_data() const { return longest_mb >= 1 && longest_mb >= 2 * median_mb; }
};

Outlier outlier_of(const Subject& subject, const StageWork& work) {
  const std::vector<Task> tasks = first_attempts(subject.stage_of(work));
  if (count_of(tasks) != work.tasks.count()) return {};
  std::vector<float> sizes_mb;
  sizes_mb.reserve(tasks.size());
  for (const Task& task : tasks) sizes_mb.push_back(task.read_mb);
  const std::vector<float>& times_s = work.tasks.seconds();
  const auto longest = std::ranges::max_element(times_s) - times_s.begin();
  // Of two tasks, the other one is the measure.
  const double middle = tasks.size() == 2 ? 0 : 0.5;
  return {times_s[longest], quantile(times_s, middle), sizes_mb[longest], quantile(sizes_mb, middle)};
}

/// Adaptive execution divides a join's large partitions, if they pass its threshold. Empty if it has had the
/// chance.
SparkSettings skew_join_settings(const Subject& subject, const StageWork& work, const Outlier& outlier) {
  const Trace& log = subject.log;
  if (work.sql.shuffles_read != 2 || !is_at_least(log, 3, 0) ||
      outlier.longest_mb < skew_factor * outlier.median_mb)
    return {};
  SparkSettings settings;
  if (!is_adaptive(log)) settings[adaptive] = "true";
  if (!log.is_set(skew_join, true)) settings[skew_join] = "true";
  const double piece_mb = outlier.longest_mb / (tasks_per_slot * subject.shape.slots);
  if (size_mb_set(log, skew_threshold, usual_skew_threshold_mb) > outlier.longest_mb / 2)
    settings[skew_threshold] = as_mib(outlier.longest_mb / 4);
  if (!settings.empty() && size_mb_set(log, advised_size, usual_advised_mb) > outlier.longest_mb / 4)
    settings[advised_size] = as_mib(std::max(piece_mb, outlier.longest_mb / 16));
  return settings;
}

void split_long_tasks(StageWork& stage, int most_pieces) {
  const double usual_s = std::max(1e-3, median(stage.tasks.seconds()));
  std::vector<float> times_s;
  for (const float time_s : stage.tasks.seconds()) {
    const bool is_long = time_s == stage.tasks.longest_s() || time_s > skewed_in_medians * usual_s;
    const int pieces = is_long ? static_cast<int>(std::clamp(time_s / usual_s, 2.0, 1.0 * most_pieces)) : 1;
    times_s.insert(times_s.end(), pieces,
                   static_cast<float>(is_long ? slowdown_in_company * time_s / pieces : time_s));
  }
  stage.tasks = Durations{std::move(times_s)};
  stage.stretch.width = stage.tasks.count();
  fix_count(stage, stage.tasks.count());
}

std::string remedy_for_skew(const Subject& subject, const StageWork& work, const Outlier& outlier,
                            bool has_settings) {
  if (has_settings) return "If this is a join, adaptive execution can divide that partition.";
  if (!outlier.has_more_data()) {
    return subject.log.is_set("spark.speculation")
               ? "Look for costly records."
               : "Look for costly records, or a slow machine, against which spark.speculation=true helps.";
  }
  return subject.stage_of(work).totals.shuffle_read_mb > 0
             ? "Filter out or salt the most frequent keys."
             : "Write its input in smaller files or row groups, or repartition it first.";
}

std::optional<Remedy> skew_remedy(const Subject& subject) {
  const std::vector<StageWork>& all = subject.as_it_is.workload.stages;
  std::vector<int> stages = stages_by(subject, [&](const StageWork& work) {
    if (work.tasks.longest_s() < long_task_s) return 0.0;
    const bool ends_the_stage = work.tasks.longest_s() > work.tasks.total_s() / subject.shape.slots;
    return ends_the_stage && outlier_of(subject, work).stands_out() ? work.tasks.longest_s() : 0;
  });
  if (stages.empty()) return std::nullopt;
  const StageWork& worst = all[stages.front()];
  const Outlier outlier = outlier_of(subject, worst);
  const SparkSettings settings = skew_join_settings(subject, worst, outlier);
  // What these settings do to another stage is not known.
  if (!settings.empty()) stages.resize(1);

  const std::string sizes = outlier.has_more_data()
                                ? fmt::format(", and reads {} against {}", format_size(outlier.longest_mb),
                                              format_size(outlier.median_mb))
                                : ", on no more data";
  Finding finding = finding_in(subject, stages, "skew",
                               fmt::format("waits for one task, which takes {} against a median of {}{}.",
                                           format_duration(Seconds{outlier.longest_s}),
                                           format_duration(Seconds{outlier.median_s}), sizes));
  finding.text += " " + remedy_for_skew(subject, worst, outlier, !settings.empty());
  finding.settings = settings;
  const double piece_mb = settings.contains(advised_size)
                              ? parse_size_mb(settings.at(advised_size)).value_or(1)
                              : size_mb_set(subject.log, advised_size, usual_advised_mb);
  const int pieces = settings.empty() ? tasks_per_slot * subject.shape.slots
                                      : static_cast<int>(std::clamp(outlier.longest_mb / piece_mb, 2.0, 1e3));
  return reworking(std::move(finding), stages,
                   [pieces](StageWork& stage) { split_long_tasks(stage, pieces); });
}

void divide(StageWork& stage, int count) {
  if (count > stage.tasks.count()) stage.scale *= slowdown_in_company;
  fix_count(stage, count);
}

bool leaves_slots_idle(const Subject& subject, const StageWork& work) {
  return 2 * work.tasks.count() <= subject.shape.slots && work.tasks.mean_s() >= long_task_s &&
         !outlier_of(subject, work).stands_out();
}

std::string narrowness_of(const Subject& subject, const StageWork& work) {
  return fmt::format("runs {} for {} on {}.", counted(work.tasks.count(), "task"),
                     format_duration(Seconds{work.tasks.longest_s() + work.warmup_s}),
                     counted(subject.shape.slots, "slot"));
}

/// Where a setting holds the number of tasks down.
std::optional<Remedy> more_partitions(const Subject& subject, const std::string& key) {
  const std::vector<int> stages = stages_by(subject, [&](const StageWork& work) {
    return leaves_slots_idle(subject, work) && key_that_divides(subject, work) == key ? work.work_s() : 0;
  });
  if (stages.empty()) return std::nullopt;
  const int count = tasks_per_slot * subject.shape.slots;
  const StageWork& worst = subject.as_it_is.workload.stages[stages.front()];
  Finding finding = finding_in(subject, stages, "few_partitions", narrowness_of(subject, worst));
  finding.text += fmt::format(" Raise {} from {} to {}.", key, worst.tasks.count(), count);
  finding.settings[key] = std::to_string(count);
  const bool is_coalesced = key == shuffle_partitions && is_adaptive(subject.log);
  return reworking(std::move(finding), stages, [count, is_coalesced](StageWork& stage) {
    const double most =
        is_coalesced ? stage.read_mb_per_task * stage.tasks.count() / least_partition_mb : count;
    divide(stage, static_cast<int>(std::clamp<double>(most, stage.tasks.count(), count)));
  });
}

std::string remedy_for_narrowness(const Stage& stage) {
  if (stage.totals.shuffle_read_mb > 0) {
    return stage.task_count == 1
               ? "Look for coalesce(1), repartition(1), a limit, or a window with no partitionBy."
               : "Give its repartition, or the call that shuffles, more partitions.";
  }
  if (stage.totals.input_mb > 0 && stage.totals.input_mb < little_input_mb * stage.task_count)
    return "It reads little, so the time goes into computing or starting up; if the former, repartition "
           "after reading.";
  if (stage.totals.input_mb > 0 && stage.cache_source < 0)
    return "Use more files, or a format that can be split (gzip cannot), or repartition after reading.";
  return "Give its source more partitions, as with partitionColumn for JDBC, or repartition after reading.";
}

/// Where only the code or the files can change it.
std::optional<Remedy> more_tasks(const Subject& subject, bool of_one_task) {
  const std::vector<int> stages = stages_by(subject, [&](const StageWork& work) {
    const bool is_meant = (work.tasks.count() == 1) == of_one_task && key_that_divides(subject, work).empty();
    return is_meant && leaves_slots_idle(subject, work) ? work.tasks.longest_s() : 0;
  });
  if (stages.empty()) return std::nullopt;
  const StageWork& worst = subject.as_it_is.workload.stages[stages.front()];
  Finding finding = finding_in(subject, stages, of_one_task ? "single_task" : "few_partitions",
                               narrowness_of(subject, worst));
  finding.text += " " + remedy_for_narrowness(subject.stage_of(worst));
  return reworking(std::move(finding), stages,
                   [slots = subject.shape.slots](StageWork& stage) { divide(stage, slots); });
}

std::optional<Remedy> fewer_tasks(const Subject& subject) {
  const int slots = subject.shape.slots;
  const std::vector<StageWork>& all = subject.as_it_is.workload.stages;
  std::vector<int> stages = stages_by(subject, [&](const StageWork& work) {
    const bool are_tiny = work.tasks.count() >= many_waves * slots && work.tasks.mean_s() < 2 * tiny_task_s &&
                          median(work.tasks.seconds()) < tiny_task_s;
    return are_tiny ? work.work_s() : 0;
  });
  if (stages.empty()) return std::nullopt;
  const StageWork& worst = all[stages.front()];
  const std::string key = key_that_divides(subject, worst);
  std::erase_if(stages, [&](int index) { return key_that_divides(subject, all[index]) != key; });

  // The setting holds for every shuffle, so the largest one decides how far it can come down.
  double largest_mb = 0;
  for (const StageWork& work : all) {
    if (!key.empty() && (work.sql.query >= 0) == (key == shuffle_partitions))
      largest_mb = std::max(largest_mb, subject.stage_of(work).totals.shuffle_read_mb);
  }
  const double waves = std::ceil(subject.heaviest_input() * largest_mb / (usual_advised_mb / 2) / slots);
  const int count = slots * static_cast<int>(std::clamp<double>(waves, tasks_per_slot, 1e3));
  if (2 * count > worst.tasks.count()) return std::nullopt;
  Finding finding = finding_in(subject, stages, "small_tasks",
                               fmt::format("has {} tasks of about {:.0f} ms, too short to be worth starting.",
                                           worst.tasks.count(), 1e3 * median(worst.tasks.seconds())));
  const bool reads_files = subject.stage_of(worst).totals.input_mb > 0;
  finding.text += key.empty()
                      ? (reads_files ? " Compact its files, or coalesce it." : " Give it fewer partitions.")
                      : fmt::format(" Lower {} to {}.", key, count);
  if (!key.empty()) finding.settings[key] = std::to_string(count);
  return reworking(std::move(finding), stages, [count](StageWork& stage) {
    const double gained_s =
        (1 - work_in_a_tiny_task) * median(stage.tasks.seconds()) * (stage.tasks.count() - count);
    const double each_s = (stage.tasks.total_s() - gained_s) / count;
    stage.tasks = Durations{std::vector<float>(count, static_cast<float>(each_s))};
    stage.stretch.width = count;
    fix_count(stage, count);
  });
}

}  // namespace

std::vector<Remedy> partition_remedies(const Subject& subject) {
  std::vector<Remedy> remedies;
  for (const std::optional<Remedy>& remedy :
       {skew_remedy(subject), more_partitions(subject, shuffle_partitions),
        more_partitions(subject, default_parallelism), more_tasks(subject, true), more_tasks(subject, false),
        fewer_tasks(subject)}) {
    if (remedy) remedies.push_back(*remedy);
  }
  return remedies;
}

}  // namespace pacer::savings
