#pragma once

#include <string>
#include <vector>

#include "core/errors.h"
#include "server/api.h"
#include "view/documents.h"

namespace pacer {

struct Call {
  Api& api;
  Services& services;
  const Settings& options;  ///< From its query and body.
  std::string name;         ///< What stood for {name} in the path.
  const HttpRequest& request;
  const Caller& caller;
  IsGone is_gone;  ///< Only for a report.
};

struct Route {
  std::string method;
  std::string path;                  ///< After /api/v1.
  std::vector<std::string> options;  ///< All that a request may set, by their names on the command line.
  Json (*answer)(const Call& call);
  unsigned status = 200;
};

[[nodiscard]] const std::vector<Route>& routes();

[[nodiscard]] Json openapi_document();

/// For what the call leaves out: the server's own flags, then what its pacer.toml has for that command, then
/// the rest.
[[nodiscard]] RawRequest raw_request_of(const Call& call, const std::string& command);

template <class Typed>
[[nodiscard]] Typed request_of(const Call& call, const std::string& command) {
  return parse_as<Typed>(command, raw_request_of(call, command));
}

/// What the path names does not exist.
class NotFound : public InputError {
 public:
  using InputError::InputError;
};

}  // namespace pacer
