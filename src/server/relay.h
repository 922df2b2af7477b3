#pragma once

#include <map>
#include <mutex>

#include "server/http_messages.h"
#include "session/run_lease.h"

namespace pacer {

/// Has a report answered by the server that steers its job, so that a load balancer may send it to any. Any
/// thread may call.
class Relay {
 public:
  /// This server's own answer. Throws HeldElsewhere.
  using AnswerHere = std::function<HttpReply(const IsGone& is_gone)>;

  /// Nothing if the job's server does not answer, and cannot be replaced yet. The server that has answered
  /// for a `job` is asked first the next time, which needs no database; an empty one is not remembered.
  [[nodiscard]] std::optional<HttpReply> answer(const std::string& job, const HttpRequest& request,
                                                const AnswerHere& answer_here);

 private:
  [[nodiscard]] std::optional<ServerAddress> take_server_of(const std::string& job);
  void remember(const std::string& job, const ServerAddress& server);

  std::mutex mutex_;
  std::map<std::string, ServerAddress> servers_;
};

}  // namespace pacer
