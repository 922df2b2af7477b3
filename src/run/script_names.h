#pragma once

#include <optional>
#include <string>

#include "store/store.h"

namespace pacer {

// An application names itself only once it runs, so the store remembers the name that each script or class
// took. `key` is an Application's.

/// Also if a deploy has moved it: its old place is gone, or differs only in a version, a date or an id.
[[nodiscard]] std::optional<std::string> job_of_script(const History& history, const std::string& key);

void remember_script(History history, const std::string& key, const std::string& job);

}  // namespace pacer
