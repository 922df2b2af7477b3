#include "control/deadline/matching.h"

#include <algorithm>
#include <deque>
#include <string_view>
#include <unordered_map>

#include "control/deadline/query_matching.h"
#include "core/statistics.h"

namespace pacer {
namespace {

constexpr int look_ahead = 3;

std::string_view operation_of(std::string_view name) { return name.substr(0, name.find(" at ")); }

/// Takes the first candidate, unless one just behind it waits for the same stages and has the live one's
/// size: SQL gives many stages one name, and runs some side by side in no fixed order.
int take_likeliest(std::deque<int>& candidates, const Workload& expected, const Stage& live) {
  const auto near = candidates.begin() + std::min(look_ahead, count_of(candidates));
  const auto same_size = std::find_if(candidates.begin(), near, [&](int other) {
    return expected.stages[other].tasks.count() == live.task_count;
  });
  const bool runs_beside_first =
      same_size != near && expected.stages[*same_size].after == expected.stages[candidates.front()].after;
  const auto chosen = runs_beside_first ? same_size : candidates.begin();
  const int index = *chosen;
  candidates.erase(chosen);
  return index;
}

/// With `but_for_sql`, it leaves the stages of queries as they are.
void match_by_name(const Workload& expected, const Trace& live, bool but_for_sql, std::vector<int>& matches) {
  std::vector<bool> taken(expected.stages.size());
  for (size_t index = 0; index < taken.size(); ++index)
    taken[index] = but_for_sql && expected.stages[index].sql.query >= 0;
  for (const bool by_operation : {false, true}) {
    const auto key_of = [&](const std::string& name) {
      return by_operation ? operation_of(name) : std::string_view{name};
    };
    std::unordered_map<std::string_view, std::deque<int>> unmatched;
    for (int index = 0; index < count_of(expected.stages); ++index) {
      if (!taken[index]) unmatched[key_of(expected.stages[index].name)].push_back(index);
    }
    for (size_t index = 0; index < matches.size(); ++index) {
      const Stage& stage = live.stages[index];
      if (stage.skipped || matches[index] >= 0 || (but_for_sql && stage.sql.query >= 0)) continue;
      std::deque<int>& candidates = unmatched[key_of(stage.name)];
      if (candidates.empty()) continue;
      matches[index] = take_likeliest(candidates, expected, stage);
      taken[matches[index]] = true;
    }
  }
}

}  // namespace

std::vector<int> match_stages(const Workload& expected, const Trace& live) {
  // A run that an older pacer stored names no queries, and neither does an older plugin.
  const auto is_sql = [](const auto& stage) { return stage.sql.query >= 0; };
  const bool by_query =
      std::ranges::any_of(expected.stages, is_sql) && std::ranges::any_of(live.stages, is_sql);
  std::vector<int> matches =
      by_query ? match_queries(expected, live) : std::vector<int>(live.stages.size(), -1);
  match_by_name(expected, live, by_query, matches);
  const auto known = std::ranges::count_if(matches, [](int match) { return match >= 0; });
  const auto shown = std::ranges::count(live.stages, false, &Stage::skipped);
  if (shown >= 2 && 2 * known < std::min<long>(shown, count_of(expected.stages)))
    std::ranges::fill(matches, -1);
  return matches;
}

}  // namespace pacer
