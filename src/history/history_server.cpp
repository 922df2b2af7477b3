#include "history/history_server.h"

#include <fmt/core.h>

#include <regex>

#include "core/errors.h"
#include "core/run.h"
#include "history/json_fields.h"
#include "io/http.h"
#include "io/patience.h"

namespace pacer {
namespace {

constexpr size_t longest_url = 2048;

constexpr int attempts = 4;
constexpr long too_many_requests = 429;

Reply fetch_ok(const Request& request) {
  const auto once = [&] {
    Reply reply = fetch(request);
    if (reply.status == 200) return reply;
    const Problem problem{.cause = fmt::format("the server answered with status {}", reply.status)};
    if (reply.status >= 500 || reply.status == too_many_requests) throw TransientError(problem);
    throw ServiceError(problem);
  };
  return persistently(once, attempts);
}

Listed application_at(const std::string& api, const std::string& escaped_id) {
  const std::string url = fmt::format("{}/{}/logs", api, escaped_id);
  const auto download = [url](Discovery& found) {
    const std::filesystem::path file = found.unpacked.emplace_back().path() / "logs.zip";
    fetch_ok({.url = url, .patience = Seconds{120}, .save_as = file});
    discover_in(file, url_for_display(url), found);
  };
  return {.name = url_for_display(url), .fetch = download};
}

std::vector<Listed> finished_applications(const std::string& api) {
  simdjson::dom::parser parser;
  const json::Value list = parser.parse(fetch_ok({.url = api + "?status=completed"}).body);
  if (!list.is_array())
    throw ServiceError({.cause = "the reply is not a History Server's list of applications"});
  std::vector<Listed> applications;
  for (const json::Value& application : json::items(list)) {
    const std::string id = json::text(application["id"]);
    Listed& listed = applications.emplace_back(application_at(api, url_escaped(id)));
    for (const json::Value& attempt : json::items(application["attempts"])) {
      listed.identities.push_back(
          identity_of(id, json::text(attempt["attemptId"]), json::number(attempt["startTimeEpoch"]) / 1e3));
    }
  }
  if (applications.empty()) throw ServiceError({.cause = "the server lists no finished application"});
  return applications;
}

}  // namespace

void discover_history_server(const std::string& url, Discovery& found) try {
  static const std::regex address{
      R"(([^?#]*?)(?:/(?:history|api/v1(?:/applications)?)(?:/([^/?#]+)[^?#]*)?)?/?(?:[?#].*)?)"};
  std::smatch parts;
  if (url.size() > longest_url || !std::regex_match(url, parts, address))
    throw ServiceError({.cause = "not a URL"});
  const std::string api = parts.str(1) + "/api/v1/applications";
  if (parts[2].matched)
    found.listed.push_back(application_at(api, parts.str(2)));
  else
    std::ranges::move(finished_applications(api), std::back_inserter(found.listed));
} catch (const ServiceError& error) {
  found.skipped.push_back({url_for_display(url), error.problem().cause, error.problem().remedy});
}

}  // namespace pacer
