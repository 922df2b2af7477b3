#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace pacer {

inline const std::string node_hours = "node-hours";
inline const std::string core_hours = "core-hours";
inline const std::string usual_currency = "USD";

/// Whose type it is, going by its name.
enum class Vendor { Unknown, Amazon, Google, Azure };

/// Features that are not known are zero.
struct InstanceType {
  std::string name;  ///< Empty for the machines of a log that does not name them.
  double vcpus = 0;
  double memory_gib = 0;
  double price_per_hour = 1;  ///< With no price, cost reads as node-hours.
  std::optional<double> spot_price_per_hour;
  double local_disk_gb = 0;
  std::string architecture;            ///< "x86_64", "arm64", or empty.
  std::string cost_unit = node_hours;  ///< A currency, if it has a price.
  std::optional<double> gpus;          ///< Nothing if its list does not say.

  bool operator==(const InstanceType&) const = default;

  [[nodiscard]] bool is_priced() const { return cost_unit != node_hours && cost_unit != core_hours; }
  [[nodiscard]] Vendor vendor() const;
  /// In lower case: "m5" for "m5.large", "n2" for "n2-standard-4", "ds_v3" for "Standard_D4s_v3".
  [[nodiscard]] std::string family() const;
  /// Its speed lasts only while it has credit.
  [[nodiscard]] bool is_burstable() const;
  [[nodiscard]] std::string label() const { return name.empty() ? "as recorded" : name; }
};

/// Three letters, in upper case; nothing for other text.
[[nodiscard]] std::optional<std::string> currency_named(std::string_view text);

/// Amazon's and Google's names are in lower case, however they were typed. Others stay as they are.
[[nodiscard]] std::string type_name_of(std::string_view typed);

/// "x86_64" or "arm64", as a vendor's name for a type tells; else empty.
[[nodiscard]] std::string architecture_of_type(const std::string& name);

/// 1 if a vendor's name for a type tells that it has GPUs, 0 if that it has none; else nothing.
[[nodiscard]] std::optional<double> least_gpus_of_type(const std::string& name);

/// "x86_64" or "arm64" for Java's, Go's or Debian's word for it.
[[nodiscard]] std::string architecture_named(std::string_view word);

struct Catalog {
  std::vector<InstanceType> types;
  std::string dated;   ///< The day of the prices, YYYY-MM-DD, where known.
  std::string region;  ///< Likewise.

  /// Ignores letter case. Null if absent.
  [[nodiscard]] const InstanceType* find(const std::string& name) const;

  /// The listed type, or one with only this name.
  [[nodiscard]] InstanceType describe(const std::string& name) const;
};

}  // namespace pacer
