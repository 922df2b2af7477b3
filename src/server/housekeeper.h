#pragma once

#include <map>
#include <mutex>
#include <vector>

#include "config/serving.h"
#include "server/routine.h"

namespace pacer {

/// What a server does unasked: it imports, thins, and resumes the runs that died with another server.
class Housekeeper {
 public:
  /// The arguments must outlive this.
  Housekeeper(const ServeRequest& serve, const Services& services);

  /// For each place that it imports from, with no password, whether the last try failed. Any thread may call.
  [[nodiscard]] std::map<std::string, bool> failing_imports() const;

  [[nodiscard]] bool stops_within(Seconds patience);

 private:
  struct Retry {
    UnixTime at = 0;
    Seconds pause{15};
  };

  void import_news(const std::string& location);
  void thin(Seconds age);
  void resume_orphans();

  const ServeRequest& serve_;
  const Services& services_;
  mutable std::mutex mutex_;
  std::map<std::string, bool> failing_imports_;
  std::map<std::string, Retry> retries_;  ///< By run.
  std::vector<Routine> routines_;
};

}  // namespace pacer
