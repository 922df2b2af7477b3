#include "config/common_options.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/text.h"

namespace pacer {
namespace {

constexpr double least_confidence = 0.5;
constexpr double most_confidence = 0.9999;
constexpr double largest_parameter = 1e30;

/// Nothing if it is not written as one, like `2x`.
std::optional<double> read_factor(const Field& field) {
  constexpr double largest_factor = 1e6;
  const std::string text = lower(field.trimmed().value_or(""));
  if (!text.ends_with('x')) return std::nullopt;
  const std::optional<double> factor = parse_number(trim(text.substr(0, text.size() - 1)));
  if (!factor || *factor < 1 / largest_factor || *factor > largest_factor)
    field.reject(fmt::format("'{}' is not a factor above zero", text), "write it like 2x or 0.5x");
  return factor;
}

std::optional<std::string> read_architecture(Form& form) {
  const auto word =
      form.option("arch", "ARCH", "x86_64, arm64 or any (the one that the job ran on)").trimmed();
  if (!word) return std::nullopt;
  if (lower(*word) == any_architecture) return any_architecture;
  const std::string known = architecture_named(*word);
  return known.empty() ? lower(*word) : known;
}

}  // namespace

std::string read_currency(const Field& field) {
  const std::optional<std::string> currency = currency_named(field.text().value_or(usual_currency));
  if (!currency) field.reject("it is no currency's code", "write three letters, like EUR");
  return *currency;
}

ColumnNames read_columns(Form& form) {
  std::vector<std::string> mappings;
  form.option("column", "OURS=THEIRS[:UNIT]", "A run table's header, as in runtime_s=Runtime:ms")
      .words()
      .into(mappings);
  ColumnNames columns;
  for (const std::string& mapping : mappings) columns.add(mapping);
  return columns;
}

Sources read_sources(Form& form) {
  Sources sources;
  form.option("job", "NAME", "A job in the store").words().into(sources.jobs);
  form.option("from", "PATH", "Logs or a run table to learn from; nothing is stored")
      .words()
      .into(sources.locations);
  form.option("only", "NAME", "The one job to take, where --from holds several").text().into(sources.only);
  sources.columns = read_columns(form);
  return sources;
}

Parameters read_parameters(Form& form, const std::string& help) {
  const auto pairs = form.option("param", "KEY=NUMBER", help).words();
  Parameters parameters;
  for (const std::string& pair : pairs.value_or(std::vector<std::string>{})) {
    const size_t equals = pair.find('=');
    const auto value = equals == std::string::npos ? std::nullopt : parse_number(pair.substr(equals + 1));
    if (!value || equals == 0 || std::abs(*value) > largest_parameter)
      pairs.reject(fmt::format("'{}' is not a name and a number", pair), "write it like k=5");
    parameters[lower(trim(pair.substr(0, equals)))] = *value;
  }
  return parameters;
}

JobInput read_job_input(Form& form) {
  JobInput input;
  const Field size = form.option(
      "input", "SIZE", "The input's size, such as 500MB, or 2x for twice the last run's (the last run's)");
  input.factor = read_factor(size);
  if (!input.factor) size.size_mb().into(input.size_mb);
  form.option("input-path", "PATH", "Files, folders or globs whose size is the input's")
      .words()
      .into(input.paths);
  input.parameters = read_parameters(form, "One of the job's own parameters");
  if (size.is_given() && input.paths)
    input.paths.reject("the input's size is given too", "give either input or input-path");
  return input;
}

double read_confidence(Form& form) {
  double confidence = Modelling{}.confidence;
  const Field field =
      form.option("confidence", "C", "How often the bound must hold, as a share or a percentage");
  field.share().into(confidence);
  if (confidence < least_confidence || confidence > most_confidence)
    field.reject("it is not between 50% and 99.99%", "write it like 0.95 or 95%");
  return confidence;
}

void read_modelling(Form& form, Modelling& modelling) {
  const auto model =
      form.option("model", "MODEL", described("The model (" + modelling.model + "):", model_kinds())).text();
  if (model) modelling.model = *model;
  modelling.confidence = read_confidence(form);
}

PriceSource read_catalog(Form& form) {
  PriceSource prices;
  form.option("catalog", "PATH", "A price list (a built-in one of EC2 types)").text().into(prices.file);
  return prices;
}

PriceSource read_regional_catalog(Form& form) {
  PriceSource prices = read_catalog(form);
  form.option("region", "REGION", "The region to take from a price list of several")
      .text()
      .into(prices.region);
  return prices;
}

BillRequest read_billing(Form& form) {
  BillRequest bill;
  std::string billing = "second";
  form.option("billing", "second|hour", "How time is charged")
      .choice({"second", "hour"}, "way of billing")
      .into(billing);
  bill.per_hour = billing == "hour";
  bill.spot = form.flag("spot", "Workers at spot prices").is_set();
  return bill;
}

BillRequest read_whole_bill(Form& form, const std::string& usual_minimum) {
  BillRequest bill = read_billing(form);
  form.option("minimum-charge", "DURATION", "The least time charged for a machine (" + usual_minimum + ")")
      .duration()
      .into(bill.minimum);
  form.option("master-type", "TYPE", "The master's type, if not the workers'").text().into(bill.master_type);
  form.option("surcharge", "SHARE", "A platform's fee on top of the on-demand price, such as 25%")
      .share()
      .into(bill.surcharge);
  return bill;
}

MarketRequest read_market(Form& form, const std::string& usual_minimum) {
  MarketRequest market;
  const auto one_type = form.option("type", "TYPE", "Only this instance type").names();
  form.option("types", "A,B", "Only these types").names().into(market.types);
  one_type.into(market.types);
  form.option("families", "A,B", "Only these families, such as m5,r6g").list().into(market.families);
  market.architecture = read_architecture(form);
  form.option("vcpu-quota", "N", "The most vCPUs in one cluster, with its master")
      .positive()
      .into(market.vcpu_quota);
  market.prices = read_regional_catalog(form);
  market.bill = read_whole_bill(form, usual_minimum);
  form.option("min-nodes", "N", "The fewest workers").count().into(market.min_nodes);
  return market;
}

GoalRequest read_goal(Form& form, const std::string& budget_help) {
  GoalRequest goal;
  form.option(
          "deadline", "TIME",
          "A duration such as 45m, or a time such as 06:00 or 'tomorrow 06:00 Europe/Paris'; the boot counts")
      .deadline()
      .into(goal.deadline);
  form.option("budget", "MONEY", budget_help).positive().into(goal.budget);
  form.option("lose", "N", "Be on time, by --degraded-deadline, with this many nodes lost")
      .count(0)
      .into(goal.lose);
  form.option("degraded-deadline", "TIME", "The deadline with nodes lost (the same as --deadline)")
      .deadline("the degraded deadline")
      .into(goal.degraded_deadline);
  return goal;
}

SearchRequest read_search(Form& form) {
  SearchRequest search;
  search.split = form.flag("split", "Divide a batch between two clusters if that is cheaper").is_set();
  const auto method =
      form.option("method", "METHOD", "How to search: pruned (the default), exhaustive or hill-climb")
          .choice({"pruned", "exhaustive", "hill-climb"}, "method");
  if (method.value_or("") == "exhaustive") search.method = SearchMethod::Exhaustive;
  if (method.value_or("") == "hill-climb") search.method = SearchMethod::HillClimb;
  return search;
}

std::string read_http_url(const Field& field) {
  std::string url = without_end_slashes(field.trimmed().value_or(""));
  const bool is_plain = url.find_first_of("@?#| \t\n") == std::string::npos;
  if (field.is_given() &&
      !(is_plain && (lower(url).starts_with("http://") || lower(url).starts_with("https://"))))
    field.reject("it is not a plain http or https address", "write it like https://pacer.example:7227");
  return url;
}

std::optional<std::vector<std::string>> read_alerts(const Field& field) {
  std::optional<std::vector<std::string>> alerts = field.list();
  const auto is_only = [&](const char* word) { return alerts == std::vector<std::string>{word}; };
  if (!alerts || is_only("default")) return std::nullopt;
  if (is_only("all")) return alert_names;
  if (is_only("none") || alerts->empty()) return std::vector<std::string>{};
  for (std::string& name : *alerts) {
    std::ranges::replace(name, '_', '-');
    std::ranges::replace(name, ' ', '-');
    if (std::ranges::count(alert_names, name) == 0)
      field.reject(fmt::format("'{}' is no event", name), "use all, none, or some of: " + join(alert_names));
  }
  return alerts;
}

WebhookTerms read_webhook(Form& form, const RawRequest& raw) {
  const Field url = form.option(
      "webhook", "URL", "Post JSON there when a deadline is at risk and when a run ends ($PACER_WEBHOOK)");
  return {.url = url.text().value_or(raw.environment.variable("PACER_WEBHOOK")),
          .alerts = read_alerts(
              form.option("alert-on", "EVENTS", "Post only these, of: " + join(alert_names) + " (all)")),
          .is_slack = form.option("webhook-format", "FORMAT", "json or slack (json)")
                          .choice({"json", "slack"}, "format")
                          .value_or("") == "slack",
          .dashboard_url = read_http_url(form.option(
              "dashboard-url", "URL", "Where people open the dashboard, for the links in alerts"))};
}

}  // namespace pacer
