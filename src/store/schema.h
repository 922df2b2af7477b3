#pragma once

#include <string>

#include "core/errors.h"

namespace pacer {

enum class Dialect { Sqlite, Postgres };

[[nodiscard]] int current_format();

/// The statements that raise a store of that format by one.
[[nodiscard]] std::string migration_from(int format, Dialect dialect);

/// The statements that make an older SQLite store, which cannot be written, read as a current one.
[[nodiscard]] std::string disguise_of(int format);

/// `other_way` is what the user may do in place of upgrading.
[[nodiscard]] Problem newer_store(const std::string& where, int format, const std::string& other_way);

}  // namespace pacer
