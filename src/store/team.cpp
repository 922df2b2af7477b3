#include "store/team.h"

#include <algorithm>

#include "store/database.h"

namespace pacer {

const std::vector<std::string>& access_names() {
  static const std::vector<std::string> names = {"report", "view", "operate"};
  return names;
}

const std::string& name_of(Access access) { return access_names().at(static_cast<size_t>(access)); }

std::optional<Access> access_named(const std::string& name) {
  const auto found = std::ranges::find(access_names(), name);
  if (found == access_names().end()) return std::nullopt;
  return static_cast<Access>(found - access_names().begin());
}

bool Team::add(const NamedToken& token) {
  bool is_added = false;
  database_.write(Durability::Synced, [&](Sql& sql) {
    sql.exec("DELETE FROM tokens WHERE name = $1 AND (revoked_at IS NOT NULL OR hash = $2)", token.name,
             token.hash);
    is_added = !sql.rows(
                       "INSERT INTO tokens VALUES ($1, $2, $3, $4, $5, $6, $7, NULL) ON CONFLICT DO NOTHING "
                       "RETURNING 1",
                       token.name, token.hash, name_of(token.access), token.ceiling.nodes, token.ceiling.cost,
                       token.made_at, token.made_by)
                    .empty();
  });
  return is_added;
}

bool Team::revoke(const std::string& name, UnixTime now) {
  bool is_revoked = false;
  database_.write(Durability::Synced, [&](Sql& sql) {
    is_revoked = !sql.rows(
                         "UPDATE tokens SET revoked_at = $2 WHERE name = $1 AND coalesce(revoked_at, $2) = "
                         "$2 RETURNING 1",
                         name, now)
                      .empty();
  });
  return is_revoked;
}

std::vector<NamedToken> Team::tokens() const {
  std::vector<NamedToken> tokens;
  for (const SqlRow& row : database_.rows("SELECT name, hash, role, max_nodes, max_cost, made_at, made_by, "
                                          "revoked_at FROM tokens ORDER BY name")) {
    // A role that only a newer pacer knows opens nothing here.
    const std::optional<Access> access = access_named(row.text(2));
    if (!access) continue;
    NamedToken& token = tokens.emplace_back(NamedToken{.name = row.text(0),
                                                       .hash = row.text(1),
                                                       .access = *access,
                                                       .made_at = row.number(5),
                                                       .made_by = row.text(6)});
    if (!row.is_null(3)) token.ceiling.nodes = row.count(3);
    if (!row.is_null(4)) token.ceiling.cost = row.number(4);
    if (!row.is_null(7)) token.revoked_at = row.number(7);
  }
  return tokens;
}

void Team::record(const Deed& deed) {
  database_.write_soon("", Durability::Lazy, [deed](Sql& sql) {
    sql.exec("INSERT INTO actions VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING", deed.at, deed.who,
             deed.what, deed.subject, deed.detail);
  });
}

std::vector<Deed> Team::deeds(const std::string& subject, int limit) const {
  const std::string all = "SELECT done_at, who, what, subject, detail FROM actions ";
  const std::string newest = "ORDER BY done_at DESC LIMIT $1";
  const std::vector<SqlRow> rows = subject.empty()
                                       ? database_.rows(all + newest, limit)
                                       : database_.rows(all + "WHERE subject = $2 " + newest, limit, subject);
  std::vector<Deed> deeds;
  deeds.reserve(rows.size());
  for (const SqlRow& row : rows)
    deeds.push_back({row.number(0), row.text(1), row.text(2), row.text(3), row.text(4)});
  return deeds;
}

}  // namespace pacer
