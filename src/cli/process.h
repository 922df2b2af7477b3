#pragma once

#include "advise/services.h"
#include "core/environment.h"
#include "session/operator.h"

namespace pacer {

/// The variables and the working folder that this process has now.
[[nodiscard]] Environment process_environment();

/// As `user@computer`, unless a server has started this process for somebody.
[[nodiscard]] Actor actor_in(const Environment& environment);

/// From now on, a signal that ends pacer outright first removes its scratch folders. Call it once.
void tidy_up_at_signals();

/// Raises the limit of open files as far as it may. The usual 1,024 are too few for hundreds of drivers.
void allow_all_open_files();

/// SIGINT, SIGTERM and SIGHUP. Until they are expected, they end pacer as usual.
class Signals : public Interruption {
 public:
  void expect() override;
  [[nodiscard]] bool has_come() const override;
  void forget() override;
};

}  // namespace pacer
