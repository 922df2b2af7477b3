#pragma once

#include "advise/services.h"

namespace pacer {

struct MigrateRequest {
  StoreUrl to;
};

struct Migrated {
  std::string to;  ///< With no password.
  Copied copied;
};

/// Copies this computer's SQLite store into a shared one, all or nothing, and leaves it as it was. Throws
/// InputError while one of its runs is live.
[[nodiscard]] Migrated migrate(const MigrateRequest& request, const Services& services);

}  // namespace pacer
