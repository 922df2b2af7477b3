#include "server/token_table.h"

#include "advise/team.h"
#include "io/secrets.h"

namespace pacer {

TokenTable::TokenTable(const Services& services)
    : services_(services.for_another_thread(services.reporter(), Seconds{})) {
  refresh();
  refreshing_ = Routine{token_refresh_period, [this] { refresh(); }};
}

void TokenTable::refresh() {
  std::map<std::string, NamedToken> in_use;
  for (const NamedToken& token : services_.store().team().tokens()) {
    if (!token.revoked_at) in_use.emplace(token.hash, token);
  }
  const std::scoped_lock lock{mutex_};
  by_hash_ = std::move(in_use);
}

std::optional<NamedToken> TokenTable::find(const std::string& token) const {
  const std::string hash = fingerprint_of(token);
  const std::scoped_lock lock{mutex_};
  return by_hash_.contains(hash) ? std::optional{by_hash_.at(hash)} : std::nullopt;
}

}  // namespace pacer
