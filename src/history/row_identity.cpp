#include "history/row_identity.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.h"

namespace pacer {
namespace {

bool starts_with_year(const std::string& key) {
  return key.size() > 4 && key.find_first_not_of("0123456789") == 4 && key[4] == '-';
}

/// As a day does one of its times.
bool date_includes(const std::string& whole, const std::string& part) {
  return part.starts_with(whole) && (part == whole || part[whole.size()] == 'T' || part[whole.size()] == ' ');
}

}  // namespace

std::string RowIdentity::text() const {
  return fmt::format("row{}{}/{}#{}", date.empty() ? "" : "@", date, cells, repeat);
}

std::optional<RowIdentity> row_identity_of(const PastRun& run) {
  const std::string& text = run.identity;
  const size_t slash = text.find('/');
  const size_t hash = text.rfind('#');
  const bool is_dated = text.starts_with("row@");
  if (!(is_dated || text.starts_with("row/")) || hash == std::string::npos || hash < slash)
    return std::nullopt;
  return RowIdentity{is_dated ? text.substr(4, slash - 4) : "", text.substr(slash + 1, hash - slash - 1),
                     static_cast<int>(parse_number(text.substr(hash + 1)).value_or(1))};
}

std::string cells_of(const PastRun& row) {
  std::string cells = fmt::format("{}/{}/{}/{}/{}", row.job, lower(row.instance_type), row.nodes,
                                  row.input_mb.value_or(0), row.runtime.count());
  for (const auto& [name, value] : row.parameters) cells += fmt::format("/{}={}", name, value);
  return cells;
}

std::string date_key(std::string cell) {
  std::ranges::replace(cell, '/', '-');
  if (!starts_with_year(cell)) return lower(cell);
  if (const auto day = parse_time(cell + "T00:00Z")) return split(format_time(*day), 'T').front();
  const auto time = parse_time(cell) ? parse_time(cell) : parse_time(cell + "Z");
  return time ? format_time(*time) : lower(cell);
}

std::string date_of(const PastRun& run) {
  if (run.started_at > 0) return format_time(run.started_at);
  return row_identity_of(run).value_or(RowIdentity{}).date;
}

bool may_be_same_date(const std::string& one, const std::string& other) {
  // A spreadsheet saves 2026-02-01 as 01/02/2026, and the two cannot be compared.
  if (one.empty() || other.empty() || starts_with_year(one) != starts_with_year(other)) return true;
  return date_includes(one, other) || date_includes(other, one);
}

}  // namespace pacer
