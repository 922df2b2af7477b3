#include <fmt/core.h>

#include <map>

#include "bench.h"
#include "core/statistics.h"
#include "core/text.h"
#include "history/columns.h"
#include "history/reader.h"
#include "io/table.h"
#include "sim/profile.h"
#include "sim/simulator.h"

namespace pacer::bench {
namespace {

struct SizeRuns {
  std::shared_ptr<const Trace> log;  ///< The first.
  std::vector<double> times_s;
};

using RunsBySize = std::map<int, SizeRuns>;

std::map<std::string, RunsBySize> jobs_listed_in(const Arguments& files) {
  std::map<std::string, RunsBySize> jobs;
  for (const std::filesystem::path file : files) {
    const Table table =
        read_table(contents_of(file), file, [](const Row& /*first*/) { return true; }).value_or(Table{});
    for (const Row& row : table.rows) {
      const auto cell = [&](const char* name) {
        return row.cells.at(find_column(table.header, {name}).value_or(row.cells.size()));
      };
      SizeRuns& runs = jobs[cell("group")][std::stoi(cell("executors"))];
      runs.times_s.push_back(std::stod(cell("duration_s")));
      if (!runs.log)
        read_runs({file.parent_path() / cell("path")}, {},
                  [&](const std::vector<PastRun>& read) { runs.log = read.at(0).trace; });
    }
  }
  return jobs;
}

/// The mean error from one log to each size within a factor of two. `predict` is given a log and the
/// executors.
template <class Predict>
double error_from_one_log(const RunsBySize& job, const Predict& predict) {
  std::vector<double> errors;
  for (const auto& [from, known] : job) {
    for (const auto& [to, hidden] : job) {
      if (to != from && to <= 2 * from && from <= 2 * to)
        errors.push_back(std::abs(predict(*known.log, to) / mean(hidden.times_s) - 1));
    }
  }
  return mean(errors);
}

double error_under(const ReplayPriors& priors, const RunsBySize& job) {
  return error_from_one_log(job, [&](const Trace& log, int executors) {
    const Workload workload = workload_of(log, priors);
    const int slots = executors * workload.shape.slots_per_executor;
    return replay_s(with_parallelism_for(workload, slots), {slots, workload.shape.storage_mb_per_slot});
  });
}

std::vector<ReplayPriors> candidate_priors() {
  std::vector<ReplayPriors> all;
  for (const double floor : {0.0, 0.1, 0.2, 0.3}) {
    for (const double gain : {0.5, 1.0, 1.5, 2.0}) {
      for (const double usable : {1.0, 0.9, 0.8, 0.7}) {
        for (const double steepness : {1.0, 1.5, 2.5}) all.push_back({floor, gain, usable, steepness});
      }
    }
  }
  return all;
}

std::string in_words(const ReplayPriors& priors) {
  return fmt::format("{:g}, {:g}, {:g}, {:g}", priors.contention_floor, priors.contention_gain,
                     priors.usable_storage, priors.miss_steepness);
}

}  // namespace

void priors(const Arguments& arguments) {
  const std::map<std::string, RunsBySize> jobs = jobs_listed_in(arguments);
  const std::vector<ReplayPriors> candidates = candidate_priors();
  std::vector<std::map<std::string, double>> errors(candidates.size());
  for (size_t index = 0; index < candidates.size(); ++index) {
    for (const auto& [name, job] : jobs) errors[index][name] = error_under(candidates[index], job);
  }
  const auto best_without = [&](const std::string& left_out) {
    const auto total = [&](const std::map<std::string, double>& by_job) {
      double all = 0;
      for (const auto& [name, error] : by_job) all += name == left_out ? 0 : error;
      return all;
    };
    return std::ranges::min_element(errors, {}, total) - errors.begin();
  };

  fmt::print(
      "| job | perfect scaling | priors chosen without it | those priors | pacer's priors "
      "|\n|---|---|---|---|---|\n");
  for (const auto& [name, job] : jobs) {
    const auto chosen = best_without(name);
    const double perfect = error_from_one_log(
        job, [](const Trace& log, int executors) { return log.end_s * shape_of(log).executors / executors; });
    fmt::print("| {} | {:.1f}% | {:.1f}% | {} | {:.1f}% |\n", name, 100 * perfect, 100 * errors[chosen][name],
               in_words(candidates[chosen]), 100 * error_under({}, job));
  }
  fmt::print("chosen on all jobs: {}\n", in_words(candidates[best_without("")]));
}

}  // namespace pacer::bench
