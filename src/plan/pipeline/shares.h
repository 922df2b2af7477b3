#pragma once

#include <vector>

#include "plan/pipeline/workflow.h"

namespace pacer::pipeline {

/// Divides the time that a schedule leaves among its steps, by how uncertain each is.
void add_shares(const Workflow& workflow, Schedule& schedule);

/// How sure a step must be of its share. Less than the whole, if later steps can make up for it.
[[nodiscard]] double confidence_for(int step, const Workflow& workflow);

/// How far a run has come with one step.
struct Standing {
  enum class Phase { Waiting, Running, Done };

  Phase phase = Phase::Waiting;
  Choice choice;  ///< Of one that runs: its cluster, and its end as the whole workflow counts time.
};

/// The workflow as it stands at `now_s`, with times that count from then.
[[nodiscard]] Workflow what_is_left(Workflow whole, const std::vector<Standing>& standings, double now_s);

}  // namespace pacer::pipeline
