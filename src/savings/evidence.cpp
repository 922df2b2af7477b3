#include "savings/evidence.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <regex>

#include "core/memory_advice.h"
#include "core/text.h"

namespace pacer::savings {
namespace {

constexpr std::array sizing_keys = {"spark.executor.instances",
                                    "spark.cores.max",
                                    "spark.dynamicAllocation.enabled",
                                    "spark.dynamicAllocation.maxExecutors",
                                    "spark.dynamicAllocation.minExecutors",
                                    "spark.dynamicAllocation.initialExecutors",
                                    "spark.default.parallelism"};

/// A busy cluster may grant a few executors less than it did the night before.
constexpr double same_count_within = 0.15;

bool sets_the_size(const std::string& key) {
  return std::ranges::find(sizing_keys, key) != sizing_keys.end();
}

/// The same however it was spelt.
std::string value_in(const KnownRun& run, const std::string& key) {
  const auto found = run.digest.settings.find(key);
  if (found == run.digest.settings.end()) return "";
  const std::optional<int> size_mb =
      key.ends_with("emory") || key.ends_with("Overhead") ? spark_size_mb(found->second) : std::nullopt;
  return size_mb ? spark_size(*size_mb) : lower(trim(found->second));
}

/// The size of a run that pacer steers is none of its settings.
std::vector<std::string> differing_keys(const KnownRun& one, const KnownRun& other) {
  if (!one.is_logged || !other.is_logged) return {};
  SparkSettings all = one.digest.settings;
  all.insert(other.digest.settings.begin(), other.digest.settings.end());
  std::vector<std::string> keys;
  for (const auto& [key, value] : all) {
    const bool is_moot =
        key == "spark.pacer.deadline" || (sets_the_size(key) && (one.is_steered || other.is_steered));
    const auto cannot_tell = [&, &key = key](const KnownRun& run) {
      return run.digest.lacks_newer_settings && value_in(run, key).empty();
    };
    if (!is_moot && !cannot_tell(one) && !cannot_tell(other) && value_in(one, key) != value_in(other, key))
      keys.push_back(key);
  }
  return keys;
}

bool has_a_size_of_its_own(const KnownRun& run) {
  return !run.is_steered && !run.run.resized && value_in(run, "spark.dynamicAllocation.enabled") != "true";
}

bool differ_in_count(const KnownRun& one, const KnownRun& other, double within) {
  if (!has_a_size_of_its_own(one) || !has_a_size_of_its_own(other)) return false;
  const auto [fewer, more] = std::minmax(one.digest.executors, other.digest.executors);
  return more - fewer > within * more;
}

}  // namespace

std::vector<std::string> differences(const KnownRun& before, const KnownRun& after) {
  const auto shown = [](const std::string& value) { return value.empty() ? "unset" : value; };
  std::vector<std::string> found;
  if (before.is_steered != after.is_steered)
    found.emplace_back(after.is_steered ? "steered by pacer" : "no longer steered by pacer");
  const std::vector<std::string> keys = differing_keys(before, after);
  const bool is_resized = differ_in_count(before, after, keys.empty() ? same_count_within : 0);
  if (is_resized) {
    found.push_back(fmt::format("{} to {}", before.digest.executors,
                                counted(after.digest.executors, after.is_logged ? "executor" : "node")));
  }
  const std::string& was = before.run.instance_type;
  const std::string& is = after.run.instance_type;
  if (!was.empty() && !is.empty() && lower(was) != lower(is))
    found.push_back(fmt::format("{} to {}", was, is));
  for (const std::string& key : keys) {
    if (is_resized && (key == "spark.executor.instances" || key == "spark.cores.max")) continue;
    found.push_back(
        fmt::format("{} {} to {}", key, shown(value_in(before, key)), shown(value_in(after, key))));
  }
  return found;
}

bool differ_only_in_size(const KnownRun& one, const KnownRun& other) {
  return lower(one.run.instance_type) == lower(other.run.instance_type) &&
         std::ranges::all_of(differing_keys(one, other), sets_the_size);
}

std::vector<Runs> periods_of(const Evidence& evidence) {
  std::vector<Runs> periods;
  for (const KnownRun& known : evidence.runs) {
    if (!known.run.flaw.empty()) continue;
    if (periods.empty() || !differences(*periods.back().back(), known).empty()) periods.emplace_back();
    periods.back().push_back(&known);
  }
  return periods;
}

SparkSettings ever_changed(const Evidence& evidence, const KnownRun& latest) {
  // The text comes from a log and goes into the user's shell.
  static const std::regex plain{R"(\w[\w.]*)"};
  SparkSettings changed;
  for (const KnownRun& earlier : evidence.runs) {
    for (const std::string& key : differing_keys(earlier, latest)) {
      const std::string value = value_in(latest, key);
      if (key != "spark.submit.deployMode" && std::regex_match(value, plain)) changed[key] = value;
    }
  }
  return changed;
}

}  // namespace pacer::savings
