#pragma once

#include "attach/driver_desk.h"
#include "config/attaching.h"
#include "server/gate.h"
#include "server/relay.h"
#include "server/routine.h"

namespace pacer {

/// Where drivers report to a server, which may be one of several. Any thread may call.
class DriverDoor {
 public:
  /// The services must outlive this.
  DriverDoor(const AttachTerms& terms, const Services& services);

  [[nodiscard]] HttpReply answer(const std::string& driver, const HttpRequest& request, const Caller& caller);
  /// For a pipeline's step.
  [[nodiscard]] HttpReply answer_where_it_is_steered(const HttpRequest& request,
                                                     const Relay::AnswerHere& answer_here);

  [[nodiscard]] DriverDesk& desk() { return desk_; }

 private:
  [[nodiscard]] DriverAnswer ask_the_desk(const DriverReport& report, const DriverSettings& settings,
                                          DriverCall call);
  [[nodiscard]] bool keep(const LastReport& report);
  void replay_last_reports();

  const Services& services_;
  DriverDesk desk_;
  Relay relay_;
  Routine replaying_;
};

}  // namespace pacer
