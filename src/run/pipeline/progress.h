#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "plan/pipeline/graph.h"
#include "store/store.h"

namespace pacer::pipeline {

/// Stored by number.
enum class StepState { Waiting, Running, Succeeded, Failed };

[[nodiscard]] std::string name_of(StepState state);

struct StepProgress {
  std::string name;
  std::vector<std::string> after;
  std::optional<UnixTime> deadline;  ///< Its own.
  std::string command_mark;          ///< A hash that tells whether its command has changed.
  StepState state = StepState::Waiting;
  std::string run_id;
  std::string cluster_run;  ///< The run that holds its machines, if it rents any.
  UnixTime started_at = 0;
  UnixTime ended_at = 0;
  UnixTime due = 0;  ///< Its share, as last divided.
  double cost = 0;   ///< Of all of its attempts, as is the next.
  double node_s = 0;
  std::string why;
};

/// How `pacer run` was called, for `resume`. The jobs' commands are read from their file again.
struct Invoked {
  std::string folder;
  std::string config;
  std::map<std::string, std::vector<std::string>> options;
};

/// All that another pacer needs to go on with a pipeline's run.
struct Progress {
  std::string key;  ///< The same for all runs of the pipeline.
  UnixTime deadline = 0;
  std::vector<StepProgress> steps;
  std::optional<Invoked> invoked;  ///< Nothing if another scheduler starts the jobs.

  [[nodiscard]] Graph graph() const;
  [[nodiscard]] bool any(StepState state) const;
  [[nodiscard]] bool is_complete() const;
};

[[nodiscard]] std::vector<StepProgress> waiting_steps_of(const Graph& graph);

/// Nothing unless that run is a pipeline's.
[[nodiscard]] std::optional<Progress> progress_of(const std::string& run_id, const RunLog& log);
void save_progress(const std::string& run_id, const Progress& progress, RunLog log);

}  // namespace pacer::pipeline
