#pragma once

#include <string>

// The pages of docs/reference, in Markdown.

namespace pacer {

[[nodiscard]] std::string options_reference();
[[nodiscard]] std::string settings_reference();
[[nodiscard]] std::string json_reference();

}  // namespace pacer
