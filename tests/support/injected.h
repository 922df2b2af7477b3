#pragma once

#include <optional>
#include <string>
#include <vector>

#include "advise/why/time_parts.h"
#include "world/trial.h"

/// Pairs of runs in the world, of which the second has one thing wrong with it.
namespace pacer::test {

struct Injection {
  std::string name;
  Cause cause;
};

const std::vector<Injection>& injections();

struct Blame {
  Cause named_first;
  double unexplained_s;  ///< The difference between the runs, less the sum of its parts.
};

/// Nothing if the injection made the run less than 5% longer. Both runs have noise of their own.
std::optional<Blame> blame_for(const Injection& injection, const TrialDrawer& drawer, uint64_t seed,
                               MakePolicy* policy);

}  // namespace pacer::test
