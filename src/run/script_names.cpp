#include "run/script_names.h"

#include <filesystem>
#include <regex>

namespace pacer {
namespace {

namespace fs = std::filesystem;

fs::path file_in(const std::string& key) { return key.substr(0, key.rfind(' ')); }

/// Numbers that stand alone may tell two jobs apart, as in step1.py, so only versions, dates and hashes go.
std::string without_versions(const std::string& text) {
  static const std::regex version{R"(\d+([._-]\d+)+(-SNAPSHOT)?|\b[0-9a-f]{7,}\b|\d{6,}|/v?\d+(?=/))"};
  constexpr size_t longest_path = 1024;
  return std::regex_replace(text.substr(0, longest_path), version, "*");
}

std::string key_of_last_place(const std::string& key) {
  return "the last place of " + without_versions(file_in(key).filename()) + key.substr(key.rfind(' '));
}

}  // namespace

std::optional<std::string> job_of_script(const History& history, const std::string& key) {
  if (std::optional<std::string> job = history.job_of(key)) return job;
  const std::optional<std::string> last_key = history.job_of(key_of_last_place(key));
  if (!last_key) return std::nullopt;
  std::error_code unreadable;
  const bool has_moved =
      without_versions(*last_key) == without_versions(key) ||
      (fs::exists(file_in(key), unreadable) && !fs::exists(file_in(*last_key), unreadable));
  return has_moved ? history.job_of(*last_key) : std::nullopt;
}

void remember_script(History history, const std::string& key, const std::string& job) {
  history.remember_job_of(key, job);
  history.remember_job_of(key_of_last_place(key), key);
}

}  // namespace pacer
