#include "server/launcher.h"

#include <fmt/core.h>

#include <thread>

#include "core/clock.h"
#include "core/text.h"
#include "engine/follower.h"
#include "io/files.h"
#include "io/subprocess.h"
#include "session/session.h"
#include "session/target_market.h"

namespace pacer {
namespace {

constexpr int start_polls = 600;
constexpr Seconds start_poll{0.1};

/// The `pacer run` that a registered job is started with. It is rehearsed here as that pacer will read it.
class RegisteredRun {
 public:
  RegisteredRun(const std::string& job, Registration registration, Settings options)
      : registration_(std::move(registration)), options_(std::move(options)) {
    options_.set("job", {{job}, "job"});
    options_.set("on", {{registration_.target}, "on"});
  }

  [[nodiscard]] const std::string& folder() const { return registration_.folder; }

  [[nodiscard]] RunRequest request(const Environment& environment) const {
    RawRequest raw{.options = options_,
                   .arguments = registration_.command,
                   .environment = {environment.variables, folder()},
                   .started_at = unix_now()};
    add_config_file(raw, "run", config());
    return parse_as<RunRequest>("run", raw);
  }

  [[nodiscard]] std::vector<std::string> words(const std::string& run_id,
                                               const std::vector<std::string>& more_options) const {
    std::vector<std::string> words = {own_program(), "run", "--run=" + run_id, "--config=" + config()};
    for (const auto& [name, setting] : options_.all())
      words.push_back(fmt::format("--{}={}", name, setting.words.front()));
    words.insert(words.end(), more_options.begin(), more_options.end());
    words.emplace_back("--");
    words.insert(words.end(), registration_.command.begin(), registration_.command.end());
    return words;
  }

 private:
  /// With none registered, none that has appeared since may be read.
  [[nodiscard]] std::string config() const {
    return registration_.config.empty() ? "/dev/null" : registration_.config;
  }

  Registration registration_;
  Settings options_;
};

RunPlan rehearse(RunRequest request, Services& services) {
  request.dry_run = true;
  return prepare(request, services);
}

Registration required_registration(const std::string& job, const Store& store) {
  if (std::optional<Registration> registration = registration_of(job, store)) return std::move(*registration);
  throw InputError({.cause = fmt::format("no command is registered for '{}'", job),
                    .remedy = "in a terminal: pacer jobs NAME --register -- spark-submit job.py"});
}

/// What the caller has asked for must be within the ceiling; what pacer.toml has is lowered to it.
void lower_to(double ceiling, const std::string& option, double configured, Settings& options) {
  if (options.has(option) && configured > ceiling)
    throw Forbidden({options.where(option), fmt::format("this token's ceiling is {:g}", ceiling),
                     "ask for no more than that"});
  options.set(option, {{fmt::format("{}", std::min(ceiling, configured))}, "this token's ceiling"});
}

Settings within(const Ceiling& ceiling, Settings options, const RunRequest& asked) {
  if (ceiling.nodes)
    lower_to(*ceiling.nodes, "max-nodes", asked.market.max_nodes.value_or(usual_max_nodes), options);
  if (ceiling.cost) lower_to(*ceiling.cost, "budget", asked.goal.budget.value_or(*ceiling.cost), options);
  return options;
}

std::vector<std::string> alert_options(const WebhookTerms& webhook) {
  std::vector<std::string> words = {"--dashboard-url=" + webhook.dashboard_url};
  if (webhook.is_slack) words.emplace_back("--webhook-format=slack");
  if (webhook.alerts)
    words.push_back("--alert-on=" + (webhook.alerts->empty() ? "none" : join(*webhook.alerts, ",")));
  return words;
}

std::string log_of_run(const std::string& run_id, const Services& services) {
  return services.home() / "output" / (run_id + ".log");
}

/// False if the folder cannot be entered. Secrets go by variables, which other users cannot read.
bool start_detached(const std::vector<std::string>& words, const std::string& folder, const std::string& log,
                    const WebhookTerms& webhook, const Services& services) {
  std::filesystem::create_directories(std::filesystem::path{log}.parent_path());
  const StorePlace& place = services.place();
  Invocation launch{.words = {"/bin/sh", "-c",
                              R"(("$@" >>"$0" 2>&1 || echo >"$0.failed") </dev/null >/dev/null 2>&1 &)", log},
                    .environment = {{"PACER_TOKEN", ""},
                                    {"PACER_PLUGIN_TOKEN", ""},
                                    {"PACER_HOME", services.home()},
                                    {"PACER_STORE", place.is_shared() ? place.url().text : "sqlite"},
                                    {"PACER_STARTED_BY", services.actor().name},
                                    {"PACER_WEBHOOK", webhook.url}},
                    .folder = folder};
  launch.words.insert(launch.words.end(), words.begin(), words.end());
  return run_program(launch).status == 0;
}

void wait_for_record(const std::string& run_id, const std::string& log, const Store& store) {
  for (int poll = 0; poll < start_polls && !store.run_log().find(run_id); ++poll) {
    if (std::filesystem::remove(log + ".failed"))
      throw ServiceError({.cause = last_lines(contents_of(log), 2)});
    std::this_thread::sleep_for(start_poll);
  }
}

}  // namespace

std::optional<RunPlan> rehearse_registered(const std::string& job, const Settings& options,
                                           const Ceiling& ceiling, Services& services) {
  const std::optional<Registration> registration = registration_of(job, services.store());
  if (!registration) return std::nullopt;
  const Environment& environment = services.environment();
  const Settings allowed =
      within(ceiling, options, RegisteredRun{job, *registration, options}.request(environment));
  return rehearse(RegisteredRun{job, *registration, allowed}.request(environment), services);
}

Settings vet_registered(const std::string& job, Settings options, const Ceiling& ceiling,
                        Services& services) {
  const Registration registration = required_registration(job, services.store());
  const auto request_now = [&] {
    return RegisteredRun{job, registration, options}.request(services.environment());
  };
  const RunRequest asked = request_now();
  options = within(ceiling, std::move(options), asked);

  const std::optional<Planned> planned = rehearse(request_now(), services).planned;
  if (!planned || planned->advice.feasible) return options;
  if (!asked.best_effort) {
    throw InputError({.cause = "no plan meets the goal, because of " + planned->advice.obstacle,
                      .remedy = "give a later deadline, more nodes, or best_effort"});
  }
  if (ceiling.cost && planned->advice.plan.cost() > *ceiling.cost) {
    throw Forbidden(
        {.cause = fmt::format("it would cost more than this token's ceiling of {:g}", *ceiling.cost),
         .remedy = "give a later deadline, or use another token"});
  }
  return options;
}

std::string start_registered(const std::string& job, const Settings& options, const ServeRequest& serve,
                             Services& services) {
  const RegisteredRun run{job, required_registration(job, services.store()), options};
  std::string id = new_run_id();
  const std::string log = log_of_run(id, services);
  if (!start_detached(run.words(id, alert_options(serve.webhook)), run.folder(), log, serve.webhook,
                      services))
    throw ServiceError({run.folder(), "the job's folder cannot be entered", "register the command again"});
  wait_for_record(id, log, services.store());
  return id;
}

void start_resuming(const std::string& run_id, const ServeRequest& serve, const Services& services) {
  const std::string& config = serve.own.targets.file;
  std::vector<std::string> words = {own_program(), "resume", run_id,
                                    "--config=" + (config.empty() ? "/dev/null" : config)};
  std::ranges::copy(alert_options(serve.webhook), std::back_inserter(words));
  (void)start_detached(words, "", log_of_run(run_id, services), serve.webhook, services);
}

}  // namespace pacer
