#include <fmt/core.h>

#include "config/common_options.h"
#include "config/readers.h"
#include "config/targets.h"
#include "control/service/controller.h"
#include "core/text.h"
#include "session/target_market.h"

namespace pacer {
namespace {

constexpr Seconds shortest_period{0.05};
constexpr int periods_per_window = 30;

Sensing read_sensing(Form& form) {
  Sensing sensing;
  const Field period = form.option("period", "DURATION", "Between readings");
  period.duration().into(sensing.period);
  if (sensing.period < shortest_period) period.reject("it is under 0.05 s", "give a longer one");
  sensing.window =
      form.option("window", "DURATION",
                  fmt::format("Jobs that ended this recently count ({} periods)", periods_per_window))
          .duration()
          .value_or(periods_per_window * sensing.period);
  if (const auto percentile =
          form.option("percentile", "P", "Go by this percentile, such as 95, and not by the mean")
              .positive()) {
    sensing.percentile = *percentile < 1 ? *percentile : *percentile / 100;
    if (*sensing.percentile > 1) percentile.reject("it is above 100", "write it like 95");
  }
  return sensing;
}

/// The nodes that pacer adds to a cluster that others use too.
MarketRequest read_shared_market(Form& form, const std::string& usual_most) {
  MarketRequest market;
  form.option("type", "TYPE", "The instance type of the nodes that pacer adds").list().into(market.types);
  market.prices = read_catalog(form);
  form.option("min-nodes", "N", "The fewest workers").count().into(market.min_nodes);
  form.option("max-nodes", "N", "The most workers, an existing cluster's own included (" + usual_most + ")")
      .count()
      .into(market.max_nodes);
  form.option("boot", "DURATION", "From ordering a node to its first task (the target's)")
      .duration()
      .into(market.boot);
  return market;
}

/// The options of a live system, which may be incomplete while none is needed.
class SystemOptions {
 public:
  SystemOptions(Form& form, const RawRequest& raw)
      : raw_(raw),
        on_(form.option("on", "TARGET", "The cluster: local, or a target in pacer.toml").text()),
        measure_(form.option("measure", "COMMAND",
                             R"(Prints {"service_time_s": ..., "clients": ...}, in place of --on)")
                     .text()),
        resize_(form.option("resize", "COMMAND", "Gives that system $PACER_NODES nodes").text()) {
    request_.started_at = raw.started_at;
    request_.market =
        read_shared_market(form, fmt::format("twice the first size, and at least {}", usual_max_nodes));
    form.option("nodes", "N", "The size to start with; with --measure, the size that the system has")
        .count()
        .into(request_.market.nodes);
    request_.sensing = read_sensing(form);
    const auto engine =
        form.option("engine", "spark|yarn", "What to start on a target that names no cluster (spark)").text();
    request_.starts_yarn = lower(engine.value_or("")) == "yarn";
    node_cores_ = read_node_cores(form);
    request_.node_cpu = read_node_cpu(form);
  }

  [[nodiscard]] SystemRequest& partial() { return request_; }
  [[nodiscard]] bool is_commanded() const { return measure_.has_value(); }

  /// Nothing if no system is named.
  [[nodiscard]] std::optional<std::string> name() const {
    if (measure_) return name_of(CommandedSystem{*measure_});
    return on_ ? std::optional{lower(*on_)} : std::nullopt;
  }

  [[nodiscard]] SystemRequest complete() const {
    if (measure_ && !request_.market.nodes)
      throw InputError({.cause = "the present size is not known", .remedy = "give it with --nodes"});
    const bool lacks_resize = measure_ && !resize_ && !*request_.advises_only;
    if (measure_.has_value() == on_.has_value() || lacks_resize) {
      throw InputError({.cause = "it is not clear what to control",
                        .remedy = "give either --on TARGET, or --measure and --resize"});
    }
    SystemRequest request = request_;
    if (measure_)
      request.system = CommandedSystem{*measure_, resize_.value_or("")};
    else
      request.system = target_named(*on_, raw_, {node_cores_, request.node_cpu});
    return request;
  }

