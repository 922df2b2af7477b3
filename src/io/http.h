#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "core/units.h"

namespace pacer {

struct Request {
  std::string url;
  Seconds patience{30};           ///< For connecting, and for any silence after that.
  bool direct = false;            ///< Ignore proxy variables: the server is a machine of this run.
  std::filesystem::path save_as;  ///< If set, the body goes here and not into the reply.
  std::string method = "GET";
  std::map<std::string, std::string> headers;
  std::string body;
  std::string aws_scope;  ///< "REGION:SERVICE" has the request signed with `credentials`, as "KEY:SECRET".
  std::string credentials;
  bool negotiate = false;  ///< Answer a Kerberos challenge with the user's ticket.
  std::string ca_file;
  bool verify = true;
  std::string pinned_key;  ///< "sha256//BASE64" of the one public key that the server may have.
};

struct Reply {
  long status = 0;
  std::string body;
  std::map<std::string, std::string> headers;  ///< Names in lower case.
};

/// Throws TransientError if no whole reply comes.
[[nodiscard]] Reply fetch(const Request& request);

/// For Hadoop's servers: answers a Kerberos challenge, and throws ServiceError, with the server's own
/// message, on any status but 200. Those that may pass are TransientError.
[[nodiscard]] Reply fetch_hadoop(Request request);

/// Percent-encodes all but the unreserved characters of RFC 3986.
[[nodiscard]] std::string url_escaped(const std::string& text);

[[nodiscard]] std::string url_unescaped(const std::string& text);

/// Like `url_escaped`, but slashes stay.
[[nodiscard]] std::string path_escaped(const std::string& path);

/// `url` without a password or a query, either of which may be a secret.
[[nodiscard]] std::string url_for_display(const std::string& url);

}  // namespace pacer
