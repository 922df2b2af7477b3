#include "store/sql.h"

namespace pacer {

double SqlRow::number(size_t column) const {
  if (const auto* real = std::get_if<double>(&values.at(column))) return *real;
  const auto* integer = std::get_if<int64_t>(&values.at(column));
  return integer == nullptr ? 0 : static_cast<double>(*integer);
}

int64_t SqlRow::whole(size_t column) const {
  const auto* integer = std::get_if<int64_t>(&values.at(column));
  return integer == nullptr ? static_cast<int64_t>(number(column)) : *integer;
}

const std::string& SqlRow::text(size_t column) const {
  static const std::string nothing;
  if (const auto* words = std::get_if<std::string>(&values.at(column))) return *words;
  const auto* blob = std::get_if<Blob>(&values.at(column));
  return blob == nullptr ? nothing : blob->bytes;
}

}  // namespace pacer
