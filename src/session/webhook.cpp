#include "session/webhook.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/text.h"
#include "io/http.h"

namespace pacer {
namespace {

constexpr int delivery_attempts = 4;
/// It doubles.
constexpr Seconds first_delivery_pause{1};
constexpr Seconds patience_with_a_webhook{3};
constexpr size_t longest_slack_section = 2900;

std::string sentence_of(const Webhook::Alert& alert) {
  return fmt::format("pacer: {}: {}{}", alert.run.job, alert.text, alert.why.empty() ? "" : ". " + alert.why);
}

nlohmann::json text_or_null(const std::string& text) {
  return text.empty() ? nlohmann::json() : nlohmann::json(text);
}

nlohmann::json plain_message(const Webhook::Alert& alert, const std::string& link) {
  const RunRecord& run = alert.run;
  return {{"event", alert.event},
          {"alert", alert.name},
          {"run_id", run.id},
          {"job", run.job},
          {"state", name_of(run.state)},
          {"elapsed_s", run.elapsed.count()},
          {"deadline_s", run.deadline.count()},
          {"late_by_s", alert.lateness.count()},
          {"cost", run.cost},
          {"cost_unit", run.cost_unit},
          {"why", text_or_null(alert.why)},
          {"url", text_or_null(link)},
          {"text", sentence_of(alert)}};
}

/// Else a job named <!channel> would call everybody.
std::string slack_escaped(const std::string& text) {
  std::string escaped;
  for (const char letter : text)
    escaped += letter == '&'   ? "&amp;"
               : letter == '<' ? "&lt;"
               : letter == '>' ? "&gt;"
                               : std::string{letter};
  return escaped;
}

nlohmann::json slack_message(const Webhook::Alert& alert, const std::string& link) {
  const std::string sentence = sentence_of(alert).substr(0, longest_slack_section);
  const std::string run = "run " + alert.run.id;
  const nlohmann::json section = {{"type", "plain_text"}, {"text", sentence}, {"emoji", false}};
  const nlohmann::json footer = {
      {"type", "mrkdwn"},
      {"text",
       fmt::format("{}, cost {}", link.empty() ? run : fmt::format("<{}|{}>", slack_escaped(link), run),
                   format_cost(alert.run.cost, alert.run.cost_unit))}};
  return {{"text", slack_escaped(sentence)},
          {"blocks",
           {{{"type", "section"}, {"text", section}},
            {{"type", "context"}, {"elements", nlohmann::json::array({footer})}}}}};
}

}  // namespace

void Webhook::finished(const RunRecord& run, const std::string& text, const std::string& why,
                       Seconds lateness) {
  Alert alert{"finished", run.state == RunState::Interrupted ? "cancelled" : "failed", run, text, why};
  if (run.state == RunState::Succeeded) {
    alert.lateness = std::max({Seconds{}, lateness, run.elapsed - run.deadline});
    alert.name = alert.lateness > Seconds{} ? "late" : "on-time";
  }
  if (alert.lateness > Seconds{})
    alert.text += (text.ends_with("late") ? ", by " : "; late by ") + format_duration(alert.lateness);
  post(std::move(alert));
}

void Webhook::post(Alert alert) {
  if (terms_.url.empty()) return;
  const std::scoped_lock lock{mutex_};
  last_delivery_ =
      std::async(std::launch::async, [this, alert = std::move(alert), earlier = std::move(last_delivery_)] {
        if (earlier.valid()) earlier.wait();
        if (is_wanted(alert)) deliver(alert);
      });
}

bool Webhook::is_wanted(const Alert& alert) {
  if (std::ranges::count(alert_names, alert.name) == 0) return true;
  std::vector<std::string> wanted = terms_.alerts.value_or(alert_names);
  try {
    if (const auto own = services_.store().history().document(alert.run.job, alerts_document))
      wanted = split(*own, ',');
  } catch (const Error&) {
    // The job's own choice is not known, and bad news must not be lost for that.
    if (alert.name != "on-time") return true;
  }
  return std::ranges::count(wanted, alert.name) > 0;
}

/// A webhook's path is its secret, so no message shows its URL.
void Webhook::deliver(const Alert& alert) {
  const std::string link =
      terms_.dashboard_url.empty() ? "" : terms_.dashboard_url + "/#/runs/" + alert.run.id;
  const nlohmann::json message = terms_.is_slack ? slack_message(alert, link) : plain_message(alert, link);
  const Request request{.url = terms_.url,
                        .patience = patience_with_a_webhook,
                        .method = "POST",
                        .headers = {{"Content-Type", "application/json"}},
                        .body = message.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace)};
  std::string failure;
  for (int attempt = 0; attempt < delivery_attempts; ++attempt) {
    if (attempt > 0) std::this_thread::sleep_for(first_delivery_pause * (1 << (attempt - 1)));
    try {
      const long status = fetch(request).status;
      if (status < 300) return;
      failure = fmt::format("the webhook answered with status {}", status);
      if (status < 500 && status != 429) break;
    } catch (const Error& error) {
      failure = "the webhook failed: " + error.problem().cause;
    }
  }
  services_.reporter().warn(failure);
}

}  // namespace pacer
