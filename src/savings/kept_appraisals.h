#pragma once

#include <optional>
#include <string>

#include "savings/appraisal.h"

// An appraisal as text for the store, with the key of all that it rests on.

namespace pacer::savings {

[[nodiscard]] std::string text_to_keep(const Appraisal& appraisal, const std::string& key);

/// Nothing if it was kept under another key, or cannot be read.
[[nodiscard]] std::optional<Appraisal> kept_in(const std::string& text, const std::string& key);

}  // namespace pacer::savings
