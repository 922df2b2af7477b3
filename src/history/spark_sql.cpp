#include "history/spark_sql.h"

#include <charconv>

#include "core/statistics.h"
#include "core/text.h"

namespace pacer {
namespace {

/// As much as the plugin sends.
constexpr size_t longest_operator = 40;
constexpr uint32_t bits_in_a_set = 32;

/// Nothing if `text` does not start with a number of up to nine digits.
std::optional<int> leading_count(std::string_view text) {
  uint32_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc{} && end - text.data() <= 9 ? std::optional{static_cast<int>(number)}
                                                        : std::nullopt;
}

/// An operator counts by its first word, as the rest may name tonight's table. Stores hold these bits.
void add_operator(SqlPlace& place, std::string_view scope) {
  constexpr std::string_view key = R"("name":")";
  constexpr std::string_view fused = "WholeStageCodegen (";
  constexpr std::string_view letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
  const size_t at = scope.find(key);
  if (at == std::string_view::npos) return;
  const std::string_view name = scope.substr(at + key.size(), longest_operator);
  const std::string_view word = name.substr(0, name.find_first_not_of(letters));
  if (name.starts_with(fused)) {
    place.pieces |= 1U << (leading_count(name.substr(fused.size())).value_or(0) % bits_in_a_set);
  } else if (!word.empty()) {
    place.operators |= 1U << ((stable_hash(word) >> 16) % bits_in_a_set);
  }
}

}  // namespace

int query_of(const json::Value& job) {
  return leading_count(json::text(job["Properties"]["spark.sql.execution.id"])).value_or(-1);
}

bool runs_python(const json::Value& stage) {
  return std::ranges::any_of(json::items(stage["RDD Info"]), [](const json::Value& rdd) {
    const std::string scope = json::text(rdd["Scope"]);
    return json::text(rdd["Name"]) == "PythonRDD" || contains(scope, "EvalPython") ||
           contains(scope, "InPandas") || contains(scope, "InArrow");
  });
}

SqlPlace sql_place_of(int query, const json::Value& stage) {
  if (query < 0) return {};
  SqlPlace place{.query = query, .shuffles_read = count_of(json::items(stage["Parent IDs"]))};
  for (const json::Value& rdd : json::items(stage["RDD Info"])) add_operator(place, json::text(rdd["Scope"]));
  return place;
}

}  // namespace pacer
