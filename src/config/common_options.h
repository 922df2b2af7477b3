#pragma once

#include <string>
#include <vector>

#include "advise/plan.h"
#include "config/form.h"
#include "config/raw_request.h"
#include "session/webhook_terms.h"

namespace pacer {

// Options that mean the same to every command that has them.

/// `opening`, and a line for each kind of a registry.
template <class Kinds>
[[nodiscard]] std::string described(const std::string& opening, const Kinds& kinds) {
  std::string text = opening;
  for (const auto& kind : kinds) text += "\n  " + kind.name + ": " + kind.summary;
  return text;
}

[[nodiscard]] std::string read_currency(const Field& field);
[[nodiscard]] ColumnNames read_columns(Form& form);
[[nodiscard]] Sources read_sources(Form& form);
[[nodiscard]] Parameters read_parameters(Form& form, const std::string& help);
[[nodiscard]] JobInput read_job_input(Form& form);

[[nodiscard]] double read_confidence(Form& form);
/// --model and --confidence.
void read_modelling(Form& form, Modelling& modelling);

/// --catalog alone, and with --region.
[[nodiscard]] PriceSource read_catalog(Form& form);
[[nodiscard]] PriceSource read_regional_catalog(Form& form);
/// --billing and --spot alone, and with all that else goes into a bill.
[[nodiscard]] BillRequest read_billing(Form& form);
[[nodiscard]] BillRequest read_whole_bill(Form& form, const std::string& usual_minimum);
/// What `plan` and `run` choose a cluster from, but for its size and its boot.
[[nodiscard]] MarketRequest read_market(Form& form, const std::string& usual_minimum);

[[nodiscard]] GoalRequest read_goal(Form& form, const std::string& budget_help);
[[nodiscard]] SearchRequest read_search(Form& form);

/// With no slash at its end; empty if it is not given.
[[nodiscard]] std::string read_http_url(const Field& field);
/// Names of alerts, `all` or `none`. Nothing if it is not given, or is `default`.
[[nodiscard]] std::optional<std::vector<std::string>> read_alerts(const Field& field);
/// --webhook, else $PACER_WEBHOOK, and what is posted there.
[[nodiscard]] WebhookTerms read_webhook(Form& form, const RawRequest& raw);

}  // namespace pacer
