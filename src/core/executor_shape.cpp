#include "core/executor_shape.h"

#include <algorithm>
#include <cmath>

#include "core/errors.h"
#include "core/text.h"

namespace pacer {
namespace {

constexpr int least_overhead_mb = 384;
constexpr double largest_count = 1e6;

std::optional<double> amount_set(const FindSetting& find, const std::string& key) {
  const std::optional<double> amount = parse_number(trim(find(key).value_or("")));
  return amount ? std::optional{std::clamp(*amount, 0.0, largest_count)} : std::nullopt;
}

int cores_set(const FindSetting& find, const std::string& key, int otherwise) {
  return std::max(1, static_cast<int>(amount_set(find, key).value_or(otherwise)));
}

/// Kubernetes writes 3.5 cores as `3.5` or `3500m`.
double pod_cores_in(const std::string& text) {
  const bool is_in_thousandths = text.ends_with('m');
  const double amount = parse_number(text.substr(0, text.size() - (is_in_thousandths ? 1 : 0))).value_or(0);
  return std::clamp(is_in_thousandths ? amount / 1000 : amount, 0.0, largest_count);
}

}  // namespace

int ExecutorShape::slots() const {
  const int by_cores = cores / cores_per_task;
  if (gpus <= 0 || gpus_per_task <= 0) return by_cores;
  // A task never spans a GPU's remainder and the next one.
  const double by_gpus = gpus_per_task < 1 ? gpus * std::floor(1 / gpus_per_task) : gpus / gpus_per_task;
  return static_cast<int>(std::min<double>(by_cores, by_gpus));
}

std::optional<int> spark_size_mb(const std::string& text, double bare_unit_mb) {
  constexpr double most_mb = 1e8;
  const std::string size = lower(trim(text));
  const size_t digits = std::min(size.find_first_not_of("0123456789"), size.size());
  const std::optional<double> number = parse_number(size.substr(0, digits));
  if (!number) return std::nullopt;

  const std::string unit = size.substr(digits);
  double unit_mb = bare_unit_mb;
  if (!unit.empty()) {
    const size_t power = std::string_view{"bkmgtp"}.find(unit.front());
    const std::string rest = unit.substr(1);
    if (power == std::string::npos || !(rest.empty() || rest == "b" || rest == "i" || rest == "ib"))
      return std::nullopt;
    unit_mb = mib_in_a_byte * std::pow(1024, power);
  }
  return static_cast<int>(std::min(most_mb, *number * unit_mb));
}

int size_setting_mb(const FindSetting& find, const std::string& key, int otherwise, double bare_unit_mb) {
  const std::optional<std::string> text = find(key);
  // Only Spark knows what a ${reference} stands for.
  if (!text || contains(*text, "${")) return otherwise;
  if (const auto size_mb = spark_size_mb(*text, bare_unit_mb)) return *size_mb;
  throw InputError(
      {key, "it is not a size that Spark reads",
       "write a whole number and its unit, like 4g or 1536m, with no quotes or comment after it"});
}

int overhead_mb_of(const FindSetting& find, const std::string& prefix, int heap_mb) {
  // The names before Spark 2.3 still count, and EMR has a factor under them.
  const std::string old_prefix = "spark.yarn" + prefix.substr(prefix.find('.'));
  double factor = usual_overhead_factor;
  for (const std::string& owner : {std::string{"spark.kubernetes"}, old_prefix, prefix})
    factor = amount_set(find, owner + ".memoryOverheadFactor").value_or(factor);
  const int least_mb = size_setting_mb(find, prefix + ".minMemoryOverhead", least_overhead_mb);
  const int usual_mb = std::max(least_mb, static_cast<int>(std::min(factor, 10.0) * heap_mb));
  return size_setting_mb(find, prefix + ".memoryOverhead",
                         size_setting_mb(find, old_prefix + ".memoryOverhead", usual_mb));
}

int application_master_mb(const FindSetting& find, bool in_cluster) {
  const std::string prefix = in_cluster ? "spark.driver" : "spark.yarn.am";
  const int heap_mb = size_setting_mb(find, prefix + ".memory", in_cluster ? 1024 : 512);
  return heap_mb + overhead_mb_of(find, prefix, heap_mb);
}

ExecutorShape shape_set_by(const FindSetting& find) {
  ExecutorShape shape;
  shape.cores_per_task = cores_set(find, "spark.task.cpus", 1);
  shape.cores = cores_set(find, "spark.executor.cores", shape.cores_per_task);
  shape.requested_cores = pod_cores_in(find("spark.kubernetes.executor.request.cores").value_or(""));
  shape.gpus = amount_set(find, "spark.executor.resource.gpu.amount").value_or(0);
  shape.gpus_per_task = amount_set(find, "spark.task.resource.gpu.amount").value_or(0);
  shape.heap_mb = std::max(1, size_setting_mb(find, "spark.executor.memory", shape.heap_mb));
  shape.overhead_mb = overhead_mb_of(find, "spark.executor", shape.heap_mb);
  shape.python_mb = size_setting_mb(find, "spark.executor.pyspark.memory", 0);
  if (lower(trim(find("spark.memory.offHeap.enabled").value_or(""))) == "true")
    shape.off_heap_mb = size_setting_mb(find, "spark.memory.offHeap.size", 0, mib_in_a_byte);
  shape.master_mb = application_master_mb(find, find("spark.submit.deployMode") == "cluster");
  return shape;
}

}  // namespace pacer
