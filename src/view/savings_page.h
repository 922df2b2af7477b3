#pragma once

#include <string>

#include "savings/ranking.h"

namespace pacer {

/// One file that has no script and fetches nothing, so that it can be mailed.
[[nodiscard]] std::string savings_page(const savings::Ranking& ranking, UnixTime made_at);

}  // namespace pacer
