#pragma once

namespace pacer {

/// The constants of the controllers `pi`, `event` and `strict`. The rules for busy nodes were tuned on the
/// simulated backtest of two public days of Facebook's Hadoop traces, the same days for which
/// docs/results/holding.md gives its figures. Those for events without busy nodes and for small clusters were
/// chosen on random plants like those of tests/control/service. How the others were found is not recorded.
struct HoldTuning {
  // Shares of the target.
  static constexpr double tolerated_excess = 0.012;
  static constexpr double large_event = 0.125;
  static constexpr double unreachable_excess = 0.05;

  // In nodes.
  /// How much further than to a whole node the need must fall before one goes.
  static constexpr double shrink_hysteresis = 0.6;
  static constexpr double least_event_nodes = 2;
  /// The sensor's noise may move the size by this much, or by this share of it.
  static constexpr double tolerable_jitter_nodes = 0.3;
  static constexpr double tolerable_jitter_share = 0.015;

  /// The share of the way to the PI's size that the smoothed size goes in a step.
  static constexpr double smoothing_rate = 0.3;

  // Events where the sensor does not know the busy nodes. An upset is the worst recent error, in nodes.
  static constexpr double upset_memory = 4;       ///< In settling times.
  static constexpr double shrink_patience = 1.5;  ///< Likewise.
  static constexpr double growth_gap_per_upset = 0.2;
  static constexpr double growth_gap_per_jitter = 2.5;
  static constexpr double lead_per_upset = 0.3;
  static constexpr double most_lead_share = 0.5;  ///< Of the need.
  /// In large events: the most that the size may lead the need by, and so the least gap to shrink it at once.
  static constexpr double most_lead = 1.5;

  // Small clusters.
  /// Up to this size, one node is as much as the share that a busy cluster keeps spare.
  static constexpr int small_cluster = 5;
  /// A lack of this share of the size is an event, even if that is under `least_event_nodes`.
  static constexpr double small_event_share = 0.5;
  /// In settling times: by then the service time shows nearly all of the last resize.
  static constexpr double room_patience = 2;

  // Fitting the plant again.
  static constexpr double far_from_operating_point = 1.4;  ///< As a ratio of nodes, or of clients.
  static constexpr int refit_readings = 240;
  static constexpr int refit_every = 40;
  static constexpr double refit_least_fit = 0.7;

  // A queue's service time swings widely, so time under the aim counts for less than time over it, and it
  // takes more to be an event.
  static constexpr double slack_weight = 0.25;
  static constexpr double large_queue_event = 0.28;  ///< As a share of the size.
  static constexpr double strict_event_divisor = 3;

  // The rules for busy nodes.
  static constexpr double saturated_share = 0.95;
  /// The share of the way to the present value that each of the guard's averages goes in a step.
  static constexpr double swing_rate = 1.0 / 60;
  static constexpr double clients_rate = 1.0 / 15;
  static constexpr double busy_rate = 0.15;
  /// One step from 10 clients to 20 is no burstiness.
  static constexpr double largest_swing = 0.3;
  static constexpr double margin_per_swing = 10;
  static constexpr double strict_caution = 1.5;  ///< Multiplies that margin.
  /// The most nodes for each that was busy, while some slots are free and while none is.
  static constexpr double spare_ratio = 1.2;
  static constexpr double most_growth = 3;
};

}  // namespace pacer
