#include <fmt/core.h>

#include <map>

#include "bench.h"
#include "history/reader.h"
#include "support/injected.h"

namespace pacer::bench {
namespace {

constexpr int seeds_per_job = 30;

TrialDrawer drawer_of(const std::string& folder) {
  std::vector<PastRun> runs;
  (void)read_runs({folder}, {},
                  [&](std::vector<PastRun> read) { std::ranges::move(read, std::back_inserter(runs)); });
  return {{"job", std::move(runs), {}}, {}, {}};
}

}  // namespace

void why(const Arguments& arguments) {
  std::vector<TrialDrawer> drawers;
  for (const std::string& folder : arguments) drawers.push_back(drawer_of(folder));
  for (const auto& [size, policy] : {std::pair{"a fixed size", &make_fixed}, {"steered", &make_forecast}}) {
    int all = 0;
    int all_right = 0;
    for (const test::Injection& injection : test::injections()) {
      std::map<std::string, int> named;
      for (int seed = 0; seed < seeds_per_job * std::ssize(drawers); ++seed) {
        const auto blame = test::blame_for(injection, drawers[seed % drawers.size()], seed, policy);
        if (!blame) continue;
        ++named[name_of(blame->named_first)];
        ++all;
      }
      all_right += named[name_of(injection.cause)];
      fmt::print("  {}:", injection.name);
      for (const auto& [cause, count] : named) fmt::print(" {} {}", cause, count);
      fmt::print("\n");
    }
    fmt::print("{}: the injected cause is named first in {} of {} trials, {:.1f}%\n", size, all_right, all,
               100.0 * all_right / all);
  }
}

}  // namespace pacer::bench
