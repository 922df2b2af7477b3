#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "history/discover.h"

namespace pacer {

struct RemoteFile {
  std::string path;  ///< From the root of its bucket or file system, with no leading slash.
  size_t bytes = 0;
};

/// A bucket or a file system that is read over HTTP. Failures throw ServiceError.
class RemoteFiles {
 public:
  virtual ~RemoteFiles() = default;
  /// All files whose paths start with `prefix`.
  [[nodiscard]] virtual std::vector<RemoteFile> list(const std::string& prefix) = 0;
  virtual void save(const std::string& path, const std::filesystem::path& file) = 0;
};

[[nodiscard]] std::unique_ptr<RemoteFiles> open_bucket(const Environment& environment,
                                                       const std::string& bucket);
/// `server` is the NameNode's HTTP address.
[[nodiscard]] std::unique_ptr<RemoteFiles> open_webhdfs(const Environment& environment,
                                                        const std::string& server);

/// The URL of a bucket's key or listing, escaped and ordered as AWS signs it. `endpoint` is empty for AWS's
/// own.
[[nodiscard]] std::string s3_url(const std::string& endpoint, const std::string& region,
                                 const std::string& bucket, const std::string& key,
                                 const std::map<std::string, std::string>& query);

/// s3://, s3a://, webhdfs:// or swebhdfs://.
[[nodiscard]] bool is_remote_folder(const std::string& location);

/// Copies what lies under `location` into `folder`, as if that were the root, and returns the root's own
/// name. What cannot be had is added to `skipped`. `seen` may be null.
[[nodiscard]] std::string download_folder(const Environment& environment, const std::string& location,
                                          const std::filesystem::path& folder, std::vector<Skipped>& skipped,
                                          SeenFiles* seen);

/// As `bytes_at` counts them.
[[nodiscard]] size_t remote_bytes_at(const Environment& environment, const std::string& location);

}  // namespace pacer
