#pragma once

#include <memory>
#include <string>

#include "advise/fitting.h"
#include "session/operator.h"
#include "session/webhook_terms.h"
#include "target/target.h"

namespace pacer {

struct HookRequest {
  UnixTime started_at = 0;
  Target target;  ///< It names a ResourceManager.
  MarketRequest market;
  double confidence = Modelling{}.confidence;
  Seconds idle_step{300};  ///< A quarter of the nodes go for each such time with no job.
  WebhookTerms webhook;
};

/// What the hook in Hadoop's client says of a job that it is about to submit.
struct Announcement {
  std::string application;  ///< Its id on YARN.
  std::string name;
  Seconds deadline{};
  double input_mb = 0;
  int reducers = 0;
  bool may_change_reducers = false;
  Seconds patience{600};  ///< How long the client will wait for an answer.
};

struct HookAnswer {
  int nodes = 0;
  int reducers = 0;
  std::string note;
};

/// Resizes an existing YARN cluster for each job that is announced, steers the job, and learns from it. While
/// no job runs, the nodes that it added go, a few at a time. It works on a thread of its own until pacer is
/// interrupted.
class HookDaemon {
 public:
  HookDaemon(const HookRequest& request, const Services& services, Operator user);
  /// Waits until its machines are released.
  ~HookDaemon();

  /// Returns when the nodes are there or the client's patience is nearly over. Any thread may call it.
  [[nodiscard]] HookAnswer announce(const Announcement& job);

 private:
  class Steering;
  std::unique_ptr<Steering> steering_;
};

}  // namespace pacer
