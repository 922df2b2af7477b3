#include <fmt/core.h>

#include <cmath>
#include <map>

#include "bench.h"
#include "core/units.h"

namespace pacer::bench {

double seconds_of(const std::function<void()>& action, int calls) {
  double least_s = INFINITY;
  for (int call = 0; call < calls; ++call) {
    const auto start = std::chrono::steady_clock::now();
    action();
    least_s = std::min(least_s, Seconds{std::chrono::steady_clock::now() - start}.count());
  }
  return least_s;
}

}  // namespace pacer::bench

int main(int argc, char** argv) try {
  using namespace pacer::bench;
  const std::map<std::string, void (*)(const Arguments&)> benchmarks = {
      {"reading", reading},    {"simulating", simulating}, {"fitting", fitting},
      {"planning", planning},  {"steering", steering},     {"twin", twin},
      {"fluid", fluid},        {"network", network},       {"priors", priors},
      {"big_jobs", big_jobs},  {"ranking", ranking},       {"why", why},
      {"pipelines", pipelines}};
  const Arguments words{argv, argv + argc};
  const auto benchmark = benchmarks.at(words.at(1));
  benchmark({words.begin() + 2, words.end()});
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\nbench/run.py runs these; bench.h lists their arguments\n", error.what());
  return 1;
}
