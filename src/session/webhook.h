#pragma once

#include <string>

#include "advise/services.h"

namespace pacer {

/// Where a run's events are posted. A failure is only a warning.
class Webhook {
 public:
  /// With an empty `url`, nothing is posted.
  Webhook(std::string url, Reporter& reporter) : url_(std::move(url)), reporter_(reporter) {}

  void at_risk(const RunRecord& run, const std::string& text) const { post("at_risk", run, text); }
  void finished(const RunRecord& run, const std::string& text, const std::string& why = "") const {
    post("finished", run, text, why);
  }
  void refused(const RunRecord& run, const std::string& text) const { post("refused", run, text); }

 private:
  void post(const std::string& event, const RunRecord& run, const std::string& text,
            const std::string& why = "") const;

  std::string url_;
  Reporter& reporter_;
};

}  // namespace pacer
