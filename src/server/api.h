#pragma once

#include <mutex>
#include <string>
#include <vector>

#include "attach/driver_desk.h"
#include "config/commands.h"
#include "server/gate.h"

namespace pacer {

/// Every route, as the two Handlers of an HttpServer. Any thread may call.
class Api {
 public:
  /// `hook` may be null. It, the request and the services must outlive this.
  Api(const ServeRequest& serve, const Services& services, std::string token, HookDaemon* hook)
      : serve_(serve),
        services_(services),
        gate_(serve.listening, {std::move(token), serve.plugin_token}),
        hook_(hook),
        drivers_(serve.drivers, services) {}

  [[nodiscard]] Admission admit(const HttpRequest& request) const;
  /// Only for a request that was admitted.
  [[nodiscard]] HttpReply handle(const HttpRequest& request);

  /// Read again only when the store's history has changed.
  [[nodiscard]] std::vector<JobSummary> jobs(const Store& store);
  [[nodiscard]] const ServeRequest& serve() const { return serve_; }
  [[nodiscard]] PipelineDesk& pipelines() { return drivers_.pipelines(); }
  [[nodiscard]] HookDaemon* hook() const { return hook_; }

 private:
  [[nodiscard]] HttpReply route(const HttpRequest& request);

  const ServeRequest& serve_;
  const Services& services_;
  Gate gate_;
  HookDaemon* hook_;
  DriverDesk drivers_;
  std::mutex mutex_;
  long revision_ = -1;
  std::vector<JobSummary> jobs_;
};

}  // namespace pacer
