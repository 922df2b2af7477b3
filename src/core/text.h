#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace pacer {

[[nodiscard]] std::string_view trim(std::string_view text);
[[nodiscard]] std::string lower(std::string_view text);
[[nodiscard]] std::vector<std::string> split(std::string_view text, char separator);
[[nodiscard]] std::string join(const std::vector<std::string>& parts, std::string_view separator = ", ");
[[nodiscard]] inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

[[nodiscard]] inline std::string without_end_slashes(std::string_view path) {
  return std::string{path.substr(0, path.find_last_not_of('/') + 1)};
}

/// A finite number in C's notation, and nothing else.
[[nodiscard]] std::optional<double> parse_number(std::string_view text);

/// FNV-1a. Stores hold these, so it never changes.
[[nodiscard]] uint32_t stable_hash(std::string_view text);

/// "1 node", "3 nodes".
[[nodiscard]] std::string counted(long count, std::string_view noun);

/// `text` without the control characters that would drive a terminal.
[[nodiscard]] std::string printable(std::string_view text);

/// `word` as one word of a POSIX shell, whatever it holds.
[[nodiscard]] std::string shell_quoted(std::string_view word);

}  // namespace pacer
