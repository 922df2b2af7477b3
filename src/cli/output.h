#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "view/documents.h"

namespace pacer {

using Rows = std::vector<std::vector<std::string>>;

void print_json(const Json& document);
void print_line(const std::string& text = "");

/// Broken at spaces into lines that fit a terminal. `opening` starts the first, and the others are indented
/// as far.
void print_paragraph(const std::string& opening, const std::string& text);

/// Throws ServiceError if anything that was printed did not arrive.
void flush_output();

/// The first row is the header. `alignments` has an l or an r for each column.
void print_table(const Rows& rows, std::string_view alignments);

[[nodiscard]] std::string percent(double share);
[[nodiscard]] std::string shortened(const std::string& text, size_t most);

[[nodiscard]] Json json_of(const std::vector<Skipped>& skipped);

}  // namespace pacer
