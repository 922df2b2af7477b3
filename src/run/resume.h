#pragma once

#include <string>

#include "run/handover.h"
#include "run/result.h"
#include "session/operator.h"
#include "session/webhook_terms.h"

namespace pacer {

struct ResumeRequest {
  std::string run_id;
  FindTarget find_target;
  WebhookTerms webhook;
};

/// Takes over the job of a run whose pacer has died, and sees it to its end.
[[nodiscard]] RunResult resume(const ResumeRequest& request, Services& services, Operator user);

}  // namespace pacer
