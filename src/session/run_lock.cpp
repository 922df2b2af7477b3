#include "session/run_lock.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>
#include <fstream>

#include "core/errors.h"
#include "io/files.h"
#include "io/http.h"

namespace pacer {
namespace {

std::filesystem::path lock_file_of(const std::filesystem::path& home, const std::string& run) {
  return home / ("run-" + url_escaped(run) + ".lock");
}

}  // namespace

RunLock::RunLock(const std::filesystem::path& home, const std::string& run) : path_(lock_file_of(home, run)) {
  // The last holder removes the file, so a lock on one that has lost its name is worth nothing.
  for (struct stat status{}; status.st_nlink == 0;) {
    if (descriptor_ >= 0) close(descriptor_);
    descriptor_ = open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (descriptor_ < 0)
      throw ServiceError({path_, std::strerror(errno), "check the permissions of PACER_HOME"});
    held_ = flock(descriptor_, LOCK_EX | LOCK_NB) == 0;
    if (!held_ || fstat(descriptor_, &status) != 0) break;
  }
}

bool RunLock::is_free(const std::filesystem::path& home, const std::string& run) {
  const int descriptor = open(lock_file_of(home, run).c_str(), O_RDONLY | O_CLOEXEC);
  const bool free = descriptor < 0 || flock(descriptor, LOCK_SH | LOCK_NB) == 0;
  close(descriptor);
  return free;
}

bool RunLock::was_left(const std::filesystem::path& home, const std::string& run) {
  std::error_code unreadable;
  return std::filesystem::exists(lock_file_of(home, run), unreadable);
}

std::string RunLock::note_in(const std::filesystem::path& home, const std::string& run) {
  return contents_of(lock_file_of(home, run));
}

void RunLock::leave_note(const std::string& note) { std::ofstream{path_} << note; }

RunLock::~RunLock() {
  if (held_ && !leaves_file_) unlink(path_.c_str());
  close(descriptor_);
}

}  // namespace pacer
