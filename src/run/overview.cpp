#include "run/overview.h"

#include <algorithm>
#include <array>

#include "core/clock.h"

namespace pacer {
namespace {

constexpr double last_night_s = 86400;
constexpr size_t most_troubled_runs = 50;

/// By its standing, and then by how much of its deadline it may need.
std::pair<long, double> calm_of(const RunSummary& run) {
  constexpr std::array gravest_first = {"crashed", "overdue", "at risk"};
  const double deadline_s = run.record.deadline.count();
  return {std::ranges::find(gravest_first, run.standing()) - gravest_first.begin(),
          deadline_s > 0 ? -run.forecast("upper_s") / deadline_s : 0};
}

}  // namespace

Overview overview_of(Services& services) {
  const RunLog log = services.store().run_log();
  Overview overview;
  for (RunRecord& record : log.unfinished()) {
    RunSummary run = summary_of(std::move(record), services);
    if (run.record.state == RunState::Running || run.record.state == RunState::Crashed)
      overview.live.push_back(std::move(run));
  }
  std::ranges::stable_sort(overview.live, {}, calm_of);
  for (RunRecord& record : log.troubled(unix_now() - last_night_s, most_troubled_runs + 1))
    overview.troubled.push_back(summary_of(std::move(record), services));
  overview.has_more_troubled = overview.troubled.size() > most_troubled_runs;
  if (overview.has_more_troubled) overview.troubled.pop_back();
  return overview;
}

}  // namespace pacer
