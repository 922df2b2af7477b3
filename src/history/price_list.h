#pragma once

#include <string>

#include "core/catalog.h"
#include "io/bytes.h"

namespace pacer {

/// pacer's own columns, or an export of Vantage's EC2 comparison or SkyPilot's catalog. Types with no
/// on-demand price are left out. Of several regions it takes `region`, else us-east-1, us-central1 or eastus.
[[nodiscard]] Catalog read_price_list(Stream& stream, const std::string& source,
                                      const std::string& region = "");

/// Common EC2 types, at Linux on-demand prices in us-east-1.
[[nodiscard]] Catalog built_in_price_list();

}  // namespace pacer
