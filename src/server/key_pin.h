#pragma once

#include <string>

#include "config/listening.h"

namespace pacer {

/// What another server knows this one by, whatever name its certificate has: as libcurl takes it.
[[nodiscard]] std::string key_pin_of(const TlsFiles& files);

}  // namespace pacer
