#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace pacer {

struct Blob {
  std::string bytes;
};

using SqlValue = std::variant<std::monostate, int64_t, double, std::string, Blob>;

inline SqlValue sql_value(std::integral auto number) { return static_cast<int64_t>(number); }
inline SqlValue sql_value(double number) { return number; }
inline SqlValue sql_value(std::string text) { return text; }
inline SqlValue sql_value(Blob blob) { return blob; }
template <class Value>
SqlValue sql_value(const std::optional<Value>& value) {
  return value ? sql_value(*value) : SqlValue{};
}

/// A null, or a value of another kind, reads as zero or as empty.
struct SqlRow {
  std::vector<SqlValue> values;

  [[nodiscard]] bool is_null(size_t column) const {
    return std::holds_alternative<std::monostate>(values.at(column));
  }
  [[nodiscard]] double number(size_t column) const;
  [[nodiscard]] std::optional<double> number_if_any(size_t column) const {
    return is_null(column) ? std::nullopt : std::optional{number(column)};
  }
  [[nodiscard]] int64_t whole(size_t column) const;
  [[nodiscard]] int count(size_t column) const { return static_cast<int>(whole(column)); }
  /// Or a blob's bytes.
  [[nodiscard]] const std::string& text(size_t column) const;
};

/// A connection. Statements keep to what SQLite and PostgreSQL both take, and name their values $1, $2.
class Sql {
 public:
  virtual ~Sql() = default;

  virtual std::vector<SqlRow> run(const std::string& statement, const std::vector<SqlValue>& values) = 0;
  /// Several statements, with no values.
  virtual void script(const std::string& statements) = 0;

  template <class... Values>
  std::vector<SqlRow> rows(const std::string& statement, const Values&... values) {
    return run(statement, {sql_value(values)...});
  }

  template <class... Values>
  std::optional<SqlRow> row(const std::string& statement, const Values&... values) {
    std::vector<SqlRow> all = rows(statement, values...);
    return all.empty() ? std::nullopt : std::optional{std::move(all.front())};
  }

  template <class... Values>
  void exec(const std::string& statement, const Values&... values) {
    rows(statement, values...);
  }
};

}  // namespace pacer
