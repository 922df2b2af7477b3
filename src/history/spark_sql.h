#pragma once

#include "core/trace.h"
#include "history/json_fields.h"

namespace pacer {

/// From a job's start event and one of the stages that it lists.
[[nodiscard]] SqlPlace sql_place_of(const json::Value& job, const json::Value& stage);

}  // namespace pacer
