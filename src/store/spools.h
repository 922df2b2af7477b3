#pragma once

#include <optional>
#include <ostream>
#include <string>
#include <vector>

#include "core/units.h"

namespace pacer {

class Database;

/// The call with which a driver ended.
struct LastReport {
  std::string run;
  std::string proof;  ///< The fingerprint of the driver's id.
  UnixTime came_at = 0;
  std::string body;
};

/// What drivers have reported, for the server that takes them over. It goes when their run ends.
class Spools {
 public:
  explicit Spools(Database& database) : database_(database) {}

  /// `count` lines, after the run's first `first`. Throws StoreAway at once, and may then be repeated with
  /// more.
  void append(const std::string& run, long first, long count, const std::string& lines);
  /// Returns how many lines there are.
  long copy(const std::string& run, std::ostream& out) const;

  /// Any server may. False unless the run goes on, and `handover` is its own.
  [[nodiscard]] bool keep(const LastReport& report, const std::string& handover);
  [[nodiscard]] std::vector<std::string> runs_with_a_last_report() const;
  [[nodiscard]] std::optional<LastReport> last_report(const std::string& run) const;
  void drop_last_report(const std::string& run);

 private:
  Database& database_;
};

}  // namespace pacer
