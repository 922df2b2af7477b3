#pragma once

#include <string>

namespace pacer {

/// An application's name without the dates and ids that differ from run to run.
[[nodiscard]] std::string job_name_of(const std::string& application);

/// For the text of a query: tonight's dates and limits go, and a short number that ends a word, as in `t2`,
/// stays.
[[nodiscard]] std::string without_changing_digits(const std::string& text);

/// Spark, a platform or a scheduler gives it to any job that has none of its own.
[[nodiscard]] bool is_default_name(const std::string& application);

}  // namespace pacer
