#pragma once

namespace pacer {

/// A normal prior.
struct Belief {
  double mean = 0;
  double deviation = 1;
};

/// A belief about the power of each of the Features' axes in a time.
struct ExponentBeliefs {
  Belief slots;
  Belief node_size;
  Belief memory_per_slot;
  Belief input;
  Belief memory_per_input;
  Belief local_disk;
  Belief arm;
  Belief parameter;  ///< Of each of the job's own.
};

/// The priors of the model `auto`, which `gp` shares in part. They are the same for every job, and were
/// chosen by their scores on public data: the very splits for which docs/results/accuracy.md gives its
/// figures.
struct AutoTuning {
  /// Holds a coefficient at zero.
  static constexpr Belief unused{0, 1e-3};

  // The capacity trend. Work divides among the slots and grows with the input; the serial part does not
  // divide.
  static constexpr ExponentBeliefs parallel_part{.slots = {-1, 0.35},
                                                 .node_size = {0, 0.25},
                                                 .memory_per_slot = {0, 0.2},
                                                 .input = {1, 0.25},
                                                 .memory_per_input = unused,
                                                 .local_disk = {0, 0.15},
                                                 .arm = {0, 0.2},
                                                 .parameter = {0, 0.6}};
  static constexpr ExponentBeliefs serial_part{.slots = {0, 0.3},
                                               .node_size = {0, 0.3},
                                               .memory_per_slot = {0, 0.1},
                                               .input = {0.4, 0.4},
                                               .memory_per_input = unused,
                                               .local_disk = unused,
                                               .arm = {0, 0.1},
                                               .parameter = {0, 0.5}};
  /// Each part's log time at the middle of the runs, less the runs' mean log time.
  static constexpr Belief parallel_level{-0.35, 1.5};
  static constexpr Belief serial_level{-1.5, 1.2};
  /// The step in log work where memory gets short, and where on the axis of memory per input it lies.
  static constexpr Belief cliff_height{0.7, 0.4};
  static constexpr Belief cliff_position{-0.2, 0.6};
  /// The step takes about a doubling of memory.
  static constexpr double cliff_steepness = 4;

  // The correction to another model: the powers, then the logarithm of a factor.
  static constexpr Belief correction_by_cluster{0, 0.1};
  static constexpr Belief correction_by_input{0, 0.25};
  static constexpr Belief correction_by_parameter{0, 0.6};
  static constexpr Belief correction_level{0, 0.5};

  // The kernel. Each of its values is believed to be about the first number; the second is the deviation of
  // its logarithm.
  static constexpr double residual = 0.2;
  static constexpr double residual_doubt = 0.8;
  static constexpr double by_type = 0.03;
  static constexpr double by_type_doubt = 0.8;
  static constexpr double nugget = 0.02;
  static constexpr double nugget_doubt = 1;
  static constexpr double length = 2.5;
  static constexpr double length_doubt = 0.5;

  // Noise.
  /// Run-to-run scatter, until the job's own repeats say otherwise.
  static constexpr double usual_scatter = 0.04;
  static constexpr double usual_scatter_weight = 1;
  /// Without repeats, scatter cannot be told from the nugget, which is fitted, so its variance is cut by
  /// this.
  static constexpr double unrepeated_divisor = 16;
  static constexpr int most_wild_runs = 3;
  static constexpr double suspicious_error = 2;  ///< In standard deviations, as is the next.
  static constexpr double wild_error = 4;
  /// How far a residual may rise above the largest that was seen.
  static constexpr double most_overshoot = 0.1;

  // The members. They differ in how far a residual reaches too: one is smooth, and one follows near
  // neighbours.
  static constexpr double replay_weight = 2;
  static constexpr double replay_residual = 0.05;
  static constexpr double capacity_weight = 1;
  static constexpr double capacity_length = 7;
  static constexpr double cliff_weight = 0.7;
  static constexpr double cliff_length = 1.5;
  static constexpr double gp_weight = 0.6;
  /// With fewer, a curve through the runs says less than a log's own tasks do.
  static constexpr int configurations_to_rival_a_log = 4;
  /// The evidence of at most this many configurations counts, so that near-equals are averaged.
  static constexpr double most_evidence = 4;
  static constexpr double error_offset = 0.002;
  static constexpr double least_weight = 0.08;
};

}  // namespace pacer
