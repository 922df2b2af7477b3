#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/run.h"

namespace pacer {

/// What a store knows of the jobs in it. Any of these may be empty.
struct FiledJobs {
  std::function<std::optional<std::string>(const std::string& key)> find;
  std::function<void(const std::string& key, const std::string& value)> remember;
  /// The latest log of each job whose name begins so.
  std::function<std::vector<PastRun>(const std::string& opening)> latest_logs;
};

/// Decides which job each log is a run of: by the platform's own id, else by the application's name, else by
/// its script, else by what its stages and queries are like.
class JobFiler {
 public:
  explicit JobFiler(FiledJobs filed = {}) : filed_(std::move(filed)) {}

  /// Sets its `job`. A row of a table keeps its own.
  void file(PastRun& run);

 private:
  /// What an application with no name of its own is known by.
  struct Likeness {
    std::string job;
    std::vector<uint32_t> marks;  ///< Sorted.
    double tasks = 0;
    bool has_queries = false;
  };

  [[nodiscard]] static Likeness likeness_of(const Trace& trace, std::string job);
  std::string job_of_platform(const Trace& trace);
  std::vector<Likeness>& known_as(const std::string& opening);
  std::string job_of_script(const Trace& trace);
  std::string job_like(const Trace& trace);
  std::optional<std::string> recalled(const std::string& key);
  void remember(const std::string& key, const std::string& value);

  FiledJobs filed_;
  std::map<std::string, std::string> remembered_;
  std::map<std::string, std::vector<Likeness>> nameless_;  ///< By their default name, or their script.
};

}  // namespace pacer
