#pragma once

#include <string>
#include <string_view>

// Names come from logs and may hold any bytes, but PostgreSQL's text is UTF-8 with no NUL. Each other byte is
// stored as a private character, U+10FE00 plus its value.

namespace pacer {

[[nodiscard]] std::string to_postgres_text(std::string_view bytes);
[[nodiscard]] std::string from_postgres_text(std::string_view text);

}  // namespace pacer
