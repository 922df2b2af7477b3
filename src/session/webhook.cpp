#include "session/webhook.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "io/http.h"
#include "io/patience.h"

namespace pacer {

void Webhook::post(const std::string& event, const RunRecord& run, const std::string& text,
                   const std::string& why) const {
  if (url_.empty()) return;
  const nlohmann::json body = {
      {"event", event},
      {"run_id", run.id},
      {"job", run.job},
      {"state", name_of(run.state)},
      {"elapsed_s", run.elapsed.count()},
      {"deadline_s", run.deadline.count()},
      {"cost", run.cost},
      {"cost_unit", run.cost_unit},
      {"why", why.empty() ? nlohmann::json() : nlohmann::json(why)},
      {"text", fmt::format("pacer: {}: {}{}", run.job, text, why.empty() ? "" : ". " + why)}};
  const Request request{.url = url_,
                        .patience = Seconds{3},
                        .method = "POST",
                        .headers = {{"Content-Type", "application/json"}},
                        .body = body.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace)};
  // A webhook's path is its secret, so no message shows its URL.
  try {
    const long status = persistently([&] { return fetch(request).status; }, 2);
    if (status >= 300) reporter_.warn(fmt::format("the webhook answered with status {}", status));
  } catch (const Error& error) {
    reporter_.warn("the webhook failed: " + error.problem().cause);
  }
}

}  // namespace pacer
