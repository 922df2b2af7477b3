#pragma once

#include <memory>
#include <optional>
#include <string>

#include "engine/daemons.h"
#include "target/machines.h"

namespace pacer {

/// A place where jobs run: `local`, or a table in pacer.toml. `machines` says who provides what pacer adds,
/// and `site.topology` what is there already.
struct Target {
  std::string name;
  std::string config_file;  ///< The one that it was read from, as an absolute path; empty if there was none.
  Machines machines;
  Site site;

  std::optional<InstanceType> only_type;  ///< Where the machines are not chosen from the price list.
  int most_nodes = 100'000;
  int bundled_nodes = 0;
  Seconds minimum_charge{};
  std::optional<std::string> architecture;  ///< This and the next two, where the user names none.
  std::optional<double> surcharge;
  std::string region;  ///< Whose prices apply; may be empty.

  Seconds boot{120};  ///< Until past runs tell.
  Seconds poll{2};
  Seconds join_timeout{600};
  Seconds lease{1800};
};

/// Jobs are submitted from this computer, and only the extra nodes come from the provider.
[[nodiscard]] bool submits_from_here(const Target& target);

/// `type` is the workers', and `home` the store's folder.
[[nodiscard]] std::unique_ptr<Cloud> open_cloud(const Target& target, const InstanceType& type,
                                                const std::filesystem::path& home);

/// For looking at a cluster that is there already; null if the target names none.
[[nodiscard]] std::unique_ptr<Daemons> existing_cluster(const Target& target);
/// How many nodes that has; zero if the target names none.
[[nodiscard]] int nodes_there(const Target& target);

[[nodiscard]] Seconds decision_period(const Target& target, Seconds deadline);

}  // namespace pacer
