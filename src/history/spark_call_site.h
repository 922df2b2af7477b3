#pragma once

#include <string>
#include <string_view>

namespace pacer {

/// The user's own file and line, as in `job.py:12`, from a stage's or a query's name and its stack trace.
/// Empty if both show only Spark's code.
[[nodiscard]] std::string call_site_in(std::string_view name, std::string_view stack);

}  // namespace pacer
