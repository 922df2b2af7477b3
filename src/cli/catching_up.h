#pragma once

#include "advise/services.h"

namespace pacer {

/// At its end, it waits for a database that is away to get the records that it has missed.
class CatchingUp {
 public:
  /// A server waits only for moments, since another goes on with its runs.
  CatchingUp(StorePlace& place, Reporter& reporter, bool is_server)
      : place_(place), reporter_(reporter), is_server_(is_server) {}
  CatchingUp(const CatchingUp&) = delete;
  CatchingUp& operator=(const CatchingUp&) = delete;
  ~CatchingUp();

 private:
  StorePlace& place_;
  Reporter& reporter_;
  bool is_server_;
};

}  // namespace pacer
