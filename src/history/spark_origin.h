#pragma once

#include "core/trace.h"
#include "history/json_fields.h"

namespace pacer {

/// From the event that lists an application's settings. Of its command line, only a script's or a class's
/// name is kept: the rest may hold secrets.
[[nodiscard]] Origin origin_in(const json::Value& environment);

}  // namespace pacer
