#include "savings/observations.h"

#include <fmt/core.h>

#include "advise/steered_plan.h"
#include "core/statistics.h"
#include "core/text.h"
#include "savings/sizing.h"

namespace pacer::savings {
namespace {

constexpr int timeline_parts = 60;
constexpr double notable_share = 0.2;
constexpr double notable_s = 60;
constexpr double least_failed_s = 10;
/// Dynamic allocation lets an executor go after this, unless it is told otherwise.
constexpr double usual_idle_timeout_s = 60;
constexpr Seconds usual_arrival{30};
constexpr double shortest_steered_s = 300;
constexpr double least_steering_gain = 0.1;

/// The times in which no task ran.
struct Pauses {
  double total_s = 0;
  double longest_s = 0;
  const Stage* after_longest = nullptr;  ///< Null if the run ends with it.
};

Pauses pauses_in(const Trace& log) {
  std::vector<std::tuple<double, double, const Stage*>> spans = {{log.end_s, log.end_s, nullptr}};
  for (const Stage& stage : log.stages) {
    for (const Task& task : stage.tasks) spans.emplace_back(task.start_s, task.end_s(), &stage);
  }
  std::ranges::sort(spans);
  Pauses pauses;
  double busy_until_s = 0;
  for (const auto& [from_s, to_s, stage] : spans) {
    const double pause_s = std::max(0.0, from_s - busy_until_s);
    pauses.total_s += pause_s;
    if (pause_s > pauses.longest_s)
      std::tie(pauses.longest_s, pauses.after_longest) = std::tie(pause_s, stage);
    busy_until_s = std::max(busy_until_s, to_s);
  }
  return pauses;
}

std::optional<Finding> drivers_own_time(const Subject& subject) {
  const Trace& log = subject.log;
  Proposal prompt = subject.as_it_is;
  prompt.workload.tail_s = 0;
  for (StageWork& stage : prompt.workload.stages) stage.gap_s = 0;
  const Prospect without = subject.prospect(prompt, subject.shape.executors);
  const double own_s = log.end_s - without.time_s;
  if (own_s < notable_s || own_s < notable_share * log.end_s) return std::nullopt;

  const Pauses pauses = pauses_in(log);
  Finding finding{
      .kind = "driver",
      .text = fmt::format("For {} of its {}, no task runs. ", format_duration(Seconds{pauses.total_s}),
                          format_duration(Seconds{log.end_s})),
      .worth_s = own_s,
      .worth = subject.now().amount - without.amount};
  const std::string longest = format_duration(Seconds{pauses.longest_s});
  if (subject.is_a_session()) {
    return Finding{finding.kind,
                   finding.text + "It is an interactive session, so close it when it is not in use."};
  }
  if (const Stage* stage = pauses.after_longest) {
    finding.text += fmt::format(
        "The longest pause is {}, before stage {}{}. Look there for work or waiting in the driver, such as "
        "listing or moving files.",
        longest, stage->id, place_of(*stage));
    finding.stage = stage->id;
    finding.code = stage->call_site;
  } else {
    finding.text += fmt::format(
        "The longest pause is {}, at its end. Call spark.stop() as soon as Spark's work is done.", longest);
  }
  return finding;
}

/// Executors' time after they had had no task for `timeout_s`.
double overdue_s(const Trace& log, double timeout_s) {
  std::vector<std::vector<std::pair<double, double>>> spans(log.executors.size());
  for (const Stage& stage : log.stages) {
    for (const Task& task : stage.tasks) spans[task.executor].emplace_back(task.start_s, task.end_s());
  }
  double total_s = 0;
  for (size_t index = 0; index < spans.size(); ++index) {
    const Executor& executor = log.executors[index];
    if (executor.slots == 0) continue;
    double busy_until_s = std::max(0.0, executor.added_s);
    spans[index].emplace_back(busy_until_s + held_s(executor, log), 0);
    std::ranges::sort(spans[index]);
    for (const auto& [from_s, to_s] : spans[index]) {
      total_s += std::max(0.0, from_s - busy_until_s - timeout_s);
      busy_until_s = std::max(busy_until_s, to_s);
    }
  }
  return total_s;
}

std::optional<Finding> idle_executors(const Subject& subject) {
  const Trace& log = subject.log;
  if (log.origin.platform == Platform::Local || subject.typical.is_steered || subject.shape.executors == 1)
    return std::nullopt;
  double all_s = 0;
  for (const Executor& executor : log.executors) all_s += executor.slots > 0 ? held_s(executor, log) : 0;
  const double share = overdue_s(log, usual_idle_timeout_s) / std::max(1e-9, all_s);
  if (share < notable_share) return std::nullopt;

  Finding finding{.kind = "idle_executors", .worth = subject.now().amount.times(share)};
  finding.text = fmt::format("For {} of their time, executors had been without a task for over a minute. ",
                             in_percent(share));
  if (log.origin.platform == Platform::Databricks) {
    finding.text += subject.is_elastic() ? "Lower the cluster's minimum of workers."
                                         : "Autoscaling lets idle workers go.";
  } else if (subject.is_elastic()) {
    finding.text +=
        "Lower spark.dynamicAllocation.minExecutors or executorIdleTimeout, and unpersist what is no longer "
        "needed.";
  } else {
    finding.text += "Dynamic allocation lets go of those that hold no shuffle or cache.";
    finding.settings = {{"spark.dynamicAllocation.enabled", "true"},
                        {"spark.dynamicAllocation.shuffleTracking.enabled", "true"}};
  }
  return finding;
}

std::optional<Finding> failed_tasks(const Subject& subject) {
  const Trace& log = subject.log;
  double work_s = log.failed_tasks_s;
  double last_task_s = 0;
  for (const Stage& stage : log.stages) {
    work_s += task_time_s(stage);
    if (!stage.tasks.empty()) last_task_s = std::max(last_task_s, stage.tasks.back().end_s());
  }
  const double share = log.failed_tasks_s / std::max(1e-9, work_s);
  if (share < least_saving || log.failed_tasks_s < least_failed_s) return std::nullopt;
  const auto lost = std::ranges::count_if(log.executors, [&](const Executor& executor) {
    return executor.lost && executor.removed_s.value_or(INFINITY) < last_task_s;
  });
  const double worth_s = log.failed_tasks_s / subject.shape.slots;
  Finding finding{
      .kind = "failed_attempts",
      .text = fmt::format(
          "Attempts that failed took {} of all task time{}. Spark's page of the run shows their errors.",
          in_percent(share), lost > 0 ? ", and it lost " + counted(lost, "executor") : ""),
      .worth_s = worth_s,
      .worth = subject.now().amount.times(std::min(share, worth_s / log.end_s))};
  const std::vector<int> stages = stages_by(subject, [&](const StageWork& work) {
    double wasted_s = 0;
    for (const Task& task : subject.stage_of(work).tasks) wasted_s += task.wasted_s;
    return wasted_s;
  });
  if (stages.empty()) return finding;
  const Stage& worst = subject.stage_of(subject.as_it_is.workload.stages[stages.front()]);
  finding.stage = worst.id;
  finding.code = worst.call_site;
  finding.text += fmt::format(" Most are in stage {}{}.", worst.id, place_of(worst));
  return finding;
}

std::optional<Finding> failed_runs(const Subject& subject) {
  Amount spent;
  int failed = 0;
  int all = 0;
  for (const KnownRun& known : subject.evidence.runs) {
    if (&known < subject.current.front()) continue;
    ++all;
    if (known.run.flaw != run_failed) continue;
    ++failed;
    spent += subject.as_it_is.rates.amount_of(known.digest.holding);
  }
  if (failed == 0) return std::nullopt;
  return Finding{.kind = "failed_runs",
                 .text = fmt::format("{} of its last {} failed; 'pacer why' shows the cause of each.", failed,
                                     counted(all, "run")),
                 .worth = spent.times(1.0 / count_of(subject.current))};
}

std::optional<Finding> steering(const Subject& subject, const Prospect& advised) {
  const Platform platform = subject.log.origin.platform;
  if (platform == Platform::Local || platform == Platform::Databricks || subject.typical.is_steered ||
      subject.is_a_session() || subject.shape.executors == 1 || advised.time_s < shortest_steered_s)
    return std::nullopt;
  // The policy knows the job as it was logged, so it is set against a fixed size of that.
  const Prospect fixed = subject.prospect(subject.as_it_is, advised.executors);
  const Seconds deadline =
      subject.evidence.deadline.value_or(Seconds{(1 + subject.terms.slower) * subject.now().upper_s});
  InstanceType executor = subject.predictor.experience().latest().type;
  executor.price_per_hour = 1;
  const RunSpec spec{.deadline = deadline,
                     .confidence = subject.terms.confidence,
                     .max_nodes = std::max(advised.executors, subject.shape.executors),
                     .type = executor,
                     .slots_per_node = subject.shape.slots_per_executor,
                     .bill = {.minimum = {}, .master_type = InstanceType{.price_per_hour = 0}},
                     .join = usual_arrival,
                     .period = usual_period(deadline),
                     .drain_awaits_readers = true};
  const ClusterPlan plan{.cost = spec.bill.cost(executor, advised.executors, Seconds{fixed.time_s})};
  const std::optional<SteeredPlan> steered = steered_plan({.predictor = &subject.predictor}, plan, spec);
  if (!steered || steered->finish.time > deadline) return std::nullopt;
  // Dynamic allocation may hold less than a fixed size does.
  const double gain = 1 - (1 - steered->saving) * advised.executors * fixed.time_s *
                              subject.as_it_is.executor.cores /
                              (3600 * std::max(1e-12, fixed.amount.core_hours));
  if (std::min(gain, steered->saving) < least_steering_gain) return std::nullopt;
  return Finding{.kind = "steering",
                 .text = fmt::format("Steered by 'pacer run --attach', which holds executors only while they "
                                     "are needed, it would cost {} less again.",
                                     in_percent(std::min(gain, steered->saving))),
                 .worth = advised.amount.times(std::min(gain, steered->saving))};
}

std::optional<Finding> spot(const Subject& subject, const Prospect& advised) {
  const Rates& rates = subject.as_it_is.rates;
  std::optional<double> discount = subject.terms.spot_discount;
  if (!discount && rates.node() && rates.node()->spot_price_per_hour)
    discount = 1 - *rates.node()->spot_price_per_hour / rates.node()->price_per_hour;
  if (!discount || rates.currency().empty() || subject.log.origin.is_spot ||
      subject.log.origin.platform == Platform::Local)
    return std::nullopt;
  // A node that is taken back halfway loses half of its work.
  const double nodes = 1.0 * advised.executors / subject.executor_step();
  const double delay = 0.5 / nodes;
  const double drivers_cost = rates.amount_of(driver_holding_of(subject.log, advised.time_s)).money;
  const double fee = rates.node() ? terms_of(subject.log.origin.platform).value_or(PlatformTerms{}).fee : 0;
  const double discounted = *discount * (advised.amount.money - drivers_cost) / (1 + fee);
  const double gain = advised.amount.money - (advised.amount.money - discounted) * (1 + delay);
  const bool stays_in_time =
      !subject.evidence.deadline || advised.upper_s * (1 + delay) <= subject.evidence.deadline->count();
  if (gain < least_saving * advised.amount.money || !stays_in_time) return std::nullopt;
  return Finding{
      .kind = "spot",
      .text = fmt::format(
          "On spot machines it would cost {} less again, even if one were taken back in every run, "
          "which adds about {}.",
          in_percent(gain / advised.amount.money), format_duration(Seconds{delay * advised.time_s})),
      .worth = {.money = gain}};
}

void add_span(std::vector<float>& parts, double part_s, double from_s, double to_s, double height) {
  const auto part_at = [&](double time_s) {
    return static_cast<int>(std::clamp(time_s / part_s, 0.0, timeline_parts - 1.0));
  };
  for (int part = part_at(from_s); part <= part_at(to_s); ++part) {
    const double inside_s = std::min(to_s, (part + 1) * part_s) - std::max(from_s, part * part_s);
    parts[part] += static_cast<float>(height * std::max(0.0, inside_s) / part_s);
  }
}

}  // namespace

std::vector<Finding> observations(const Subject& subject, const Prospect& advised) {
  std::vector<Finding> findings;
  for (const std::optional<Finding>& finding :
       {drivers_own_time(subject), idle_executors(subject), failed_tasks(subject), failed_runs(subject),
        steering(subject, advised), spot(subject, advised)}) {
    if (finding) findings.push_back(*finding);
  }
  return findings;
}

Timeline timeline_of(const Trace& log) {
  Timeline timeline{std::vector<float>(timeline_parts), std::vector<float>(timeline_parts)};
  const double part_s = log.end_s / timeline_parts;
  for (const Executor& executor : log.executors)
    add_span(timeline.held_slots, part_s, executor.added_s, executor.removed_s.value_or(log.end_s),
             executor.slots);
  for (const Stage& stage : log.stages) {
    for (const Task& task : stage.tasks)
      add_span(timeline.used_slots, part_s, task.start_s, task.end_s(), stage.slots_per_task);
  }
  // Spark launches a slot's next task a little before it stamps the end of the last one.
  for (int part = 0; part < timeline_parts; ++part)
    timeline.used_slots[part] = std::min(timeline.used_slots[part], timeline.held_slots[part]);
  return timeline;
}

}  // namespace pacer::savings
