#pragma once

#include <string>

#include "core/catalog.h"
#include "core/executor_shape.h"
#include "core/units.h"

namespace pacer {

/// What runs Spark's executors. Stored by number.
enum class Platform {
  Unknown,
  Local,
  Standalone,
  Yarn,
  Kubernetes,
  Emr,
  Dataproc,
  Databricks,
  EmrServerless
};

/// As its users write it; empty if it is unknown.
[[nodiscard]] std::string name_of(Platform platform);

/// What a service that rents whole clusters is usually like.
struct PlatformTerms {
  Seconds boot{};
  double fee = 0;  ///< As a share of the machines' on-demand price.
};

/// Nothing for a platform that people run themselves.
[[nodiscard]] std::optional<PlatformTerms> terms_of(Platform platform);

/// What the platform leaves of a node's memory for executors, in MiB. An unknown one leaves all.
[[nodiscard]] double room_mb_on(const InstanceType& type, const ExecutorShape& shape, Platform platform);

/// What a standalone Worker on that type offers for executors' heaps, in MiB.
[[nodiscard]] int worker_memory_mb(const InstanceType& type);

/// How many executors of that shape start on one node. What is not known of the type is no limit.
[[nodiscard]] int executors_on(const InstanceType& type, const ExecutorShape& shape, Platform platform);

/// Whether one can have that type there, as far as its name tells.
[[nodiscard]] bool is_offered_on(const InstanceType& type, Platform platform);

}  // namespace pacer
