#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "advise/pricing.h"

namespace pacer {

/// A target, as far as a plan depends on it.
struct Venue {
  Platform platform = Platform::Unknown;
  std::optional<InstanceType> only_type;
  Seconds minimum_charge{};
  int least_nodes = 1;
  int most_nodes = 1;
  std::function<Seconds(Services& services, const std::string& job, bool is_spot)> boot;
};

/// Fills in what the request leaves open with the boot, fee, driver and market of the platform that a log ran
/// on. Returns a note of what it took; empty if nothing.
[[nodiscard]] std::string take_terms_of(const Origin& origin, const Catalog& catalog, bool is_priced,
                                        MarketRequest& request);

/// The types to choose from, and what a user should know of that.
struct TypeChoice {
  std::vector<InstanceType> types;
  std::vector<InstanceType> foreign;  ///< They would suit, but for their architecture.
  std::vector<std::string> notes;
};

/// Those that the request names; else those of the price list that suit the jobs; else the machines that the
/// jobs ran on. Throws InputError if there is none, or if their costs have different units.
[[nodiscard]] TypeChoice choose_types(const MarketRequest& request, const Catalog& catalog,
                                      const std::vector<PlannedJob>& jobs);

}  // namespace pacer
