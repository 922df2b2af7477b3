#include "cli/output_tap.h"

#include <sys/stat.h>

#include <fstream>

#include "core/errors.h"
#include "session/ending.h"

namespace pacer {

OutputTap::OutputTap(int descriptor) : descriptor_(descriptor) {
  struct stat status {};
  if (fstat(descriptor, &status) != 0) return;
  if (S_ISREG(status.st_mode)) file_start_ = status.st_size;
  try {
    if (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode)) relay_.emplace(descriptor);
  } catch (const ServiceError&) {
    // The command matters more than its last words.
  }
}

void OutputTap::drain() {
  if (relay_) relay_->drain();
}

std::string OutputTap::tail() const {
  if (!file_start_) return relay_ ? relay_->tail() : "";
  // The descriptor itself is open only for writing.
  std::ifstream file{"/proc/self/fd/" + std::to_string(descriptor_), std::ios::binary | std::ios::ate};
  const std::streamoff end = file.tellg();
  file.seekg(std::max(static_cast<std::streamoff>(*file_start_),
                      end - static_cast<std::streamoff>(OutputTail::size)));
  std::string text(OutputTail::size, '\0');
  file.read(text.data(), static_cast<std::streamsize>(text.size()));
  text.resize(file.gcount());
  return text;
}

}  // namespace pacer
