#include "core/platform.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/text.h"

namespace pacer {
namespace {

constexpr double mib_in_a_gib = 1024;

/// The kubelet and the daemon sets, so that a pod which asks for all of a node's cores never starts.
constexpr double cores_kept_by_kubernetes = 0.5;

/// From EMR's defaults for yarn.nodemanager.resource.memory-mb.
double emr_room_mib(const InstanceType& type) {
  const size_t generation = type.name.find_first_of("0123456789");
  const bool counts_decimal_gb = generation != std::string::npos && type.name[generation] >= '6';
  const double memory_mib = type.memory_gib * (counts_decimal_gb ? 976 : mib_in_a_gib);
  return std::max(0.75 * memory_mib, memory_mib - 8 * mib_in_a_gib);
}

/// GKE's rule for allocatable memory, which keeps back more than EKS's does.
double kubernetes_room_mib(const InstanceType& type) {
  constexpr double eviction_and_daemons_gib = 0.5;
  double left_gib = type.memory_gib;
  double kept_gib = eviction_and_daemons_gib;
  for (const auto& [gib, share] :
       {std::pair{4.0, 0.25}, {4.0, 0.2}, {8.0, 0.1}, {112.0, 0.06}, {1e9, 0.02}}) {
    kept_gib += share * std::min(gib, left_gib);
    left_gib -= std::min(gib, left_gib);
  }
  return (type.memory_gib - kept_gib) * mib_in_a_gib;
}

bool is_offered_on_emr(const InstanceType& type) {
  if (type.name == "m4.large" || type.name == "c4.large") return true;
  return type.name.ends_with("xlarge") && !type.is_burstable() && type.family() != "a1";
}

}  // namespace

std::string name_of(Platform platform) {
  constexpr std::array names = {"",    "local mode", "standalone", "YARN",          "Kubernetes",
                                "EMR", "Dataproc",   "Databricks", "EMR Serverless"};
  const auto index = static_cast<size_t>(platform);
  return index < names.size() ? names.at(index) : "";
}

std::optional<PlatformTerms> terms_of(Platform platform) {
  // The fees are list prices for a general-purpose type of 4 vCPUs; Databricks' is that of jobs compute.
  switch (platform) {
    case Platform::Emr:
      return PlatformTerms{Seconds{420}, 0.25};
    case Platform::Dataproc:
      return PlatformTerms{Seconds{120}, 0.2};
    case Platform::Databricks:
      return PlatformTerms{Seconds{300}, 0.55};
    default:
      return std::nullopt;
  }
}

double room_mb_on(const InstanceType& type, const ExecutorShape& shape, Platform platform) {
  // Any node may get the application master, so each must have room for it.
  const double memory_mib = type.memory_gib * mib_in_a_gib;
  switch (platform) {
    case Platform::Yarn:  // The usual way to rent it is EMR.
    case Platform::Emr:
      return emr_room_mib(type) - shape.master_mb;
    case Platform::Dataproc:
      return 0.8 * memory_mib - shape.master_mb;
    case Platform::Kubernetes:
      return kubernetes_room_mib(type);
    case Platform::Databricks:
      return std::ceil(0.8 * (0.97 * memory_mib - 4800));
    default:
      return memory_mib;
  }
}

int worker_memory_mb(const InstanceType& type) {
  // Spark keeps a GiB back. The planner keeps a tenth, which is less on small types.
  const double memory_mib = mib_in_a_gib * type.memory_gib;
  return static_cast<int>(std::max(memory_mib - mib_in_a_gib, memory_mib / (1 + usual_overhead_factor)));
}

int executors_on(const InstanceType& type, const ExecutorShape& shape, Platform platform) {
  double count = std::max(1.0, type.vcpus) / shape.cores;
  if (platform == Platform::Kubernetes) {
    const double reserved = shape.requested_cores > 0 ? shape.requested_cores : shape.cores;
    count = std::min(count, (type.vcpus - cores_kept_by_kubernetes) / reserved);
  }
  if (type.memory_gib > 0) {
    // Databricks keeps the overhead back itself.
    const int each_mb = shape.container_mb() - (platform == Platform::Databricks ? shape.overhead_mb : 0);
    count = std::min(count, room_mb_on(type, shape, platform) / each_mb);
    if (platform == Platform::Standalone)
      count = std::min(count, 1.0 * worker_memory_mb(type) / shape.heap_mb);
  }
  // A type that may have GPUs is trusted with one executor.
  if (shape.gpus > 0) count = std::min(count, type.gpus.value_or(shape.gpus) / shape.gpus);
  return static_cast<int>(std::clamp(count, 0.0, 4096.0));
}

bool is_offered_on(const InstanceType& type, Platform platform) {
  const Vendor vendor = type.vendor();
  if (vendor == Vendor::Unknown) return true;
  switch (platform) {
    case Platform::Yarn:
      return vendor != Vendor::Amazon || is_offered_on_emr(type);
    case Platform::Emr:
      return vendor == Vendor::Amazon && is_offered_on_emr(type);
    case Platform::Dataproc:
      return vendor == Vendor::Google;
    default:
      return true;
  }
}

}  // namespace pacer
