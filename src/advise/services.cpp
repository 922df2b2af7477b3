#include "advise/services.h"

#include "core/clock.h"

namespace pacer {

Services Services::for_another_thread(Reporter& reporter, Seconds patience) const {
  Services other{place_, environment_, reporter, actor_};
  other.patience_ = patience;
  other.predictors_ = predictors_;
  return other;
}

Services Services::with_environment(Environment environment) const {
  Services other = for_another_thread(reporter_, patience_);
  other.environment_ = std::move(environment);
  return other;
}

Store& Services::store() {
  if (store_) return *store_;
  store_ = place_->open(patience_);
  if (const std::string warning = place_->take_warning(); !warning.empty()) reporter_.warn(warning);
  return *store_;
}

void Services::record_deed(const std::string& what, const std::string& subject,
                           const std::string& detail) try {
  store().team().record({unix_now(), actor_.name, what, subject, detail});
} catch (const ServiceError& error) {
  reporter_.warn(std::string{"who did this cannot be recorded: "} + error.what());
}

}  // namespace pacer
