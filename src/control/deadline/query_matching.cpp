#include "control/deadline/query_matching.h"

#include <algorithm>
#include <bit>
#include <functional>
#include <string_view>
#include <unordered_map>

#include "core/statistics.h"

namespace pacer {
namespace {

// The constants were chosen on logs of TPC-H and of a small nightly job, each at two sizes of input.

// What makes two stages alike: first these three, which add up to 1, and then their task counts.
constexpr double operators_weight = 0.35;
constexpr double pieces_weight = 0.45;
constexpr double name_weight = 0.2;
constexpr double scan_tasks_weight = 0.45;  ///< A scan's count shows its table; others are coalesced.
constexpr double other_tasks_weight = 0.25;
constexpr double piece_count_share = 0.4;

// Pairing the stages of two queries.
constexpr double least_stage_likeness = 0.4;
constexpr double stage_order_cost = 0.01;
constexpr int stages_in_reach = 24;

// An alignment earns each pair of queries' likeness beyond the least, and pays for leaving their order.
constexpr double least_query_likeness = 0.15;
constexpr double likeness_with_other_scans = 0.3;
constexpr double query_jump_cost = 0.3;
constexpr double query_skip_cost = 0.01;
constexpr int most_skips_charged = 10;
constexpr double query_return_cost = 0.15;
constexpr int queries_in_reach = 5;
constexpr size_t alignments_kept = 6;

struct QueryStage {
  int index;    ///< In its trace or workload.
  size_t name;  ///< A hash.
  int tasks;
  SqlPlace sql;
  int piece_count = std::popcount(sql.pieces);
};

struct SqlQuery {
  std::vector<QueryStage> stages;
  int scans = 0;
  int widest_scan = 0;
  bool may_go_on = false;

  [[nodiscard]] size_t name() const { return stages.front().name; }
};

/// Keeps queries in the order of their first stages.
class QueryList {
 public:
  SqlQuery& add(int index, std::string_view name, int tasks, const SqlPlace& sql) {
    const auto [place, fresh] = places_.try_emplace(sql.query, queries_.size());
    SqlQuery& query = fresh ? queries_.emplace_back() : queries_[place->second];
    query.stages.push_back({index, std::hash<std::string_view>{}(name), std::max(1, tasks), sql});
    if (sql.shuffles_read == 0) {
      ++query.scans;
      query.widest_scan = std::max(query.widest_scan, tasks);
    }
    return query;
  }

  std::vector<SqlQuery> take() { return std::move(queries_); }

