#pragma once

#include <map>
#include <string>
#include <thread>

#include "conduct/request.h"
#include "server/gate.h"
#include "server/http_server.h"

namespace pacer {

/// Where the drivers of one wrapped command report. Its token is its own, and opens nothing else.
class RunDoor : public pipeline::Door {
 public:
  /// Throws InputError if the plugin is not installed, and as HttpServer does.
  explicit RunDoor(const Listening& listening);

  /// What a command needs on top of `environment`, for the drivers that it starts to come here.
  [[nodiscard]] std::map<std::string, std::string> variables_for(
      const Environment& environment) const override;

  /// Answers for that run until the result is destroyed.
  [[nodiscard]] std::jthread open_for(WrappedRun& run) override;

 private:
  std::filesystem::path jar_;
  std::string certificate_;
  std::string token_;
  Gate gate_;
  HttpServer server_;
};

}  // namespace pacer
