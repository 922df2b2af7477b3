#include "savings/ranking.h"

#include <fmt/core.h>

#include "bench.h"
#include "io/files.h"
#include "support/jobs.h"
#include "world/dice.h"

namespace pacer::bench {
namespace {

constexpr int runs_per_job = 30;

class Unheard : public Reporter {
 public:
  void note(const std::string& /*text*/) override {}
  void warn(const std::string& /*text*/) override {}
  void progress(const std::string& /*doing*/, size_t /*done*/, size_t /*total*/) override {}
};

/// A month of nights of five stages, with about 1,000 tasks and a growing input. One job in four was resized.
std::vector<PastRun> month_of(int job) {
  Dice dice{static_cast<uint64_t>(job)};
  std::vector<std::vector<float>> stages(5);
  for (std::vector<float>& tasks_s : stages) {
    tasks_s.resize(1 + dice.below(400));
    for (float& time_s : tasks_s) time_s = static_cast<float>(30 * dice.factor(0.4));
  }
  const int slots = 8 + dice.below(120);
  std::vector<PastRun> runs;
  for (int night = 0; night < runs_per_job; ++night) {
    const double input = (1 + 0.01 * night) * dice.factor(0.05);
    const bool is_resized = job % 4 == 0 && night >= runs_per_job / 2;
    Trace trace = *test::logged(with_input(test::chain(stages, is_resized ? slots / 2 : slots), input)).trace;
    trace.name = fmt::format("job {:c}{:c}{:c}", 'a' + job % 26, 'a' + job / 26 % 26, 'a' + job / 676);
    trace.app_id = fmt::format("app-{}-{}", job, night);
    trace.started_at = 1.79e9 + 86400.0 * night;
    runs.push_back(run_of(std::move(trace), "made up"));
    runs.back().input_mb = 1e4 * input;
  }
  return runs;
}

}  // namespace

void ranking(const Arguments& /*arguments*/) {
  const ScratchFolder home;
  Unheard unheard;
  Services services{std::make_shared<StorePlace>(home.path(), StoreUrl{}), {}, unheard};
  int jobs = 0;
  size_t ranked = 0;
  const auto add_up_to = [&](int count) {
    for (; jobs < count; ++jobs) services.store().history().add(month_of(jobs));
  };
  const auto ranking_s = [&](double slower) {
    return seconds_of(
        [&] { ranked = savings::rank({.survey = {.terms = {.slower = slower}}}, services).jobs.size(); }, 1);
  };
  add_up_to(200);
  const double few_s = ranking_s(0.2);
  add_up_to(2000);
  const double many_s = ranking_s(0.1);
  fmt::print("ranking {} jobs of {} runs: {:.1f} s, {:.1f} times a tenth of them\n", ranked, runs_per_job,
             many_s, many_s / few_s);
  add_up_to(2010);
  const double again_s = ranking_s(0.1);
  fmt::print("again, with 10 more jobs: {:.2f} s, {:.0f} times faster\n", again_s, many_s / again_s);
}

}  // namespace pacer::bench
