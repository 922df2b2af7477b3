#include "run/pipeline/progress.h"

#include <algorithm>
#include <array>

#include "store/optional_json.h"

namespace pacer::pipeline {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(StepProgress, name, after, deadline, command_mark, state,
                                                run_id, cluster_run, started_at, ended_at, due, cost, node_s,
                                                why)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Invoked, folder, config, options)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Progress, key, deadline, steps, invoked)

std::string name_of(StepState state) {
  constexpr std::array names = {"waiting", "running", "succeeded", "failed"};
  return names.at(static_cast<size_t>(state));
}

Graph Progress::graph() const {
  std::vector<NamedStep> named;
  named.reserve(steps.size());
  for (const StepProgress& step : steps) named.push_back({step.name, step.after});
  return Graph{named};
}

bool Progress::any(StepState state) const {
  return std::ranges::count(steps, state, &StepProgress::state) > 0;
}

bool Progress::is_complete() const {
  return std::ranges::count(steps, StepState::Succeeded, &StepProgress::state) == std::ssize(steps);
}

std::vector<StepProgress> waiting_steps_of(const Graph& graph) {
  std::vector<StepProgress> steps;
  steps.reserve(graph.size());
  for (int step = 0; step < graph.size(); ++step)
    steps.push_back({graph.name(step), graph.names(graph.after(step))});
  return steps;
}

std::optional<Progress> progress_of(const std::string& run_id, const RunLog& log) {
  const std::optional<std::string> text = log.progress(run_id);
  return text ? std::optional{nlohmann::json::parse(*text).get<Progress>()} : std::nullopt;
}

void save_progress(const std::string& run_id, const Progress& progress, RunLog log) {
  log.save_progress(run_id, progress.key,
                    nlohmann::json(progress).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
}

}  // namespace pacer::pipeline
