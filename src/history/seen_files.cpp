#include "history/seen_files.h"

#include <fmt/core.h>

#include "core/text.h"
#include "io/secrets.h"

namespace pacer {
namespace {

constexpr size_t digits_of_a_file_mark = 16;

std::string mark_of_file(const std::string& name, size_t bytes) {
  return fingerprint_of(fmt::format("{} {}", bytes, name)).substr(0, digits_of_a_file_mark);
}

}  // namespace

SeenFiles::SeenFiles(const std::string& text) {
  for (std::string& mark : split(text, ' ')) before_.insert(std::move(mark));
}

bool SeenFiles::is_new(const std::string& name, size_t bytes) {
  if (name.ends_with(".inprogress")) return false;
  return !before_.contains(*now_.insert(mark_of_file(name, bytes)).first);
}

void SeenFiles::forget(const std::string& name, size_t bytes) { now_.erase(mark_of_file(name, bytes)); }

std::string SeenFiles::text() const { return join({now_.begin(), now_.end()}, " "); }

}  // namespace pacer
