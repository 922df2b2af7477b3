#pragma once

#include <functional>
#include <optional>
#include <string>

namespace pacer {

/// What one of Spark's executors takes of a node, and how many tasks it runs. Sizes are in MiB.
struct ExecutorShape {
  int cores = 1;
  int cores_per_task = 1;
  double requested_cores = 0;  ///< What its pod reserves, if that is not `cores`.
  double gpus = 0;
  double gpus_per_task = 0;
  int heap_mb = 1024;
  int overhead_mb = 0;
  int off_heap_mb = 0;
  int python_mb = 0;
  int master_mb = 0;  ///< On YARN, the application master's container, which shares a node with executors.

  /// Zero if no task could start.
  [[nodiscard]] int slots() const;
  [[nodiscard]] int beside_heap_mb() const { return off_heap_mb + python_mb; }
  [[nodiscard]] int container_mb() const { return heap_mb + overhead_mb + beside_heap_mb(); }
};

/// Spark's own, where no setting says otherwise.
inline constexpr double usual_overhead_factor = 0.1;

/// Gives the value of one of Spark's settings, from a command or a log.
using FindSetting = std::function<std::optional<std::string>(const std::string& key)>;

/// With Spark's defaults for what is not set. Throws InputError for a size that Spark would refuse, as do the
/// next three.
[[nodiscard]] ExecutorShape shape_set_by(const FindSetting& find);

/// `prefix` is that of an executor's, the driver's or the application master's settings.
[[nodiscard]] int overhead_mb_of(const FindSetting& find, const std::string& prefix, int heap_mb);
[[nodiscard]] int size_setting_mb(const FindSetting& find, const std::string& key, int otherwise,
                                  double bare_unit_mb = 1);

/// In cluster mode that is the driver.
[[nodiscard]] int application_master_mb(const FindSetting& find, bool in_cluster);

/// A size as Spark writes it, such as `4g`. A bare number counts in `bare_unit_mb`.
[[nodiscard]] std::optional<int> spark_size_mb(const std::string& text, double bare_unit_mb = 1);

inline constexpr double mib_in_a_byte = 1 / (1024.0 * 1024);

}  // namespace pacer
