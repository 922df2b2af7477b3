#pragma once

#include <functional>

#include "core/errors.h"
#include "store/sql.h"

namespace pacer {

/// What must outlast a power cut is synced, and with it all that was written before. Either outlasts a crash
/// of pacer.
enum class Durability { Synced, Lazy };

/// A store's tables, at the current format. Failures throw ServiceError, with the cause and its remedy. An
/// action may be tried more than once.
class Database {
 public:
  using Action = std::function<void(Sql&)>;

  virtual ~Database() = default;

  virtual void read(const Action& action) = 0;
  /// All of it or none.
  virtual void write(Durability durability, const Action& action) = 0;

  /// Likewise, on behalf of a run, and without waiting for a database that is away. Throws LeaseLost if the
  /// run is another pacer's.
  virtual void write_now(const std::string& /*run*/, const Action& action) {
    write(Durability::Synced, action);
  }
  /// Likewise, but a database that is away gets it when it is back, so the action must own its values. With
  /// no run, no lease is asked for.
  virtual void write_soon(const std::string& /*run*/, Durability durability, const Action& action) {
    write(durability, action);
  }

  /// Throws if it is damaged or cannot be written.
  virtual void check() = 0;

  template <class... Values>
  [[nodiscard]] std::vector<SqlRow> rows(const std::string& query, const Values&... values) {
    std::vector<SqlRow> found;
    read([&](Sql& sql) { found = sql.rows(query, values...); });
    return found;
  }

  /// The first column of the first row.
  template <class... Values>
  [[nodiscard]] std::optional<std::string> text(const std::string& query, const Values&... values) {
    const std::vector<SqlRow> found = rows(query, values...);
    return found.empty() ? std::nullopt : std::optional{found.front().text(0)};
  }
};

[[nodiscard]] Problem damaged_store(const std::string& file, const std::string& sign);

}  // namespace pacer
