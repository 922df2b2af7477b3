#pragma once

#include <string>
#include <vector>

#include "advise/services.h"

// What a team does with its store.

namespace pacer {

/// How often a server reads the tokens anew.
inline constexpr Seconds token_refresh_period{0.5};

struct ListTokensRequest {};

struct MakeTokenRequest {
  std::string name;
  Access access = Access::View;
  Ceiling ceiling;
};

struct RevokeTokenRequest {
  std::string name;
};

/// Returns the token, which cannot be had again. As the next, it returns once the servers know.
[[nodiscard]] std::string make_token(const MakeTokenRequest& request, Services& services);
void revoke_token(const RevokeTokenRequest& request, Services& services);

struct ListDeedsRequest {
  std::string subject;  ///< Empty for all.
  int limit = 50;
};

struct SetAlertsRequest {
  std::string job;
  std::optional<std::vector<std::string>> alerts;  ///< Nothing leaves the choice to whoever posts.
};

}  // namespace pacer
