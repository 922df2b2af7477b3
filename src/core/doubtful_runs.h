#pragma once

#include <string>
#include <vector>

#include "core/run.h"

namespace pacer {

// A driver that dies between two jobs still writes an orderly end. Only other runs show that it died.

/// Gives a flaw to each attempt of an application that a later attempt followed.
void mark_superseded(const std::vector<PastRun*>& runs);

/// One SQL query, or one stage outside SQL.
struct Step {
  uint32_t name = 0;       ///< A hash of its call site.
  uint32_t operators = 0;  ///< Of all its stages.
  uint32_t query_mark = 0;
  double start_s = 0;
};

[[nodiscard]] std::vector<Step> steps_of(const Trace& trace);

struct RunInSteps {
  PastRun* run = nullptr;
  std::vector<Step> steps;
};

/// Gives a flaw to each run that stops where another of its job goes on to other work, unless the job makes a
/// habit of that.
void mark_cut_short(const std::vector<RunInSteps>& runs);

/// Both, for runs that have their traces or none.
void mark_doubtful(std::vector<PastRun>& runs);

}  // namespace pacer
