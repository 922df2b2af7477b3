#pragma once

#include <filesystem>
#include <functional>
#include <list>
#include <memory>
#include <string>
#include <vector>

#include "core/environment.h"
#include "core/trace.h"
#include "history/seen_files.h"
#include "io/files.h"

namespace pacer {

struct Skipped {
  std::string path;
  std::string reason;
  std::string remedy;  ///< May be empty.

  [[nodiscard]] std::string in_words() const { return remedy.empty() ? reason : reason + "; " + remedy; }
};

/// One thing to read: a file, or the parts of one Spark log in order.
struct Source {
  std::string name;  ///< As the user knows it, also inside a bundle.
  std::vector<std::filesystem::path> parts;
  std::string damage;
  std::shared_ptr<const Trace> trace;  ///< In place of parts, from a server that has no file to give.
};

struct Discovery;

/// An application that a server lists. It is fetched when its turn comes, unless its runs are known.
struct Listed {
  std::string name;
  std::vector<std::string> identities;          ///< Of its runs; none if the list does not tell.
  std::function<void(Discovery& found)> fetch;  ///< Throws ServiceError.
};

struct Discovery {
  std::vector<Source> sources;
  std::vector<Listed> listed;
  std::vector<Skipped> skipped;
  std::list<ScratchFolder> unpacked;  ///< Holds the parts that came from bundles and servers.
};

/// Walks each file, folder, zip or tar bundle (nested up to three deep), bucket, folder of HDFS, or URL of a
/// Spark History Server or a JobHistory server. With `seen`, it passes over the files that are not new.
[[nodiscard]] Discovery discover(const Environment& environment, const std::vector<std::string>& locations,
                                 SeenFiles* seen = nullptr);

/// Of a log that is in several files, all in one folder.
[[nodiscard]] bool is_name_of_a_part(const std::string& name);

/// Adds what a file that was fetched holds, under the name that the user knows it by.
void discover_in(const std::filesystem::path& file, const std::string& name, Discovery& found);

}  // namespace pacer