 private:
  const RawRequest& raw_;
  std::optional<std::string> on_;
  std::optional<std::string> measure_;
  std::optional<std::string> resize_;
  std::optional<int> node_cores_;
  SystemRequest request_;
};

}  // namespace

ParsedCommand read_hold(Form& form, const RawRequest& raw) {
  const auto service_time = form.option("service-time", "DURATION", "The service time to keep").duration();
  const std::string& usual_controller = controller_kinds().front().name;
  const std::string controller =
      lower(form.option("controller", "NAME",
                        described("How to keep it (" + usual_controller + "):", controller_kinds()))
                .text()
                .value_or(usual_controller));
  const std::optional<std::string> readings =
      form.option("from", "PATH", "A table of readings to fit the cluster's model to (what identify stored)")
          .text();
  SystemOptions options{form, raw};
  SystemRequest& system = options.partial();
  system.market.bill = read_billing(form);
  const auto length = form.option("for", "DURATION", "Stop after this long").duration();
  length.into(system.length);
  form.flag("dry-run", "Only advise: say what size is needed, and change nothing")
      .flag()
      .into(system.advises_only);
  const Output output{
      .plot = form.option("plot", "PATH", "Write the service time, clients and nodes as SVG").text()};

  HoldBacktestRequest backtest;
  const bool is_backtest = form.flag("backtest", "Compare the controllers on a simulated cluster").is_set();
  form.option("arrivals", "PATH", "The backtest's jobs: a table of submit_s, input_mb, shuffle_mb, output_mb")
      .text()
      .into(backtest.arrivals_file);
  form.option("clients", "N", "Or the backtest's clients over time").counts().into(backtest.clients);
  if (form.is_blank()) return {};

  if (!service_time || *service_time <= Seconds{})
    throw InputError(
        {.cause = "there is no service time to hold", .remedy = "give --service-time, such as 2m"});
  if (!is_backtest) return {HoldRequest{options.complete(), *service_time, controller, readings}, output};

  backtest.service_time = *service_time;
  backtest.sensing = system.sensing;
  backtest.readings_file = readings;
  backtest.model_scales_with_size = !options.is_commanded();
  length.into(backtest.length);
  backtest.nodes = system.market.nodes.value_or(backtest.nodes);
  backtest.min_nodes = *system.market.min_nodes;
  backtest.max_nodes = system.market.max_nodes;
  backtest.boot = system.market.boot.value_or(backtest.boot);
  backtest.controller = controller;
  return {std::move(backtest), output};
}

ParsedCommand read_identify(Form& form, const RawRequest& raw) {
  const auto readings =
      form.option("from", "PATH", "A table of readings: time_s, nodes, clients, service_time_s").text();
  const auto load =
      form.option("load", "COMMAND", "Or experiment on a live cluster: runs one client's job to its end")
          .text();
  const SystemOptions options{form, raw};
  ExperimentRequest experiment;
  form.option("clients", "N", "The clients to experiment with (those at the knee, which is searched for)")
      .count()
      .into(experiment.clients);
  form.option("step", "DURATION", "How long each step of the experiment lasts (three windows and a boot)")
      .duration()
      .into(experiment.step);
  form.option("save", "PATH", "Keep the experiment's readings as a table").text().into(experiment.save_to);
  const Output output{.plot = form.option("plot", "PATH", "Write the readings and the model as SVG").text()};
  if (form.is_blank()) return {};

  IdentifyRequest request{.system_name = options.name(), .scales_with_size = !options.is_commanded()};
  if (readings) {
    request.source = ReadingsFile{*readings};
  } else if (load) {
    experiment.load = *load;
    experiment.system = options.complete();
    request.source = std::move(experiment);
  } else {
    throw InputError({.cause = "there is nothing to identify from",
                      .remedy = "give --from CSV, or --load with a command that runs one job"});
  }
  return {std::move(request), output};
}

ParsedCommand read_serve(Form& form, const RawRequest& raw) {
  ServeRequest request{.token = raw.environment.variable("PACER_TOKEN"),
                       .plugin_token = raw.environment.variable("PACER_PLUGIN_TOKEN"),
                       .own = raw};
  if (!request.token.empty() && request.plugin_token == request.token) {
    throw InputError({"$PACER_PLUGIN_TOKEN",
                      "it is the same as $PACER_TOKEN, so any driver could start and cancel runs",
                      "give it a value of its own"});
  }
  read_listening(form, request.listening);
  request.webhook = read_webhook(form, raw);
  read_team_options(form, request);

  const Field on =
      form.option("on", "TARGET", "Resize this YARN cluster for the jobs that Hadoop's hook announces");
  HookRequest hook{.started_at = raw.started_at, .webhook = request.webhook};
  form.option("idle", "DURATION", "With --on, a quarter of the nodes go for each such time with no job")
      .duration()
      .into(hook.idle_step);
  hook.market = read_shared_market(form, fmt::format("{} with --on", usual_max_nodes));
  hook.market.bill = read_billing(form);
  hook.confidence = read_confidence(form);
  const std::optional<int> node_cores = read_node_cores(form);
  request.drivers = {.tariff = read_tariff(form), .webhook = request.webhook};
  request.drivers.modelling.confidence = hook.confidence;
  if (!on.is_given()) return {std::move(request)};

  hook.target = target_named(*on.text(), raw, {node_cores});
  if (!hook.target.site.resource_managers().empty()) {
    request.hook = std::move(hook);
  } else if (on.is_on_command_line()) {  // A top-level `on` in pacer.toml is meant for runs.
    on.reject("the hook needs a target that names a resource_manager", "see docs/hadoop.md");
  }
  return {std::move(request)};
}

}  // namespace pacer
