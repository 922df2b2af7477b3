#pragma once

#include <atomic>
#include <mutex>
#include <string>
#include <vector>

#include "config/commands.h"
#include "server/driver_door.h"
#include "server/housekeeper.h"
#include "server/rate_limiter.h"
#include "server/token_table.h"
#include "server/work_queue.h"

namespace pacer {

/// Every route, as the two Handlers of an HttpServer.
class Api {
 public:
  /// `hook` may be null. The arguments must outlive this.
  Api(const ServeRequest& serve, const Services& services, const Housekeeper& housekeeper, HookDaemon* hook);

  /// On one thread only. Any may call the rest.
  [[nodiscard]] Admission admit(const HttpRequest& request);
  /// Only for a request that was admitted.
  [[nodiscard]] HttpReply handle(const HttpRequest& request);
  /// The requests in hand wait and compute no more.
  void wind_down();

  /// In its turn among the others that compute for long, and only while its client waits.
  void run_heavy(const HttpRequest& request, const Caller& caller, const std::function<void()>& work);

  /// Read again only when the store's history has changed.
  [[nodiscard]] std::vector<JobSummary> jobs(const Store& store);
  [[nodiscard]] const ServeRequest& serve() const { return serve_; }
  [[nodiscard]] PipelineDesk& pipelines() { return drivers_.desk().pipelines(); }
  [[nodiscard]] HookDaemon* hook() const { return hook_; }

 private:
  [[nodiscard]] HttpReply route(const HttpRequest& request);
  [[nodiscard]] HttpReply metrics(Services& services);

  const ServeRequest& serve_;
  const Services& services_;
  const Housekeeper& housekeeper_;
  HookDaemon* hook_;
  TokenTable tokens_;
  Gate gate_;
  RateLimiter rates_;
  WorkQueue queue_;
  DriverDoor drivers_;
  std::atomic<bool> is_winding_down_ = false;
  std::mutex mutex_;
  long revision_ = -1;
  std::vector<JobSummary> jobs_;
};

}  // namespace pacer
