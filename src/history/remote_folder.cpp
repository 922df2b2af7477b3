#include "history/remote_folder.h"

#include <algorithm>
#include <array>
#include <functional>
#include <set>

#include "core/abandon.h"
#include "core/errors.h"
#include "core/text.h"
#include "io/patience.h"

namespace pacer {
namespace {

struct RemotePlace {
  std::unique_ptr<RemoteFiles> files;
  std::string root;
  std::string prefix;
};

RemotePlace place_of(const Environment& environment, const std::string& location) {
  const size_t host_at = location.find("://") + 3;
  const size_t path_at = std::min(location.find('/', host_at), location.size());
  const std::string host = location.substr(host_at, path_at - host_at);
  if (host.empty() || contains(host, "@"))
    throw InputError({.cause = "a bucket or server must follow ://, with no password",
                      .remedy = "write it like s3://bucket/logs/"});
  RemotePlace place{.root = location.substr(0, path_at),
                    .prefix = location.substr(std::min(path_at + 1, location.size()))};
  if (location.starts_with("s3")) {
    place.files = open_bucket(environment, host);
  } else {
    const std::string scheme = location.starts_with("swebhdfs") ? "https://" : "http://";
    place.files = open_webhdfs(environment, scheme + host);
  }
  return place;
}

/// `logs` means the folder logs/ or the file of that name if there is one, and only otherwise all that starts
/// so.
std::vector<RemoteFile> files_at(const RemotePlace& place) {
  std::vector<RemoteFile> files = persistently([&] { return place.files->list(place.prefix); });
  const auto is_meant = [&](const RemoteFile& file) {
    return file.path == place.prefix || file.path.starts_with(place.prefix + "/");
  };
  if (std::ranges::any_of(files, is_meant)) std::erase_if(files, std::not_fn(is_meant));
  std::erase_if(files, [](const RemoteFile& file) {
    return file.path.ends_with('/') || file.path.ends_with("_$folder$");
  });
  return files;
}

/// A log in parts is read whole.
void keep_only_news(std::vector<RemoteFile>& files, SeenFiles& seen) {
  const auto log_of = [](const RemoteFile& file) {
    const std::filesystem::path path{file.path};
    return is_name_of_a_part(path.filename()) ? path.parent_path() : path;
  };
  std::set<std::filesystem::path> new_logs;
  for (const RemoteFile& file : files) {
    if (seen.is_new(file.path, file.bytes)) new_logs.insert(log_of(file));
  }
  std::erase_if(files, [&](const RemoteFile& file) { return !new_logs.contains(log_of(file)); });
}

}  // namespace

bool is_remote_folder(const std::string& location) {
  return std::ranges::any_of(std::array{"s3://", "s3a://", "s3n://", "webhdfs://", "swebhdfs://"},
                             [&](const char* scheme) { return location.starts_with(scheme); });
}

std::string download_folder(const Environment& environment, const std::string& location,
                            const std::filesystem::path& folder, std::vector<Skipped>& skipped,
                            SeenFiles* seen) {
  const RemotePlace place = place_of(environment, location);
  std::vector<RemoteFile> files = files_at(place);
  if (files.empty()) skipped.push_back({location, "nothing is there"});
  if (seen != nullptr) keep_only_news(files, *seen);
  for (const RemoteFile& file : files) {
    stop_if_abandoned();
    const std::filesystem::path relative =
        std::filesystem::path{file.path}.relative_path().lexically_normal();
    try {
      if (relative.empty() || *relative.begin() == "..")
        throw ServiceError({.cause = "its name leads out of the folder"});
      std::filesystem::create_directories((folder / relative).parent_path());
      persistently([&] { place.files->save(file.path, folder / relative); });
    } catch (const ServiceError& error) {
      if (seen != nullptr) seen->forget(file.path, file.bytes);
      skipped.push_back({place.root + "/" + file.path, error.problem().cause, error.problem().remedy});
    } catch (const std::filesystem::filesystem_error& error) {
      skipped.push_back({place.root + "/" + file.path, error.code().message()});
    }
  }
  return place.root;
}

size_t remote_bytes_at(const Environment& environment, const std::string& location) {
  const RemotePlace place = place_of(environment, location);
  const std::vector<RemoteFile> files = files_at(place);
  if (files.empty())
    throw InputError({location, "nothing is there", "check the path, or give the size with --input"});
  const std::string folder = without_end_slashes(place.prefix) + "/";
  size_t total = 0;
  for (const RemoteFile& file : files) {
    const size_t below = file.path.starts_with(folder) ? folder.size() : place.prefix.rfind('/') + 1;
    if (file.path == place.prefix || is_data(file.path.substr(below))) total += file.bytes;
  }
  return total;
}

}  // namespace pacer
