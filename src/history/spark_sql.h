#pragma once

#include "core/trace.h"
#include "history/json_fields.h"

namespace pacer {

/// From a job's start event; -1 outside SQL.
[[nodiscard]] int query_of(const json::Value& job);

/// Both are for one of the stages that such an event lists.
[[nodiscard]] SqlPlace sql_place_of(int query, const json::Value& stage);
[[nodiscard]] bool runs_python(const json::Value& stage);

}  // namespace pacer
