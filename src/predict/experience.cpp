#include "predict/experience.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "core/errors.h"
#include "core/input_size.h"
#include "core/statistics.h"
#include "core/text.h"
#include "sim/profile.h"
#include "sim/simulator.h"

namespace pacer {
namespace {

constexpr int recent_runs = 15;
constexpr int exemplar_candidates = 5;

/// Logs of the very same input differ a little in the bytes that they count.
constexpr double same_input_within = 0.01;

int vcpu_slots(const InstanceType& type) { return static_cast<int>(std::clamp(type.vcpus, 1.0, 1024.0)); }

int slots_of(int nodes, int per_node) { return static_cast<int>(std::min(1e9, 1.0 * nodes * per_node)); }

/// On Kubernetes every executor has an address of its own, so only the type tells how many share a node.
int executors_per_node_in(const Trace& trace, const InstanceType& type) {
  const bool is_in_pods = trace.origin.platform == Platform::Kubernetes && type.vcpus > 0;
  return is_in_pods ? std::max(1, executors_on(type, executor_shape_of(trace), Platform::Kubernetes))
                    : shape_of(trace).executors_per_node;
}

Setup setup_of(const PastRun& run, const InstanceType& type) {
  Setup setup{type, run.nodes, run.slots > 0 ? run.slots : slots_of(run.nodes, vcpu_slots(type)),
              run.input_mb, run.parameters};
  if (run.trace && run.trace->origin.platform == Platform::Kubernetes) {
    const int per_node = executors_per_node_in(*run.trace, type);
    setup.nodes = (shape_of(*run.trace).executors + per_node - 1) / per_node;
  }
  if (run.trace && run.trace->stages.size() == 2 && run.trace->stages.back().kind == StageKind::Reduce) {
    setup.parameters.emplace(reducers_parameter, run.trace->stages.back().task_count);
  }
  return setup;
}

auto key_of(const Setup& setup) {
  const long input = setup.input_mb ? std::lround(std::log(*setup.input_mb) / same_input_within)
                                    : std::numeric_limits<long>::min();
  return std::tuple{setup.type.name, setup.slots, input, setup.parameters, setup.input_factor};
}

/// A run that was resized took the time of no fixed size, but its tasks still tell what that would be.
double fixed_size_time_s(const PastRun& run) {
  if (!run.resized) return run.runtime.count();
  const Workload workload = workload_of(*run.trace);
  return replay_s(workload, recorded_capacity(workload));
}

}  // namespace

double Configuration::log_time() const {
  const std::vector<double> recent{log_times.end() - std::min(recent_runs, count_of(log_times)),
                                   log_times.end()};
  const double centre = median(recent);
  const double reach = 2 * robust_deviation(recent);
  double total = 0;
  for (const double value : recent) total += std::clamp(value, centre - reach, centre + reach);
  return total / count_of(recent);
}

Experience::Experience(std::string job, std::vector<PastRun> runs, const Catalog& catalog)
    : job_(std::move(job)) {
  const std::string last_flaw = runs.empty() ? "" : runs.back().flaw;
  std::erase_if(runs, [](const PastRun& run) { return !run.flaw.empty() || (run.resized && !run.trace); });
  if (runs.empty()) {
    throw InputError(
        {.cause = last_flaw.empty()
                      ? fmt::format("the job '{}' has no history", job_)
                      : fmt::format("no run of '{}' can be learned from; of the last, {}", job_, last_flaw),
         .remedy = "import the log of a run that succeeded, or run it once with pacer run"});
  }
  runs_ = std::move(runs);
  put_on_one_measure(runs_);
  std::map<std::string, InstanceType> types;
  std::map<decltype(key_of(Setup{})), Configuration> grouped;
  for (int index = 0; index < count_of(runs_); ++index) {
    const PastRun& run = runs_[index];
    const std::string type = lower(run.instance_type);
    if (!types.contains(type)) types[type] = catalog.describe(run.instance_type);
    Setup setup = setup_of(run, types[type]);
    Configuration& configuration = grouped[key_of(setup)];
    configuration.setup = std::move(setup);
    configuration.log_times.push_back(std::log(std::max(1e-3, fixed_size_time_s(run))));
    configuration.runs.push_back(index);
  }
  for (auto& [key, configuration] : grouped) configurations_.push_back(std::move(configuration));
  std::ranges::sort(configurations_, {}, [](const Configuration& c) { return c.runs.back(); });
  note_types();
  choose_exemplar();
}

void Experience::note_types() {
  for (const Configuration& configuration : configurations_) {
    const PastRun& run = runs_[configuration.runs.back()];
    const Setup& setup = configuration.setup;
    int per_node = (setup.slots + setup.nodes - 1) / setup.nodes;
    if (run.trace)
      per_node = shape_of(*run.trace).slots_per_executor * executors_per_node_in(*run.trace, setup.type);
    slots_per_node_[lower(setup.type.name)] = per_node;
  }
}

void Experience::choose_exemplar() {
  exemplar_ = middle_log();
  shapes_.clear();
  const PastRun* log = exemplar();
  if (log == nullptr || log->trace->engine != EngineKind::Spark || platform() == Platform::Local) return;
  shapes_ = log->trace->other_shapes;
  shapes_.insert(shapes_.begin(), executor_shape_of(*log->trace));
  slots_per_executor_ = std::max(1, shape_of(*log->trace).slots_per_executor);
}

int Experience::middle_log() const {
  for (const Configuration& configuration : std::views::reverse(configurations_)) {
    std::vector<std::pair<double, int>> logs;
    for (int i = count_of(configuration.runs) - 1; i >= 0 && count_of(logs) < exemplar_candidates; --i) {
      const int run = configuration.runs[i];
      const bool outdated = change_ && run < change_->first && !logs.empty();
      if (runs_[run].trace && !outdated) logs.emplace_back(configuration.log_times[i], run);
    }
    if (logs.empty()) continue;
    if (logs.size() % 2 == 0) logs.pop_back();
    std::ranges::sort(logs);
    return logs[logs.size() / 2].second;
  }
  return -1;
}

const Configuration& Experience::configuration_of(const PastRun& run) const {
  const auto index = static_cast<int>(&run - runs_.data());
  return *std::ranges::find_if(
      configurations_, [&](const Configuration& c) { return std::ranges::binary_search(c.runs, index); });
}

Platform Experience::platform() const {
  const PastRun* log = exemplar();
  return log == nullptr ? Platform::Unknown : log->trace->origin.platform;
}

bool Experience::has_run_on(const std::string& type) const { return slots_per_node_.contains(lower(type)); }

std::optional<int> Experience::executors_per_node(const InstanceType& type,
                                                  std::optional<Platform> on) const {
  if (shapes_.empty()) return std::nullopt;
  const bool is_as_logged = lower(type.name) == lower(exemplar()->instance_type) &&
                            (type.vcpus <= 0 || on.value_or(platform()) == platform());
  if (is_as_logged) return std::max(1, slots_per_node_.at(lower(type.name)) / slots_per_executor_);
  if (type.vcpus <= 0) return std::nullopt;
  const auto count = [&](const ExecutorShape& shape) {
    return executors_on(type, shape, on.value_or(platform()));
  };
  return std::ranges::all_of(shapes_, count) ? count(shapes_.front()) : 0;
}

int Experience::slots_per_node(const InstanceType& type, std::optional<Platform> on) const {
  const auto known = slots_per_node_.find(lower(type.name));
  const bool has_moved = on.value_or(platform()) != platform() && type.vcpus > 0;
  if (known != slots_per_node_.end() && !has_moved) return known->second;
  if (const int executors = executors_per_node(type, on).value_or(0); executors > 0)
    return executors * slots_per_executor_;
  if (known != slots_per_node_.end()) return known->second;

  const InstanceType& last = latest().type;
  const int last_slots = slots_per_node_.at(lower(last.name));
  if (type.vcpus <= 0) return last_slots;
  const int cores_per_task = shapes_.empty() ? 1 : shapes_.front().cores_per_task;
  const double slots_per_vcpu = last.vcpus > 0 ? last_slots / last.vcpus : 1.0 / cores_per_task;
  return static_cast<int>(std::clamp(std::round(slots_per_vcpu * type.vcpus), 1.0, 1024.0));
}

Setup Experience::setup_for(const Question& question) const {
  Setup setup = latest();
  if (question.type) {
    setup.type = *question.type;
    for (const Configuration& past : configurations_) {
      if (lower(past.setup.type.name) == lower(setup.type.name)) setup.type.name = past.setup.type.name;
    }
  }
  if (question.type && setup.type.vcpus <= 0 && !has_run_on(setup.type.name)) {
    throw InputError({.cause = fmt::format("the type '{}' is not in the price list, and '{}' never ran on it",
                                           setup.type.name, job_),
                      .remedy = "check its spelling, or give a price list that has it with --catalog"});
  }
  const int per_node = slots_per_node(setup.type);
  if (question.executors) {
    const PastRun* log = exemplar();
    if (log == nullptr) {
      throw InputError({"--executors", fmt::format("'{}' has no log to take an executor's shape from", job_),
                        "use --nodes"});
    }
    // Executors may be of unlike sizes.
    const Shape shape = shape_of(*log->trace);
    setup.slots = *question.executors == shape.executors
                      ? shape.slots
                      : slots_of(*question.executors, shape.slots_per_executor);
    setup.nodes = (setup.slots + per_node - 1) / per_node;
  } else if (question.nodes.value_or(setup.nodes) != setup.nodes || setup.type.name != latest().type.name) {
    setup.nodes = question.nodes.value_or(setup.nodes);
    setup.slots = slots_of(setup.nodes, per_node);
  }
  if (question.input_mb)
    setup.input_mb = question.input_mb;
  else if (setup.input_mb)
    *setup.input_mb *= question.input_factor.value_or(1);
  else
    setup.input_factor = question.input_factor.value_or(1);
  for (const auto& [name, value] : question.parameters) {
    if (!std::ranges::any_of(configurations_, [&name = name](const Configuration& c) {
          return c.setup.parameters.contains(name);
        })) {
      std::vector<std::string> known;
      for (const auto& parameter : latest().parameters) known.push_back(parameter.first);
      throw InputError({.cause = fmt::format("no run of '{}' has the parameter '{}'", job_, name),
                        .remedy = known.empty() ? "leave it out: the job has no parameters"
                                                : "use one of: " + join(known)});
    }
    setup.parameters[name] = value;
  }
  return setup;
}

bool Experience::has_seen(const Setup& setup) const {
  return std::ranges::any_of(
      configurations_, [key = key_of(setup)](const Configuration& c) { return key_of(c.setup) == key; });
}

std::pair<double, int> Experience::scatter() const {
  std::vector<double> steps;  // Between consecutive runs, so that a slow drift is not taken for noise.
  for (const Configuration& configuration : configurations_) {
    for (size_t i = 1; i < configuration.log_times.size(); ++i) {
      steps.push_back(std::abs(configuration.log_times[i] - configuration.log_times[i - 1]) / std::sqrt(2));
    }
  }
  const double wild = steps.size() >= 4 ? 6 * median(steps) + 0.05 : INFINITY;
  for (double& step : steps) step = squared(std::min(step, wild));
  return {std::sqrt(mean(steps)), count_of(steps)};
}

Experience Experience::without(const std::vector<int>& configurations) const {
  const std::set<int> hidden{configurations.begin(), configurations.end()};
  Experience rest;
  rest.job_ = job_;
  rest.runs_ = runs_;
  rest.change_ = change_;
  for (int index = 0; index < count_of(configurations_); ++index) {
    if (!hidden.contains(index)) rest.configurations_.push_back(configurations_[index]);
  }
  rest.note_types();
  rest.choose_exemplar();
  return rest;
}

void Experience::mark_change(int first_run, double shift) {
  change_ = {first_run, shift};
  for (Configuration& configuration : configurations_) {
    for (size_t i = 0; i < configuration.runs.size(); ++i)
      configuration.log_times[i] += configuration.runs[i] < first_run ? shift : 0;
  }
  choose_exemplar();
}

}  // namespace pacer
