#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/units.h"

namespace pacer {

class Database;

enum class Access { Report, View, Operate };

/// As they are typed and stored.
[[nodiscard]] const std::vector<std::string>& access_names();
[[nodiscard]] const std::string& name_of(Access access);
[[nodiscard]] std::optional<Access> access_named(const std::string& name);

/// The most that one run may have.
struct Ceiling {
  std::optional<int> nodes;
  std::optional<double> cost;
};

struct NamedToken {
  std::string name;
  std::string hash;  ///< The token itself is never stored.
  Access access = Access::View;
  Ceiling ceiling;
  UnixTime made_at = 0;
  std::string made_by;
  std::optional<UnixTime> revoked_at;
};

/// Something that somebody did.
struct Deed {
  UnixTime at = 0;
  std::string who;
  std::string what;     ///< Such as "cancelled".
  std::string subject;  ///< A run's id, or the name of a job or of a token.
  std::string detail;
};

/// Who may use a server, and who did what.
class Team {
 public:
  explicit Team(Database& database) : database_(database) {}

  /// False if a token that is not revoked has that name.
  [[nodiscard]] bool add(const NamedToken& token);
  /// False if none has.
  [[nodiscard]] bool revoke(const std::string& name, UnixTime now);
  /// By name, the revoked ones too.
  [[nodiscard]] std::vector<NamedToken> tokens() const;

  void record(const Deed& deed);
  /// Newest first; of all subjects if none is named.
  [[nodiscard]] std::vector<Deed> deeds(const std::string& subject, int limit) const;

 private:
  Database& database_;
};

}  // namespace pacer
