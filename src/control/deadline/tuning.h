#pragma once

#include <array>

namespace pacer {

/// The constants of the policy `forecast`; those of its outlook serve the other policies' forecasts too.
/// docs/results/steering.md tells on what they were chosen.
struct ForecastTuning {
  // The prior of the hazards, which journals soon outweigh: it counts for a few runs and a few surprises.
  static constexpr double prior_runs = 5;
  static constexpr double prior_surprises = 2;
  static constexpr double slowdowns_per_run = 0.33;
  static constexpr double losses_per_run = 0.03;
  static constexpr double spot_losses_per_run = 0.25;
  static constexpr double larger_inputs_per_run = 0.33;
  static constexpr double announced_discount = 1.0 / 2;
  static constexpr double surprise_size = 0.18;  ///< The mean logarithm of a surprise's factor.

  // What a schedule risks.
  /// A slowdown is answered after this many of its tasks, and this many memories of the pace.
  static constexpr double tasks_to_notice = 1;
  static constexpr double memories_to_notice = 2;
  /// The deviation of a last wave's end, as a share of its longest task's.
  static constexpr double last_wave_doubt = 0.4;
  static constexpr double exit_doubt = 1.5;  ///< Of the moment at which the end is seen, in periods.
  static constexpr double boot_doubt = 0.15;

  // Searching for a schedule.
  static constexpr int phases_planned = 16;
  /// A node is ordered this share of a boot early, less this share of the time that the run has to spare.
  static constexpr double boot_spread = 0.2;
  static constexpr double room_for_late_boots = 0.1;
  static constexpr int most_sizes_replayed = 15;
  /// The prices of time that are tried: the least in workers, the most in largest clusters.
  static constexpr double cheapest_time = 0.5;
  static constexpr double dearest_time = 8;
  static constexpr double time_price_step = 2;

  // Choosing a size.
  /// Each (1 − confidence) of risk is worth this share of the run's cost.
  static constexpr double price_of_risk = 0.25;
  /// And this much more, beyond what the confidence allows.
  static constexpr double price_of_excess_risk = 0.4;
  /// When the deadline is lost, a node is bought only if the job ends this share of the time left sooner.
  static constexpr double least_help = 0.02;
  static constexpr double lost_above = 0.9;  ///< A chance of missing, as is the next.
  static constexpr double at_risk_above = 0.25;
  static constexpr int sizes_sampled = 7;

  // Changing the size.
  /// A change must gain this share of the run's cost, or it is noise.
  static constexpr double least_gain = 0.01;
  static constexpr double least_saving = 0.02;
  /// Near the end, a saving counts against what is left to pay.
  static constexpr double least_saving_of_the_rest = 0.15;
  /// For this many boots after an order, its nodes would be ordered again with this chance if they went.
  static constexpr double boots_on_trial = 2;
  static constexpr double second_boot_chance = 0.5;
  /// Growth for a slowdown waits one decision while a new node could still work for this many periods.
  static constexpr double periods_to_spare = 15;
  static constexpr double notable_slowdown = 1.1;
  /// Most of an error in the measured pace is seen and corrected by later decisions.
  static constexpr double lasting_pace_doubt = 0.2;
  static constexpr double most_lasting_doubt = 0.05;
  static constexpr double doubt_without_stages = 0.25;
  /// Without a history the first tasks mislead, as they include the warm-up.
  static constexpr double enough_progress = 0.15;

  // The opening.
  static constexpr int size_without_history = 2;
  /// Workers wait for the first stage for at most this share of a boot, and this share of the slack.
  static constexpr double longest_wait_to_see = 0.4;
  static constexpr double slack_spent_to_see = 0.25;
  /// A start that is later than this many times the usual tells that nodes are slow to come tonight.
  static constexpr double usual_boot_spread = 1.2;
  static constexpr double most_boot_lateness = 2;

