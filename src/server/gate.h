#pragma once

#include <optional>
#include <string>

#include "config/serving.h"
#include "server/http_messages.h"

namespace pacer {

/// An empty one opens nothing.
struct Tokens {
  std::string full;
  std::string plugin;                                                             ///< It may only report.
  std::function<std::optional<NamedToken>(const std::string& token)> find_named;  ///< May be empty.
};

struct Caller {
  std::string name;
  Access access = Access::View;
  Ceiling ceiling;
};

/// The DRIVER of /api/v1/drivers/DRIVER; nothing for another path, or if it is not 32 hexadecimal digits.
[[nodiscard]] std::optional<std::string> driver_in_path(const HttpRequest& request);

/// Of a driver, or of a pipeline's step.
[[nodiscard]] bool is_a_report(const HttpRequest& request);

/// Says from a request's Host, Origin and caller whether it may go on, and with how large a body.
class Gate {
 public:
  /// `public_url` is where a proxy shows the server. Throws InputError for a proxy's address that is
  /// malformed.
  Gate(Listening listening, Tokens tokens, SignIn sign_in = {}, std::string public_url = "");

  [[nodiscard]] Admission admit(const HttpRequest& request) const;
  /// A token outranks a proxy's header.
  [[nodiscard]] std::optional<Caller> caller_of(const HttpRequest& request) const;

 private:
  [[nodiscard]] bool is_own_host(const std::string& host) const;
  [[nodiscard]] bool is_own_origin(const std::string& origin, const std::string& host) const;
  [[nodiscard]] std::optional<Caller> signed_in(const HttpRequest& request) const;

  Listening listening_;
  Tokens tokens_;
  SignIn sign_in_;
  std::string public_origin_;
};

}  // namespace pacer