 private:
  std::unordered_map<int, size_t> places_;
  std::vector<SqlQuery> queries_;
};

std::vector<SqlQuery> queries_in(const Workload& expected) {
  QueryList list;
  for (int index = 0; index < count_of(expected.stages); ++index) {
    const StageWork& stage = expected.stages[index];
    if (stage.sql.query >= 0) list.add(index, stage.name, stage.tasks.count(), stage.sql);
  }
  return list.take();
}

std::vector<SqlQuery> queries_in(const Trace& live) {
  QueryList list;
  for (int index = 0; index < count_of(live.stages); ++index) {
    const Stage& stage = live.stages[index];
    if (stage.skipped || stage.sql.query < 0) continue;
    list.add(index, stage.name, stage.task_count, stage.sql).may_go_on |= !stage.completed_s;
  }
  std::vector<SqlQuery> queries = list.take();
  if (!queries.empty()) queries.back().may_go_on = true;
  return queries;
}

double smaller_over_larger(double one, double other) { return std::min(one, other) / std::max(one, other); }

double shared_bits(uint32_t one, uint32_t other) {
  if (one == other) return 1;
  return (one & other) == 0 ? 0 : 1.0 * std::popcount(one & other) / std::popcount(one | other);
}

double plan_likeness(const QueryStage& live, const QueryStage& was) {
  const double by_name = live.name == was.name ? name_weight : 0;
  if (live.sql.operators == 0 || was.sql.operators == 0) return by_name + operators_weight + pieces_weight;
  // A join that changes renumbers the pieces after it, but leaves their count.
  const double pieces = (1 - piece_count_share) * shared_bits(live.sql.pieces, was.sql.pieces) +
                        (live.piece_count == was.piece_count ? piece_count_share : 0);
  return by_name + operators_weight * shared_bits(live.sql.operators, was.sql.operators) +
         pieces_weight * pieces;
}

/// From 0 to 1. `growth` is of the job's scans, though not every table grows.
double stage_likeness(const QueryStage& live, const QueryStage& was, double growth) {
  if (live.sql.shuffles_read != was.sql.shuffles_read) return 0;
  const double tasks = std::max(smaller_over_larger(live.tasks, was.tasks),
                                smaller_over_larger(live.tasks, growth * was.tasks));
  const double weight = live.sql.shuffles_read == 0 ? scan_tasks_weight : other_tasks_weight;
  return weight * tasks + (1 - weight) * plan_likeness(live, was);
}

/// Visits the pairs of stages that are near enough in their queries, by their places there.
template <class Visit>
void each_near_pair(const SqlQuery& live, const SqlQuery& was, Visit visit) {
  for (int ours = 0; ours < count_of(live.stages); ++ours) {
    const int middle = std::min(ours, count_of(was.stages) - 1);
    const int end = std::min(count_of(was.stages), middle + stages_in_reach + 1);
    for (int theirs = std::max(0, middle - stages_in_reach); theirs < end; ++theirs) visit(ours, theirs);
  }
}

/// From 0 to 1: how well each stage of either query finds its like in the other.
double query_likeness(const SqlQuery& live, const SqlQuery& was, double growth) {
  std::vector<double> best_of_ours(live.stages.size());
  std::vector<double> best_of_theirs(was.stages.size());
  each_near_pair(live, was, [&](int ours, int theirs) {
    const double likeness = stage_likeness(live.stages[ours], was.stages[theirs], growth);
    best_of_ours[ours] = std::max(best_of_ours[ours], likeness);
    best_of_theirs[theirs] = std::max(best_of_theirs[theirs], likeness);
  });
  // However its joins are planned, a query scans the same tables.
  const bool scans_fit = live.scans == was.scans || (live.may_go_on && live.scans < was.scans);
  return mean(best_of_ours) * mean(live.may_go_on ? best_of_ours : best_of_theirs) *
         (scans_fit ? 1 : likeness_with_other_scans);
}

/// The likest pairs are made first, so an extra stage cannot take the place of one that comes after it.
void pair_stages(const SqlQuery& live, const SqlQuery& was, double growth, std::vector<int>& matches) {
  struct Pair {
    double worth;
    int ours;
    int theirs;
  };
  std::vector<Pair> pairs;
  each_near_pair(live, was, [&](int ours, int theirs) {
    const double likeness = stage_likeness(live.stages[ours], was.stages[theirs], growth);
    if (likeness >= least_stage_likeness)
      pairs.push_back({likeness - stage_order_cost * std::abs(ours - theirs), ours, theirs});
  });
  std::ranges::stable_sort(pairs, std::greater{}, &Pair::worth);
  std::vector<bool> taken(was.stages.size());
  for (const Pair& pair : pairs) {
    int& match = matches[live.stages[pair.ours].index];
    if (match >= 0 || taken[pair.theirs]) continue;
    match = was.stages[pair.theirs].index;
    taken[pair.theirs] = true;
  }
}

/// A pair of queries, as the last link of an alignment.
struct QueryLink {
  int before = -1;  ///< An index into all links.
  int live = -1;
  int expected = -1;
  int furthest = -1;  ///< Of the expected queries in the alignment.
  double worth = 0;
  double live_scans = 1;  ///< The tasks of each query's widest scan, summed.
  double expected_scans = 1;

  [[nodiscard]] double growth() const { return live_scans / expected_scans; }
};

/// A beam search. A live query may be new, jump over expected ones, or go back to one that was jumped over,
/// as those of several threads do. Keeping a few alignments lets later queries undo a wrong guess.
class QueryAligner {
 public:
  QueryAligner(const std::vector<SqlQuery>& expected, const std::vector<SqlQuery>& live)
      : expected_(expected), live_(live) {
    for (int index = 0; index < count_of(expected); ++index)
      by_name_[expected[index].name()].push_back(index);
  }

