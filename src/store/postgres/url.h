#pragma once

#include <string>

namespace pacer {

struct PostgresUrl {
  std::string secret;  ///< For libpq alone.
  std::string shown;   ///< With no password.
};

/// Also takes JDBC's and SQLAlchemy's spellings. Throws InputError, which quotes none of the text.
[[nodiscard]] PostgresUrl parse_postgres_url(std::string_view text, const std::string& where);

}  // namespace pacer
