#pragma once

#include <map>
#include <mutex>

#include "advise/services.h"
#include "server/routine.h"

namespace pacer {

/// The store's named tokens as they were a moment ago, so that no request waits for the database. While that
/// is away, they stay as they were. Any thread may call.
class TokenTable {
 public:
  explicit TokenTable(const Services& services);

  /// Nothing if there is none, or it is revoked.
  [[nodiscard]] std::optional<NamedToken> find(const std::string& token) const;

 private:
  void refresh();

  Services services_;
  mutable std::mutex mutex_;
  std::map<std::string, NamedToken> by_hash_;
  Routine refreshing_;
};

}  // namespace pacer
