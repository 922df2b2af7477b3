#pragma once

#include <string>
#include <vector>

#include "predict/predictor.h"

namespace pacer {

/// What a user should know of an answer for this setup: a new type, an input that cannot be scaled to, a
/// cache that may not fit.
[[nodiscard]] std::vector<std::string> caveats(const Predictor& predictor, const Setup& setup);

}  // namespace pacer
