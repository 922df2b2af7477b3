#include "server/gate.h"

#include "core/text.h"
#include "io/secrets.h"

namespace pacer {
namespace {

constexpr BodyLimit drivers_body_limit{size_t{4} << 20};
constexpr size_t driver_digits = 32;

std::string header_of(const HttpRequest& request, const char* name) {
  return request.headers.contains(name) ? request.headers.at(name) : "";
}

bool carries(const HttpRequest& request, const std::string& token) {
  return !token.empty() && is_same_secret(header_of(request, "authorization"), "Bearer " + token);
}

}  // namespace

std::optional<std::string> driver_in_path(const HttpRequest& request) {
  const std::vector<std::string>& parts = request.segments;
  if (parts.size() != 4 || parts[0] != "api" || parts[1] != "v1" || parts[2] != "drivers")
    return std::nullopt;
  const std::string driver = lower(parts[3]);
  const bool is_hexadecimal = driver.find_first_not_of("0123456789abcdef") == std::string::npos;
  return driver.size() == driver_digits && is_hexadecimal ? std::optional{driver} : std::nullopt;
}

/// On loopback, another name is another site's, which has pointed its name here. Any port will do, for SSH
/// tunnels. Beyond it the server has names that it cannot know, and the token alone keeps others out.
bool Gate::is_own_host(const std::string& host) const {
  if (!listening_.is_loopback()) return true;
  const size_t colon = host.find(':', host.starts_with('[') ? host.find(']') : 0);
  if (colon != std::string::npos && host.find_first_not_of("0123456789", colon + 1) != std::string::npos)
    return false;
  const std::string name = host.substr(0, colon);
  return name == "127.0.0.1" || name == "localhost" || name == listening_.address ||
         name == "[" + listening_.address + "]";
}

bool Gate::is_own_origin(const std::string& origin, const std::string& host) const {
  // Beyond loopback, a proxy may speak TLS for a server that does not.
  if (origin == "https://" + host) return listening_.tls || !listening_.is_loopback();
  return origin == "http://" + host && !listening_.tls;
}

Admission Gate::admit(const HttpRequest& request) const {
  const std::string host = lower(header_of(request, "host"));
  if (!is_own_host(host))
    return failure(403, "the Host is not this computer",
                   "use the address that pacer printed, or give it --listen");
  if (request.headers.contains("origin") && !is_own_origin(lower(header_of(request, "origin")), host))
    return failure(403, "the request comes from another site");

  const bool is_full = carries(request, tokens_.full);
  const bool is_plugins = carries(request, tokens_.plugin);
  if ((is_full || is_plugins) && request.method == "POST" && driver_in_path(request))
    return drivers_body_limit;
  if (is_full || (is_plugins && request.method == "POST" && request.path == "/api/v1/steps"))
    return BodyLimit{};
  if (request.path == "/healthz") return BodyLimit{0};
  if (is_plugins)
    return failure(403, "a plugin's token can only report a driver or a pipeline's step",
                   "for anything else, send $PACER_TOKEN");
  HttpReply refusal = failure(401, "the token is missing or wrong", "send Authorization: Bearer TOKEN");
  refusal.headers["WWW-Authenticate"] = "Bearer";
  return refusal;
}

}  // namespace pacer
