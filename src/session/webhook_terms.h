#pragma once

#include <optional>
#include <string>
#include <vector>

namespace pacer {

/// What can be alerted on, as it is typed.
inline const std::vector<std::string> alert_names = {"at-risk", "late",      "failed",
                                                     "refused", "cancelled", "on-time"};

/// The kind of the document that holds a job's own choice of those, with commas between, or `none`.
inline const std::string alerts_document = "alerts";

struct WebhookTerms {
  std::string url;                                 ///< A secret. With none, nothing is posted.
  std::optional<std::vector<std::string>> alerts;  ///< For jobs with no choice of their own; else all.
  bool is_slack = false;
  std::string dashboard_url;  ///< With no slash at its end; may be empty.
};

}  // namespace pacer
