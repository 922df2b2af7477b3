#include "server/gate.h"

#include <algorithm>
#include <boost/asio/ip/address.hpp>
#include <boost/asio/ip/network_v4.hpp>
#include <boost/asio/ip/network_v6.hpp>

#include "core/text.h"
#include "io/secrets.h"

namespace pacer {
namespace {

constexpr BodyLimit drivers_body_limit{size_t{4} << 20};
constexpr size_t driver_digits = 32;

constexpr size_t longest_user_name = 256;
const std::string bearer_opening = "Bearer ";

namespace ip = boost::asio::ip;

ip::address_v6 as_version_6(const ip::address& address) {
  return address.is_v6() ? address.to_v6() : ip::make_address_v6(ip::v4_mapped, address.to_v4());
}

/// An address, with or without /BITS.
ip::network_v6 network_named(const std::string& text) try {
  constexpr int bits_before_version_4 = 96;
  if (!contains(text, "/")) return {as_version_6(ip::make_address(text)), 128};
  if (contains(text, ":")) return ip::make_network_v6(text).canonical();
  const ip::network_v4 network = ip::make_network_v4(text).canonical();
  return {as_version_6(network.address()),
          static_cast<unsigned short>(bits_before_version_4 + network.prefix_length())};
} catch (const std::exception&) {
  throw InputError({"--trusted-proxy", "'" + text + "' is not an address or a network",
                    "write it like 10.0.0.7 or 10.0.0.0/24"});
}

bool is_in_network(const std::string& address, const std::string& name) {
  const ip::network_v6 network = network_named(name);
  return ip::network_v6{as_version_6(ip::make_address(address)), network.prefix_length()}.canonical() ==
         network;
}

bool is_that_token(const std::string& given, const std::string& token) {
  return !token.empty() && is_same_secret(given, token);
}

std::optional<HttpReply> refusal_for(Access access, const HttpRequest& request) {
  if (access == Access::Report && !is_a_report(request))
    return failure(403, "a plugin's token can only report a driver or a pipeline's step",
                   "for anything else, send a token that may view or operate");
  if (access == Access::View && request.method != "GET")
    return failure(403, "you may only view",
                   "ask for a token with the role 'operate', or for a place among --operators");
  return std::nullopt;
}

}  // namespace

bool is_a_report(const HttpRequest& request) {
  return request.method == "POST" &&
         (driver_in_path(request) || request.segments == std::vector<std::string>{"api", "v1", "steps"});
}

Gate::Gate(Listening listening, Tokens tokens, SignIn sign_in, std::string public_url)
    : listening_(std::move(listening)),
      tokens_(std::move(tokens)),
      sign_in_(std::move(sign_in)),
      public_origin_(std::move(public_url)) {
  public_origin_ = lower(public_origin_.substr(0, public_origin_.find('/', public_origin_.find("://") + 3)));
  for (const std::string& proxy : sign_in_.proxies) (void)network_named(proxy);
}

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
  if (!listening_.is_loopback() || public_origin_.ends_with("://" + host)) return true;
  const size_t colon = host.find(':', host.starts_with('[') ? host.find(']') : 0);
  if (colon != std::string::npos && host.find_first_not_of("0123456789", colon + 1) != std::string::npos)
    return false;
  const std::string name = host.substr(0, colon);
  return name == "127.0.0.1" || name == "localhost" || name == listening_.address ||
         name == "[" + listening_.address + "]";
}

bool Gate::is_own_origin(const std::string& origin, const std::string& host) const {
  if (!origin.empty() && origin == public_origin_) return true;
  // Beyond loopback, a proxy may speak TLS for a server that does not.
  if (origin == "https://" + host) return listening_.tls || !listening_.is_loopback();
  return origin == "http://" + host && !listening_.tls;
}

std::optional<Caller> Gate::signed_in(const HttpRequest& request) const {
  const std::string user = request.header(lower(sign_in_.header));
  // With a comma it came twice, and once from the client.
  if (user.empty() || user.size() > longest_user_name || contains(user, ",")) return std::nullopt;
  const auto has_the_peer = [&](const std::string& proxy) { return is_in_network(request.peer, proxy); };
  if (std::ranges::none_of(sign_in_.proxies, has_the_peer)) return std::nullopt;
  const auto is_the_user = [&](const std::string& name) { return name == "*" || name == lower(user); };
  return Caller{printable(user),
                std::ranges::any_of(sign_in_.operators, is_the_user) ? Access::Operate : Access::View};
}

std::optional<Caller> Gate::caller_of(const HttpRequest& request) const {
  const std::string authorization = request.header("authorization");
  if (!authorization.starts_with(bearer_opening)) return signed_in(request);
  const std::string token = authorization.substr(bearer_opening.size());
  if (is_that_token(token, tokens_.full)) return Caller{"$PACER_TOKEN", Access::Operate};
  if (is_that_token(token, tokens_.plugin)) return Caller{"$PACER_PLUGIN_TOKEN", Access::Report};
  if (const auto named = tokens_.find_named ? tokens_.find_named(token) : std::nullopt)
    return Caller{"token " + named->name, named->access, named->ceiling};
  return signed_in(request);
}

Admission Gate::admit(const HttpRequest& request) const {
  const std::string host = lower(request.header("host"));
  if (!is_own_host(host))
    return failure(403, "the Host is not this computer",
                   "use the address that pacer printed, or give it --listen or --dashboard-url");
  if (request.headers.contains("origin") && !is_own_origin(lower(request.header("origin")), host))
    return failure(403, "the request comes from another site");
  if (request.path == "/healthz") return BodyLimit{0};

  if (const std::optional<Caller> caller = caller_of(request)) {
    if (std::optional<HttpReply> refusal = refusal_for(caller->access, request)) return std::move(*refusal);
    return is_a_report(request) && driver_in_path(request) ? drivers_body_limit : BodyLimit{};
  }
  HttpReply refusal = failure(401, "the token is missing or wrong", "send Authorization: Bearer TOKEN");
  refusal.headers["WWW-Authenticate"] = "Bearer";
  return refusal;
}

}  // namespace pacer