  /// The best alignment's links, from last to first.
  std::vector<QueryLink> align() && {
    for (int index = 0; index < count_of(live_); ++index) add(index);
    std::vector<QueryLink> best;
    for (int at = ends_.front(); at > 0; at = links_[at].before) best.push_back(links_[at]);
    return best;
  }

 private:
  void add(int live) {
    const QueryLink leader = links_[ends_.front()];
    std::vector<int> ends = ends_;
    for (const int expected : candidates(live_[live], leader.furthest)) {
      const int before = best_end_before(live, expected);
      if (before < 0) continue;
      const double gain =
          query_likeness(live_[live], expected_[expected], leader.growth()) - least_query_likeness;
      if (gain <= 0) continue;
      ends.push_back(count_of(links_));
      links_.push_back(linked(before, live, expected, gain));
    }
    std::ranges::stable_sort(ends, std::greater{}, [&](int end) { return links_[end].worth; });
    ends.resize(std::min(ends.size(), alignments_kept));
    ends_ = std::move(ends);
  }

  /// Those nearby, and the next of the same name, since a loop may end many rounds early.
  [[nodiscard]] std::vector<int> candidates(const SqlQuery& query, int furthest) const {
    std::vector<int> found;
    const int end = std::min(count_of(expected_), furthest + queries_in_reach + 1);
    found.reserve(2 * queries_in_reach + 2);
    for (int index = std::max(0, furthest - queries_in_reach); index < end; ++index) found.push_back(index);
    if (const auto named = by_name_.find(query.name()); named != by_name_.end()) {
      const auto next = std::ranges::upper_bound(named->second, furthest);
      if (next != named->second.end() && *next >= end) found.push_back(*next);
    }
    return found;
  }

  [[nodiscard]] double worth_on_reaching(int end, int live, int expected) const {
    const QueryLink& last = links_[end];
    const int skipped = expected - last.furthest - 1;
    if (skipped < 0) return last.worth - query_return_cost;
    // As many live queries as were skipped found no match: they have changed, and the order holds.
    if (skipped == 0 || skipped == live - last.live - 1) return last.worth;
    return last.worth - query_jump_cost - query_skip_cost * std::min(skipped, most_skips_charged);
  }

  [[nodiscard]] bool is_open(int end, int expected) const {
    if (links_[end].furthest - expected > queries_in_reach) return false;
    for (int at = end; links_[at].furthest >= expected; at = links_[at].before) {
      if (links_[at].expected == expected) return false;
    }
    return true;
  }

  /// -1 if every alignment has used or left that query.
  [[nodiscard]] int best_end_before(int live, int expected) const {
    int best = -1;
    for (const int end : ends_) {
      if (!is_open(end, expected)) continue;
      if (best < 0 || worth_on_reaching(end, live, expected) > worth_on_reaching(best, live, expected))
        best = end;
    }
    return best;
  }

  [[nodiscard]] QueryLink linked(int before, int live, int expected, double gain) const {
    const QueryLink& last = links_[before];
    const int ours = live_[live].widest_scan;
    const int theirs = expected_[expected].widest_scan;
    const bool widest_has_shown = !live_[live].may_go_on || ours >= theirs;
    return {.before = before,
            .live = live,
            .expected = expected,
            .furthest = std::max(last.furthest, expected),
            .worth = worth_on_reaching(before, live, expected) + gain,
            .live_scans = last.live_scans + (widest_has_shown ? ours : 0),
            .expected_scans = last.expected_scans + (widest_has_shown ? theirs : 0)};
  }

  const std::vector<SqlQuery>& expected_;
  const std::vector<SqlQuery>& live_;
  std::unordered_map<size_t, std::vector<int>> by_name_;
  std::vector<QueryLink> links_{QueryLink{}};  ///< The first is the empty alignment.
  std::vector<int> ends_{0};                   ///< Of the alignments kept, the best first.
};

}  // namespace

std::vector<int> match_queries(const Workload& expected, const Trace& live) {
  const std::vector<SqlQuery> theirs = queries_in(expected);
  const std::vector<SqlQuery> ours = queries_in(live);
  std::vector<int> matches(live.stages.size(), -1);
  for (const QueryLink& link : QueryAligner{theirs, ours}.align())
    pair_stages(ours[link.live], theirs[link.expected], link.growth(), matches);
  return matches;
}

}  // namespace pacer
