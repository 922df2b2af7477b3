#pragma once

#include <string>

#include "core/store_errors.h"
#include "runtime/logbook.h"

namespace pacer {

/// Keeps a failed step from ending a run. A passing failure is always borne; any other only once the job is
/// running, since pacer's own trouble, such as a full disk, must not cost the user that job.
class Troubles {
 public:
  explicit Troubles(Logbook& logbook) : logbook_(logbook) {}

  /// False if the call failed and that was borne.
  template <class Call>
  bool tolerate(const Call& call) {
    try {
      call();
      return true;
    } catch (const LeaseLost&) {
      throw;
    } catch (const TransientError& error) {
      last_ = error.what();
    } catch (const std::exception& error) {
      if (!job_is_running_) throw;
      last_ = error.what();
      logbook_.warn_once(Topic::Trouble, "the job goes on, but may not be resized: " + last_);
    }
    return false;
  }

  void note_that_the_job_runs() { job_is_running_ = true; }

  /// Empty if there has been none.
  [[nodiscard]] const std::string& last() const { return last_; }

 private:
  Logbook& logbook_;
  std::string last_;
  bool job_is_running_ = false;
};

}  // namespace pacer
