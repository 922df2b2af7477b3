#pragma once

#include <string>

namespace pacer {

/// Whether it is spelt like a region of Amazon, Google or Azure. The name is in lower case.
[[nodiscard]] bool is_region(const std::string& name);

}  // namespace pacer
