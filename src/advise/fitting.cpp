#include "advise/fitting.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/statistics.h"
#include "core/text.h"

namespace pacer {
namespace {

/// Raise it when a change to a model makes its kept fits wrong.
constexpr int fit_version = 2;

std::string fingerprint(const Experience& experience, bool parallelism_follows_cluster) {
  std::string all = fmt::format("{} {}", fit_version, parallelism_follows_cluster);
  for (const PastRun& run : experience.runs())
    all += fmt::format("\n{} {} {}", run.identity, run.runtime.count(), run.input_mb.value_or(0));
  for (const Configuration& configuration : experience.configurations()) {
    const InstanceType& type = configuration.setup.type;
    all += fmt::format("\n{} {} {} {}", type.vcpus, type.memory_gib, type.local_disk_gb, type.architecture);
  }
  return std::to_string(std::hash<std::string>{}(all));
}

}  // namespace

Fitter::Fitted Fitter::fit(JobHistory job) {
  const std::string last_flaw = job.runs.empty() ? "" : job.runs.back().flaw;
  Experience experience{job.name, std::move(job.runs), prices_.catalog()};
  if (!last_flaw.empty())
    services_.reporter().note(
        fmt::format("the latest run of '{}' is not learned from: {}", job.name, last_flaw));
  PredictorOptions options{modelling_.model, modelling_.confidence, {modelling_.parallelism_follows_cluster}};
  if (job.stored) {
    options.fit.cache = [&, key = fingerprint(experience, modelling_.parallelism_follows_cluster)](
                            const std::string& model, const auto& compute) {
      History history = services_.store().history();
      if (auto kept = history.fit(job.name, model, key)) return std::move(*kept);
      std::vector<double> numbers = compute();
      try {
        history.keep_fit(job.name, model, key, numbers);
      } catch (const ServiceError&) {
        // A kept fit only saves time, so a store that cannot be written still answers.
      }
      return numbers;
    };
  }
  auto predictor = std::make_shared<const Predictor>(std::move(experience), options);
  if (const auto change = predictor->experience().change()) {
    services_.reporter().note(fmt::format(
        "'{}' has taken {:.2f} times as long in its last {}; older runs are scaled to match", job.name,
        std::exp(change->second), counted(count_of(predictor->experience().runs()) - change->first, "run")));
  }
  return predictor;
}

Fitter::Fitted Fitter::stored(const std::string& name) {
  const std::string key = fmt::format("{} {} {} {}", modelling_.model, modelling_.confidence,
                                      modelling_.parallelism_follows_cluster, name);
  const long revision = services_.store().history().revision();
  return services_.predictors().find_or_fit(key, revision, prices_.catalog(), [&]() -> Fitted {
    JobHistory job = stored_job(services_.store(), name);
    if (std::ranges::count(job.runs, "", &PastRun::flaw) == 0) return nullptr;
    return fit(std::move(job));
  });
}

Fitter::Fitted Fitter::stored_if_lone(const Sources& sources) {
  const bool is_lone = sources.jobs.size() == 1 && sources.locations.empty() && !sources.only;
  return is_lone ? stored(sources.jobs.front()) : nullptr;
}

}  // namespace pacer
