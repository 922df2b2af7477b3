#include "server/relay.h"

#include "io/http.h"

namespace pacer {
namespace {

const std::string relayed_header = "pacer-relayed";
constexpr unsigned misdirected = 421;
constexpr size_t most_jobs_relayed = 10'000;
/// A job may change hands while its report is on the way.
constexpr int most_servers_asked = 3;

/// A driver waits 10 s, and its first size may take 7.
constexpr Seconds patience_for_a_first_answer{8};
constexpr Seconds patience_for_an_answer{4};

std::optional<HttpReply> pass_on(const HttpRequest& request, const ServerAddress& server,
                                 Seconds patience) try {
  if (server.url.empty()) return std::nullopt;
  // This thread ends with the request, so a connection that was kept would only linger at the other end.
  Reply reply = fetch({.url = server.url + request.target,
                       .patience = patience,
                       .direct = true,
                       .method = request.method,
                       .headers = {{"Authorization", request.header("authorization")},
                                   {"Connection", "close"},
                                   {"Expect", ""},
                                   {relayed_header, "1"}},
                       .body = request.body,
                       .verify = server.key_pin.empty(),
                       .pinned_key = server.key_pin});
  if (reply.status == misdirected) return std::nullopt;
  return HttpReply{static_cast<unsigned>(reply.status), std::move(reply.body)};
} catch (const TransientError&) {
  return std::nullopt;
}

}  // namespace

std::optional<ServerAddress> Relay::take_server_of(const std::string& job) {
  const std::scoped_lock lock{mutex_};
  const auto known = servers_.extract(job);
  return known ? std::optional{known.mapped()} : std::nullopt;
}

void Relay::remember(const std::string& job, const ServerAddress& server) {
  const std::scoped_lock lock{mutex_};
  if (servers_.size() >= most_jobs_relayed) servers_.clear();
  if (!job.empty()) servers_[job] = server;
}

std::optional<HttpReply> Relay::answer(const std::string& job, const HttpRequest& request,
                                       const AnswerHere& answer_here) {
  const bool was_relayed = request.headers.contains(relayed_header);
  std::optional<ServerAddress> server = was_relayed ? std::nullopt : take_server_of(job);
  const Seconds patience = server ? patience_for_an_answer : patience_for_a_first_answer;
  std::optional<std::string> silent_url;
  const IsGone is_gone = [&](const ServerAddress& address) { return silent_url == address.url; };
  for (int turn = 0; turn < most_servers_asked; ++turn) {
    if (server) {
      if (std::optional<HttpReply> reply = pass_on(request, *server, patience)) {
        remember(job, *server);
        return reply;
      }
      silent_url = server->url;
    }
    try {
      return answer_here(is_gone);
    } catch (const HeldElsewhere& held) {
      if (was_relayed) return failure(misdirected, held.what());
      if (is_gone(held.address())) break;
      server = held.address();
    }
  }
  return std::nullopt;
}

}  // namespace pacer
