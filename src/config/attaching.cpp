#include "config/attaching.h"

#include "config/common_options.h"
#include "core/text.h"

namespace pacer {
namespace {

constexpr size_t longest_given_job_name = 200;

void refuse_on_command_line(const Settings& given, const std::vector<std::string>& names,
                            const std::string& cause, const std::string& remedy) {
  for (const std::string& name : names) {
    if (given.has(name) && given.where(name).starts_with("--")) given.reject(name, cause, remedy);
  }
}

std::optional<PipelinePlace> place_in(const DriverSettings& settings, bool deadline_names_its_day) {
  const std::string name{trim(settings.pipeline)};
  const std::string run{trim(settings.pipeline_run)};
  if (name.empty() && run.empty() && trim(settings.graph).empty()) return std::nullopt;
  if (name.empty() || run.empty()) {
    throw InputError({name.empty() ? "spark.pacer.pipeline" : "spark.pacer.pipelineRun", "it is not set",
                      "a job of a pipeline needs spark.pacer.pipeline, pipelineRun, graph and job"});
  }
  return PipelinePlace{name, run, pipeline::parse_graph(settings.graph, "spark.pacer.graph"),
                       deadline_names_its_day};
}

AttachTerms terms_of(const RunRequest& run, const Tariff& tariff) {
  const MarketRequest& market = run.market;
  AttachTerms terms{.tariff = tariff,
                    .modelling = run.modelling,
                    .start_nodes = market.nodes,
                    .min_nodes = market.min_nodes,
                    .max_nodes = market.max_nodes,
                    .budget = run.goal.budget,
                    .arrival = market.boot,
                    .webhook = run.webhook,
                    .estimates_fixed_sizes = true};
  if (run.policy) terms.policy = policy_kind(*run.policy).name;
  if (policy_kind(terms.policy).caps_cpu)
    run.policy.reject(terms.policy + " paces only workers that pacer has started", "use another policy");
  if (market.max_nodes && *market.min_nodes > *market.max_nodes)
    market.min_nodes.reject("it is above --max-nodes", "lower it, or raise that");
  if (market.nodes &&
      (*market.nodes < *market.min_nodes || *market.nodes > market.max_nodes.value_or(*market.nodes)))
    market.nodes.reject("it is outside --min-nodes and --max-nodes", "give a size between them");
  return terms;
}

}  // namespace

Tariff read_tariff(Form& form) {
  const auto core =
      form.option("core-price", "MONEY",
                  "An hour of one core of a driver or executor; with no prices, cost is in core-hours")
          .positive();
  const auto gib = form.option("gib-price", "MONEY", "An hour of one GiB of their memory").positive();
  const std::string currency = read_currency(form.option("currency", "CODE", "That of those prices (USD)"));
  if (!core && !gib) return {};
  return {.core_price = core.value_or(0), .gib_price = gib.value_or(0), .unit = currency};
}

void refuse_attach_options(const Settings& given) {
  refuse_on_command_line(
      given, {"core-price", "gib-price", "currency", "listen", "port", "tls-cert", "tls-key", "no-tls"},
      "it is only for a cluster that is not pacer's", "add --attach, or leave it out");
}

AttachRequest read_attachment(Form& form, const RunRequest& run, const Settings& given) {
  const Tariff tariff = read_tariff(form);
  Listening listening;
  read_listening(form, listening);
  if (form.is_blank()) return {};

  // A port in pacer.toml is the server's, and several commands may be wrapped at once.
  if (!given.where("port").starts_with("--")) listening.port = 0;
  refuse_on_command_line(given,
                         {"on", "type", "types", "families", "arch", "vcpu-quota", "catalog", "region",
                          "billing", "spot", "minimum-charge", "master-type", "surcharge", "split", "method",
                          "lose", "degraded-deadline", "node-cores", "node-cpu"},
                         "with --attach, pacer rents no machines and sets only the number of executors",
                         "leave it out; --core-price and --gib-price price an executor");
  if (!run.workload.empty()) return {{.terms = terms_of(run, tariff)}, listening};
  if (run.command.empty() && !run.dry_run)
    throw InputError({.cause = "there is no command", .remedy = "put it after --, as in: -- ./nightly.sh"});
  if (!run.goal.deadline)
    throw InputError({.cause = "there is no deadline", .remedy = "give --deadline, such as 45m or 06:00"});
  return {{.started_at = run.started_at,
           .command = run.command,
           .job = run.job,
           .input = run.input,
           .deadline = *run.goal.deadline,
           .terms = terms_of(run, tariff),
           .run_id = run.run_id,
           .dry_run = run.dry_run},
          listening};
}

AttachedJob job_of_driver(const DriverSettings& settings, const std::string& application,
                          UnixTime submitted) {
  const std::string deadline{trim(settings.deadline)};
  if (deadline.empty())
    throw InputError(
        {"spark.pacer.deadline", "it is not set", "set it to a duration or a time, such as 45m or 06:00"});
  // Java spells a bare offset as GMT+01:00.
  const bool is_offset = settings.zone.starts_with("GMT+") || settings.zone.starts_with("GMT-");
  const std::string zone = settings.zone.substr(is_offset ? 3 : 0);
  const Deadline read = parse_deadline(deadline, submitted, "spark.pacer.deadline", zone);
  AttachedJob job{.name = printable(trim(settings.job).substr(0, longest_given_job_name)),
                  .deadline = read.left,
                  .place = place_in(settings, !parse_duration(deadline) && read.next.empty())};
  job.is_anonymous = job.name->empty() && is_default_name(application);
  if (job.name->empty()) job.name = job_name_of(application);

  if (trim(settings.input).empty()) return job;
  Settings given;
  given.set("input", {{settings.input}, "spark.pacer.input"});
  Form form{given};
  const JobInput input = read_job_input(form);
  job.question = {.input_mb = input.size_mb, .input_factor = input.factor};
  return job;
}

}  // namespace pacer
