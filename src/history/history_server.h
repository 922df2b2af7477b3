#pragma once

#include <string>

#include "history/discover.h"

namespace pacer {

/// Lists a Spark History Server's finished applications, or the one whose page or API address `url` is. If
/// that fails, it adds the cause to what was skipped.
void discover_history_server(const std::string& url, Discovery& found);

}  // namespace pacer
