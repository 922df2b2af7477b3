#include <fmt/core.h>

#include "cli/commands.h"
#include "cli/output.h"
#include "cli/process.h"
#include "io/files.h"
#include "io/scratch.h"
#include "server/api.h"
#include "server/housekeeper.h"
#include "server/http_server.h"
#include "server/key_pin.h"

namespace pacer {
namespace {

constexpr Seconds patience_with_a_chore{2};

ServeRequest with_own_address(ServeRequest request, const std::string& url) {
  if (request.advertised.empty()) request.advertised = url;
  if (request.webhook.dashboard_url.empty()) request.webhook.dashboard_url = url;
  request.drivers.webhook = request.webhook;
  if (request.hook) request.hook->webhook = request.webhook;
  return request;
}

void say_where(const HttpServer& server, const std::string& made_token, const Console& console) {
  const std::string url =
      fmt::format("{}/{}", server.url(), made_token.empty() ? "" : "#token=" + made_token);
  if (console.output.json)
    print_json({{"url", url}, {"port", server.port()}});
  else
    print_line(fmt::format("The dashboard is at {}{}", url,
                           made_token.empty() ? " and asks for $PACER_TOKEN." : ""));
  std::fflush(stdout);
}

void serve(HttpServer& server, ServeRequest& request, const Housekeeper& housekeeper, Console& console) {
  const std::string made_token = request.token.empty() ? request.token = random_id(32) : "";
  std::optional<HookDaemon> hook;
  if (request.hook) hook.emplace(*request.hook, console.services, console.user());
  Api api{request, console.services, housekeeper, hook ? &*hook : nullptr};
  say_where(server, made_token, console);
  const auto should_stop = [&] {
    if (!console.interruption.has_come()) return false;
    api.wind_down();
    return true;
  };
  server.run({.admit = [&](const HttpRequest& call) { return api.admit(call); },
              .handle = [&](const HttpRequest& call) { return api.handle(call); }},
             should_stop);
}

}  // namespace

ExitStatus answer(const ServeRequest& request, Console& console) {
  (void)console.services.store();  // A store that cannot be opened is said at once.
  console.interruption.expect();
  allow_all_open_files();
  std::optional<HttpServer> server{request.listening};
  ServeRequest own = with_own_address(request, server->url());
  if (Leases* leases = console.services.leases())
    leases->advertise({own.advertised, own.listening.tls ? key_pin_of(*own.listening.tls) : ""});
  Housekeeper housekeeper{own, console.services};
  serve(*server, own, housekeeper, console);
  server.reset();
  if (housekeeper.stops_within(patience_with_a_chore)) return Done;
  // A download cannot be cut short. The runs are handed over, and an import loses nothing by this.
  abandon_scratch_folders();
  std::_Exit(Done);
}

}  // namespace pacer