  // What the history leads one to expect. A dispersion is the standard deviation of a stage's log task times.
  static constexpr double least_parallel_share = 0.1;
  static constexpr double least_dispersion = 0.06;
  static constexpr double least_dispersion_of_few = 0.12;
  static constexpr double most_dispersion = 0.6;
  static constexpr double unknown_dispersion = 0.4;
  static constexpr double unknown_task_s = 1;
  static constexpr double doubt_without_history = 0.3;
  static constexpr double least_scatter = 0.015;
  static constexpr double skewed_at = 4;  ///< Times its stage's median task.
  static constexpr double usual_likeness = 0.5;
  static constexpr double likeness_prior_weight = 0.1;
  static constexpr int least_tasks_compared = 6;
  static constexpr double stage_doubt_prior_weight = 1;
  static constexpr double most_stage_doubt = 0.2;

  // Measuring the pace.
  /// Tasks older than this share of the deadline say little about the cluster's speed now.
  static constexpr double memory_share = 0.08;
  static constexpr double least_memory_in_tasks = 1.5;
  /// A stage's last few tasks keep this much weight, however old they are.
  static constexpr int least_recent_tasks = 4;
  static constexpr double least_recency = 0.5;
  /// Shares of the memory. A shorter one overrules it if the log of its pace differs by this much, and by
  /// this many standard errors.
  static constexpr std::array shorter_memories = {1.0 / 3, 1.0 / 9};
  static constexpr double least_change = 0.08;
  static constexpr double least_change_beside_a_start = 0.3;
  static constexpr double change_significance = 2.5;
  /// How far one stage strays from its history for reasons of its own, as a deviation of log time.
  static constexpr double stage_doubt = 0.08;
  /// The cluster's speed may have changed by this much at any time, whatever earlier tasks showed.
  static constexpr double drift = 0.12;
  /// A model's doubt beyond this is of how single stages scale, and not of the speed of all.
  static constexpr double most_shared_doubt = 0.1;
  /// Code and data do change, so past this many deviations a prior widens to hold what is seen.
  static constexpr double surprise = 3;
  /// In dispersions: one skewed task pulls no harder than one that is a little slow.
  static constexpr double most_pull = 2.5;
  static constexpr double warmup_scatter = 0.4;
  static constexpr double timing_scatter_s = 0.05;
  static constexpr double cold_scatter_s = 0.7;  ///< Of the first task on a new executor's slot.
  /// A stage that is far quicker than before has more likely changed than the cluster has.
  static constexpr double plausible_speedup = 0.85;
  /// Beyond this, a slowdown is likelier the stage's own than the cluster's, and leaves warm-up as it was.
  static constexpr double plausible_slowdown = 1.5;
  /// A small lookup table says little about the main input: this share of all that is read must be in sight.
  static constexpr double least_input_seen = 0.05;
  static constexpr double input_tolerance = 0.06;  ///< Around an announced input.

  // A task that is more than `overdue_deviations` late goes on for a further share of its time so far.
  static constexpr double overdue_deviations = 3;
  static constexpr double overrun_per_lateness = 0.3;
  static constexpr double most_overrun = 0.5;

  // Slow nodes.
  static constexpr double clearly_slow = 1.8;
  static constexpr double slow_significance = 3.5;
  static constexpr double node_scatter = 0.1;
  static constexpr double peer_quantile = 0.4;

  // Checking a growth of at least this factor: it fell short if task time rose as a power between these.
  static constexpr double least_growth_checked = 1.15;
  static constexpr double least_crowding = 0.4;
  static constexpr double most_crowding = 1.1;

  // The rest of the job.
  /// With nothing to go by, as much again as this share of the work in sight is assumed to follow it.
  static constexpr double unseen_share = 0.25;
  static constexpr double unseen_discount_with_history = 0.4;
  /// A boot or a pause of the driver always has this share of its usual time still to go.
  static constexpr double least_wait_left = 0.1;
  /// The chance that a drained node's shuffle output is not moved in time, and is computed again.
  static constexpr double recompute_risk = 0.05;
  /// A drain's time, as a share of a boot's.
  static constexpr double drain_share = 0.15;
};

}  // namespace pacer
