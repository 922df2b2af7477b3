#include "io/http.h"

#include <curl/curl.h>
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <memory>
#include <regex>
#include <sstream>

#include "core/errors.h"
#include "core/text.h"

namespace pacer {
namespace {

using CurlText = std::unique_ptr<char, decltype(&curl_free)>;

struct Sink {
  std::ostream& out;
  size_t room;
};

size_t receive(char* bytes, size_t /*unit*/, size_t size, void* data) {
  auto& sink = *static_cast<Sink*>(data);
  if (size > sink.room) return 0;
  sink.room -= size;
  return sink.out.write(bytes, static_cast<std::streamsize>(size)) ? size : 0;
}

using HeaderList = std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)>;

/// The list must outlive the call.
HeaderList set_message(CURL* curl, const Request& request) {
  curl_slist* headers = nullptr;
  for (const auto& [name, value] : request.headers)
    headers = curl_slist_append(headers, fmt::format("{}: {}", name, value).c_str());
  curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
  if (request.method != "GET") curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request.method.c_str());
  if (!request.body.empty()) {
    curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE, static_cast<long>(request.body.size()));
    curl_easy_setopt(curl, CURLOPT_POSTFIELDS, request.body.c_str());
  }
  return {headers, curl_slist_free_all};
}

void set_trust(CURL* curl, const Request& request) {
  if (!request.aws_scope.empty()) {
    curl_easy_setopt(curl, CURLOPT_AWS_SIGV4, ("aws:amz:" + request.aws_scope).c_str());
    curl_easy_setopt(curl, CURLOPT_USERPWD, request.credentials.c_str());
    curl_easy_setopt(curl, CURLOPT_PATH_AS_IS, 1L);
  } else if (request.negotiate) {
    curl_easy_setopt(curl, CURLOPT_HTTPAUTH, CURLAUTH_NEGOTIATE | CURLAUTH_ONLY);
    curl_easy_setopt(curl, CURLOPT_USERPWD, ":");
  }
  // libcurl would pass our own headers, and the tokens in them, on to wherever a redirect points.
  if (!request.headers.empty()) curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 0L);
  if (!request.ca_file.empty()) curl_easy_setopt(curl, CURLOPT_CAINFO, request.ca_file.c_str());
  if (!request.pinned_key.empty())
    curl_easy_setopt(curl, CURLOPT_PINNEDPUBLICKEY, request.pinned_key.c_str());
  curl_easy_setopt(curl, CURLOPT_SSL_VERIFYPEER, request.verify ? 1L : 0L);
  curl_easy_setopt(curl, CURLOPT_SSL_VERIFYHOST, request.verify ? 2L : 0L);
}

}  // namespace

Reply fetch(const Request& request) {
  // One handle per thread keeps its connections open between calls.
  thread_local const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> handle{curl_easy_init(),
                                                                                curl_easy_cleanup};
  CURL* curl = handle.get();
  curl_easy_reset(curl);

  std::ostringstream memory;
  std::ofstream file;
  if (!request.save_as.empty()) file.open(request.save_as, std::ios::binary);
  Sink sink = request.save_as.empty() ? Sink{memory, size_t{256} << 20} : Sink{file, size_t{256} << 30};
  const auto patience_s = static_cast<long>(std::ceil(request.patience.count()));
  curl_easy_setopt(curl, CURLOPT_URL, request.url.c_str());
  curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, request.direct ? 0L : 1L);
  curl_easy_setopt(curl, CURLOPT_MAXREDIRS, 5L);
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, patience_s);
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, patience_s);
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, receive);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &sink);
  if (request.direct) {
    curl_easy_setopt(curl, CURLOPT_NOPROXY, "*");
    curl_easy_setopt(curl, CURLOPT_TIMEOUT, patience_s);
  }
  const HeaderList headers = set_message(curl, request);
  set_trust(curl, request);
  const CURLcode result = curl_easy_perform(curl);
  if (!request.save_as.empty() && !file.flush())
    throw ServiceError(
        {url_for_display(request.url), "it cannot be saved", "set TMPDIR to a disk with room"});
  if (result != CURLE_OK) {
    throw TransientError(
        {url_for_display(request.url), curl_easy_strerror(result), "check that it is up and in reach"});
  }
  Reply reply{.body = memory.str()};
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &reply.status);
  curl_header* header = curl_easy_nextheader(curl, CURLH_HEADER, -1, nullptr);
  while (header != nullptr) {
    reply.headers[lower(header->name)] = header->value;
    header = curl_easy_nextheader(curl, CURLH_HEADER, -1, header);
  }
  return reply;
}

Reply fetch_hadoop(Request request) {
  Reply reply = fetch(request);
  const std::string where = url_for_display(request.url);
  if (reply.status == 401 && reply.headers["www-authenticate"].starts_with("Negotiate")) {
    request.negotiate = true;
    try {
      reply = fetch(request);
    } catch (const TransientError&) {
      reply.status = 401;  // libcurl fails the transfer if it finds no ticket.
    }
    if (reply.status == 401)
      throw ServiceError({where, "it asks for Kerberos, and no ticket was accepted",
                          "run kinit, and name the server by the host in its principal"});
  }
  if (reply.status == 200) return reply;
  static const std::regex message{R"re("message"\s*:\s*"([^"]*))re"};
  std::smatch said;
  const std::string start = reply.body.substr(0, 1000);
  const Problem problem{
      where, std::regex_search(start, said, message) ? said.str(1) : fmt::format("status {}", reply.status)};
  if (reply.status >= 400 && reply.status < 500) throw ServiceError(problem);
  throw TransientError(problem);
}

std::string url_escaped(const std::string& text) {
  return CurlText{curl_easy_escape(nullptr, text.c_str(), static_cast<int>(text.size())), curl_free}.get();
}

std::string url_unescaped(const std::string& text) {
  return CurlText{curl_easy_unescape(nullptr, text.c_str(), static_cast<int>(text.size()), nullptr),
                  curl_free}
      .get();
}

std::string path_escaped(const std::string& path) {
  std::vector<std::string> parts = split(path, '/');
  std::ranges::transform(parts, parts.begin(), url_escaped);
  return join(parts, "/");
}

std::string url_for_display(const std::string& url) {
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> parts{curl_url(), curl_url_cleanup};
  if (curl_url_set(parts.get(), CURLUPART_URL, url.c_str(), 0) != CURLUE_OK) return "the URL";
  for (const CURLUPart secret : {CURLUPART_USER, CURLUPART_PASSWORD, CURLUPART_QUERY}) {
    curl_url_set(parts.get(), secret, nullptr, 0);
  }
  char* shown = nullptr;
  if (curl_url_get(parts.get(), CURLUPART_URL, &shown, 0) != CURLUE_OK) return "the URL";
  return CurlText{shown, curl_free}.get();
}

}  // namespace pacer
