#pragma once

#include <optional>
#include <string>
#include <vector>

#include "attach/terms.h"
#include "config/listening.h"
#include "config/raw_request.h"
#include "hold/hook.h"

namespace pacer {

/// A proxy that signs people in, and names them in a header.
struct SignIn {
  std::vector<std::string> proxies;  ///< Addresses or networks. With none, no header is believed.
  std::string header = "X-Forwarded-User";
  std::vector<std::string> operators;  ///< In lower case; `*` is everybody. The others may view.
};

/// What a server does by itself.
struct Chores {
  std::vector<std::string> imports;
  Seconds import_period{900};
  std::optional<Seconds> thin_after;
};

struct ServeRequest {
  Listening listening{.port = 7227};
  std::string token;         ///< Empty for a random one.
  std::string plugin_token;  ///< Good only for the drivers' route. Empty for none.
  std::string advertised;    ///< Its URL for the other servers; empty for the one that it listens at.
  SignIn sign_in;
  int rate_limit = 200;
  Chores chores;
  std::optional<HookRequest> hook;
  AttachTerms drivers;   ///< For those that report to it.
  WebhookTerms webhook;  ///< For the runs that it starts.
  RawRequest own;        ///< A request to the API takes what it leaves out from these options.
};

}  // namespace pacer
