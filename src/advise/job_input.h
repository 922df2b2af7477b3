#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/environment.h"
#include "core/given.h"
#include "predict/experience.h"

namespace pacer {

/// Tonight's input, by its size or by where it lies, and the job's own parameters.
struct JobInput {
  std::optional<double> size_mb;
  Given<std::vector<std::string>> paths;
  Parameters parameters;
  std::optional<double> factor;  ///< Of the latest run's input.
};

/// Measures the paths. Throws InputError if there is no data there.
[[nodiscard]] Question question_of(const JobInput& input, const Environment& environment);

}  // namespace pacer
