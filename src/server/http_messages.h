#pragma once

#include <functional>
#include <map>
#include <string>
#include <variant>
#include <vector>

namespace pacer {

struct HttpRequest {
  std::string method;
  std::string target;                          ///< The path and query, as they were sent.
  std::map<std::string, std::string> headers;  ///< Names in lower case.
  std::string body;
  std::string path;  ///< Decoded, so an escaped slash looks like any other.
  std::vector<std::string>
      segments;  ///< Of the path, each decoded: {"a", "b/c"} for /a/b%2Fc, and none for /.
  /// Decoded. A name with no `=` is left out; of a name that comes twice, the last value that is not empty.
  std::map<std::string, std::string> query;
  std::string peer;  ///< The client's address.
  /// Whether the client has hung up. Any thread may ask, until the request is answered.
  std::function<bool()> has_gone = [] { return false; };

  /// Empty if there is none.
  [[nodiscard]] std::string header(const std::string& name) const {
    return headers.contains(name) ? headers.at(name) : "";
  }
};

struct HttpReply {
  unsigned status = 200;
  std::string body;
  std::map<std::string, std::string> headers = {{"Content-Type", "application/json"}};
};

/// {"error", "remedy"}
[[nodiscard]] HttpReply failure(unsigned status, const std::string& error, const std::string& remedy = "");

struct BodyLimit {
  size_t bytes = size_t{64} << 10;
};

/// How much of a body may follow a request's headers; or the refusal.
using Admission = std::variant<BodyLimit, HttpReply>;

/// If either throws, that connection is closed.
struct Handlers {
  /// Sees a request before its body is read. It runs on the server's one thread, so it must not block.
  std::function<Admission(const HttpRequest&)> admit = [](const HttpRequest& /*head*/) {
    return BodyLimit{};
  };
  /// Answers one that was admitted, on a thread of its own.
  std::function<HttpReply(const HttpRequest&)> handle;
};

}  // namespace pacer
