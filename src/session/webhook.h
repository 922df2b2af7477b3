#pragma once

#include <future>
#include <mutex>
#include <string>

#include "advise/services.h"
#include "session/webhook_terms.h"

namespace pacer {

/// Posts a run's events in order, and on another thread, so that no job waits for it. A failure is only a
/// warning. Its destruction waits for what is under way.
class Webhook {
 public:
  Webhook(WebhookTerms terms, const Services& services)
      : terms_(std::move(terms)), services_(services.for_another_thread(services.reporter(), Seconds{})) {}

  void at_risk(const RunRecord& run, const std::string& text) { post({"at_risk", "at-risk", run, text}); }
  /// `lateness` is for a batch, whose earlier jobs have deadlines of their own.
  void finished(const RunRecord& run, const std::string& text, const std::string& why = "",
                Seconds lateness = {});
  void refused(const RunRecord& run, const std::string& text) { post({"refused", "refused", run, text}); }
  /// It is posted whatever was chosen.
  void machines_left(const RunRecord& run, const std::string& text) {
    post({"finished", "machines-left", run, text});
  }

  struct Alert {
    std::string event;
    std::string name;
    RunRecord run;
    std::string text;
    std::string why;
    Seconds lateness{};
  };

 private:
  void post(Alert alert);
  [[nodiscard]] bool is_wanted(const Alert& alert);
  void deliver(const Alert& alert);

  const WebhookTerms terms_;
  Services services_;
  std::mutex mutex_;
  std::future<void> last_delivery_;
};

}  // namespace pacer
