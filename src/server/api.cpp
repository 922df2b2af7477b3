#include "server/api.h"

#include <algorithm>

#include "core/abandon.h"
#include "core/clock.h"
#include "core/store_errors.h"
#include "core/text.h"
#include "io/files.h"
#include "server/launcher.h"
#include "server/metrics.h"
#include "server/routes.h"
#include "view/page.h"

namespace pacer {
namespace {

const std::string api_root = "/api/v1";

HttpReply come_back_later(HttpReply refusal) {
  refusal.headers["Retry-After"] = "2";
  return refusal;
}

/// A job, or its bill, may depend on these.
bool is_never_limited(const HttpRequest& request) {
  return request.path == "/healthz" || driver_in_path(request) ||
         (request.method == "POST" && request.path.ends_with("/cancel"));
}

HttpReply page_reply(unsigned status) {
  const std::string nonce = random_id(32);
  return {status,
          page_html(nonce),
          {{"Content-Type", "text/html; charset=utf-8"},
           {"Content-Security-Policy", page_policy(nonce) + "; frame-ancestors 'none'"}}};
}

/// What stands for {name}; nothing if the path is another.
std::optional<std::string> name_in_path(const std::string& pattern,
                                        const std::vector<std::string>& segments) {
  const std::vector<std::string> wanted = split(pattern.substr(1), '/');
  std::string name;
  const auto fits = [&](const std::string& own, const std::string& part) {
    if (own == "{name}") name = part;
    return own == part || own == "{name}";
  };
  return std::ranges::equal(wanted, segments, fits) ? std::optional{name} : std::nullopt;
}

/// From the query, and from a body that is a JSON object of plain values.
Settings options_in(const HttpRequest& request, const Route& route) {
  Settings options;
  const auto add = [&](const std::string& key, const std::string& value) {
    std::string name = key;
    std::ranges::replace(name, '_', '-');
    if (std::ranges::count(route.options, name) == 0)
      throw InputError({key, "this route takes no such field", "see /api/v1/openapi.json"});
    if (!value.empty()) options.set(name, {{value}, key});
  };
  for (const auto& [key, value] : request.query) add(key, value);
  const auto is_shallow = [](int depth, Json::parse_event_t /*event*/, Json& /*parsed*/) {
    if (depth > 1) throw InputError({"the body", "it is nested", "give plain values"});
    return true;
  };
  const Json body = Json::parse(request.body.empty() ? "{}" : request.body, is_shallow, false);
  if (!body.is_object())
    throw InputError({"the body", "it is not a JSON object", R"(write it like {"deadline": "45m"})"});
  for (const auto& [key, value] : body.items())
    add(key, value.is_string() ? value.get<std::string>() : value.is_null() ? "" : value.dump());
  return options;
}

}  // namespace

Api::Api(const ServeRequest& serve, const Services& services, const Housekeeper& housekeeper,
         HookDaemon* hook)
    : serve_(serve),
      services_(services),
      housekeeper_(housekeeper),
      hook_(hook),
      tokens_(services),
      gate_(
          serve.listening,
          {serve.token, serve.plugin_token, [this](const std::string& token) { return tokens_.find(token); }},
          serve.sign_in, serve.webhook.dashboard_url),
      rates_(serve.rate_limit),
      drivers_(serve.drivers, services) {}

void Api::wind_down() {
  is_winding_down_ = true;
  services_.place().stop_waiting();
}

void Api::run_heavy(const HttpRequest& request, const Caller& caller, const std::function<void()>& work) {
  queue_.run(
      caller.name, [&] { return is_winding_down_ || request.has_gone(); }, work);
}

std::vector<JobSummary> Api::jobs(const Store& store) {
  const History history = store.history();
  const long revision = history.revision();
  const std::scoped_lock lock{mutex_};
  if (revision != revision_) jobs_ = history.jobs();
  revision_ = revision;
  return jobs_;
}

Admission Api::admit(const HttpRequest& request) {
  Admission admission = gate_.admit(request);
  const auto* refusal = std::get_if<HttpReply>(&admission);
  if (refusal == nullptr && !is_never_limited(request) &&
      !rates_.admits(gate_.caller_of(request).value_or(Caller{}).name, unix_now()))
    return come_back_later(
        failure(429, "this caller makes too many requests", "wait, or raise --rate-limit"));
  if (refusal == nullptr || refusal->status != 401 || request.path != "/") return admission;
  // A browser cannot send the token for the page itself, so the refusal is the empty page, which asks for it.
  HttpReply page = page_reply(401);
  page.headers.insert(refusal->headers.begin(), refusal->headers.end());
  return page;
}

HttpReply Api::metrics(Services& services) {
  const ServerState state{drivers_.desk().longest_delay(), queue_.size(), housekeeper_.failing_imports()};
  return {200,
          metrics_text(
              services, [&] { return jobs(services.store()); }, state),
          {{"Content-Type", "text/plain; version=0.0.4; charset=utf-8"}}};
}

HttpReply Api::route(const HttpRequest& request) {
  const std::string& path = request.path;
  if (request.method == "GET" && path == "/healthz") return {.body = R"({"status":"ok"})"};
  const std::optional<Caller> caller = gate_.caller_of(request);
  if (!caller) return failure(401, "the token is missing or wrong", "send Authorization: Bearer TOKEN");
  if (const std::optional<std::string> driver = driver_in_path(request)) {
    if (request.method != "POST") return failure(405, "this route takes only POST");
    return drivers_.answer(*driver, request, *caller);
  }

  Silence silence;
  Services services = services_.for_another_thread(silence, Seconds{});
  services.act_as(caller->name);
  if (request.method == "GET" && path == "/") return page_reply(200);
  if (request.method == "GET" && path == "/metrics") return metrics(services);
  for (const Route& route : routes()) {
    const std::optional<std::string> name = name_in_path(api_root + route.path, request.segments);
    if (!name) continue;
    if (request.method != route.method) return failure(405, "this route takes only " + route.method);
    const Settings options = options_in(request, route);
    const auto answer = [&](const IsGone& is_gone) {
      return HttpReply{route.status,
                       text_of(route.answer({*this, services, options, *name, request, *caller, is_gone}))};
    };
    return is_a_report(request) ? drivers_.answer_where_it_is_steered(request, answer) : answer({});
  }
  return failure(404, "there is no such route", "see /api/v1/openapi.json");
}

HttpReply Api::handle(const HttpRequest& request) try { return route(request); } catch (const Abandoned&) {
  return come_back_later(failure(503, "this server is stopping", "try again"));
} catch (const Overloaded& error) {
  return come_back_later(failure(503, error.what(), error.problem().remedy));
} catch (const StoreAway& error) {
  return come_back_later(failure(503, error.what(), error.problem().remedy));
} catch (const Forbidden& error) {
  return failure(403, error.what(), error.problem().remedy);
} catch (const NotFound& error) {
  return failure(404, error.what(), error.problem().remedy);
} catch (const InputError& error) {
  return failure(400, error.what(), error.problem().remedy);
} catch (const Error& error) {
  return failure(502, error.what(), error.problem().remedy);
} catch (const std::exception& error) {
  return failure(500, error.what());
}

}  // namespace pacer
