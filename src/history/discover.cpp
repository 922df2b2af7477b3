#include "history/discover.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <fstream>
#include <map>
#include <set>

#include "core/errors.h"
#include "core/text.h"
#include "history/hadoop_fs.h"
#include "history/history_server.h"
#include "history/mapreduce_rest.h"
#include "history/remote_folder.h"
#include "io/archive.h"
#include "io/codecs.h"

namespace pacer {

namespace fs = std::filesystem;

namespace {

constexpr int deepest_bundle = 3;

/// Checksums, desktop litter, and markers and settings that belong to a log beside them.
bool is_companion(const std::string& name) {
  return name.starts_with('.') || name == "__MACOSX" || name.starts_with("appstatus_") ||
         name == "APPLICATION_COMPLETE" || name.starts_with("SPARK_VERSION_") ||
         name.starts_with("COMPRESSION_CODEC_");
}

long number_after(std::string_view text, std::string_view marker) {
  long number = -1;
  const size_t at = text.find(marker);
  if (at != std::string_view::npos)
    std::from_chars(text.data() + at + marker.size(), text.data() + text.size(), number);
  return number;
}

bool is_databricks_part(const std::string& name) {
  return name == "eventlog" || name == "eventlog.gz" || name == "eventlog.zip" ||
         (name.starts_with("eventlog-") && contains(name, "--"));
}

bool is_rolling_part(const std::string& name) {
  return name.starts_with("events_") && number_after(name, "events_") >= 0 &&
         std::ranges::count(name, '_') > 1 && !contains(lower(name), ".csv");
}

bool is_part(const fs::path& file) {
  std::error_code unreadable;
  return is_name_of_a_part(file.filename()) && fs::is_regular_file(file, unreadable);
}

std::string head_of(const fs::path& file) {
  try {
    return std::string{decompressed(open_file(file))->peek(512)};
  } catch (const InputError&) {
    return "";  // Reading it will name the cause.
  }
}

/// A part that was zipped by itself stands for the one file in it.
fs::path unzipped(const fs::path& part, Discovery& found) {
  if (!is_archive(head_of(part))) return part;
  const fs::path& contents = found.unpacked.emplace_back().path();
  try {
    unpack(part, contents);
  } catch (const InputError& error) {
    found.skipped.push_back({part, error.problem().cause, error.problem().remedy});
  }
  for (const fs::path& file : fs::recursive_directory_iterator{contents}) {
    if (fs::is_regular_file(file) && !is_companion(file.filename())) return file;
  }
  return part;
}

/// Parts are named events_N_APP, from 1, or on EMR Serverless from 0.
void add_rolling(const std::vector<fs::path>& files, const std::string& name, Discovery& found) {
  std::map<std::string, std::map<long, fs::path>> applications;
  for (const fs::path& file : files) {
    const std::string part = file.filename();
    const std::string application = part.substr(part.find('_', 7) + 1);
    // A compacted part stands beside the whole one for a moment; the whole one sorts first.
    applications[application.substr(0, application.find('.'))].emplace(number_after(part, "events_"), file);
  }
  for (const auto& [application, parts] : applications) {
    Source source{.name = name};
    long expected = std::min(1L, parts.begin()->first);
    for (const auto& [number, file] : parts) {
      source.parts.push_back(unzipped(file, found));
      if (number != expected && source.damage.empty())
        source.damage = fmt::format("part {} of the log is missing", expected);
      ++expected;
      if (file.extension() == ".compact")
        source.damage = "the log was compacted, and has lost its finished jobs";
    }
    found.sources.push_back(std::move(source));
  }
}

/// Dated parts, then `eventlog`. A restarted driver writes a new context into the same folder.
void add_databricks(const std::vector<fs::path>& files, const std::string& name, Discovery& found) {
  std::map<long, std::map<std::tuple<long, bool, fs::path>, fs::path>> contexts;
  for (const fs::path& file : files) {
    const fs::path plain = unzipped(file, found);
    const std::string head = head_of(plain);
    const bool newest = !file.filename().string().starts_with("eventlog-");
    contexts[number_after(head, R"("SparkContext Id":)")]
            [{number_after(head, R"("Rollover Number":)"), newest, file}] = plain;
  }
  for (const auto& [context, parts] : contexts) {
    Source source{.name = files.size() == 1 ? name + "/" + files.front().filename().string() : name};
    for (const auto& [order, file] : parts) source.parts.push_back(file);
    found.sources.push_back(std::move(source));
  }
}

/// `parts` are of one folder.
void add_parts(const std::set<fs::path>& parts, const std::string& name, Discovery& found) {
  std::vector<fs::path> rolling;
  std::vector<fs::path> databricks;
  for (const fs::path& part : parts)
    (is_rolling_part(part.filename()) ? rolling : databricks).push_back(part);
  add_rolling(rolling, name, found);
  add_databricks(databricks, name, found);
}

class Walker {
 public:
  explicit Walker(Discovery& found, SeenFiles* seen = nullptr) : found_(found), seen_(seen) {}

  void visit(const fs::path& path, const std::string& name, int bundles) {
    try {
      if (fs::is_directory(path))
        folder(path, name, bundles);
      else if (!fs::exists(path))
        throw InputError({.cause = "no such file or folder"});
      else if (!fs::is_regular_file(path))
        throw InputError({.cause = "not a regular file"});
      else if (!is_new(path, name, bundles))
        return;
      else if (is_archive(head_of(path)))
        bundle(path, name, bundles);
      else
        found_.sources.push_back({name, {path}});
    } catch (const InputError& error) {
      found_.skipped.push_back({name, error.problem().cause, error.problem().remedy});
    } catch (const fs::filesystem_error& error) {
      found_.skipped.push_back({name, error.code().message()});
    }
  }

 private:
  bool is_new(const fs::path& file, const std::string& name, int bundles) {
    // One that cannot be opened is tried again.
    return seen_ == nullptr || bundles > 0 || !std::ifstream{file} ||
           seen_->is_new(name, fs::file_size(file));
  }

  void bundle(const fs::path& path, const std::string& name, int bundles) {
    if (bundles == deepest_bundle)
      throw InputError({.cause = "bundles are nested deeper than the limit of 3"});
    const fs::path& contents = found_.unpacked.emplace_back().path();
    try {
      unpack(path, contents);
    } catch (const InputError& error) {
      found_.skipped.push_back({name, error.problem().cause, error.problem().remedy});
    }
    folder(contents, name, bundles + 1);
  }

  void folder(const fs::path& path, const std::string& name, int bundles) {
    if (!visited_.insert(fs::canonical(path)).second) return;  // Links can form a loop.
    std::set<fs::path> entries{fs::directory_iterator{path}, fs::directory_iterator{}};
    std::set<std::string> jobs_with_history;
    for (const fs::path& entry : entries) {
      const std::string file = entry.filename();
      if (contains(file, ".jhist")) jobs_with_history.insert(file.substr(0, file.find_first_of("-.")));
    }
    std::set<fs::path> parts;
    bool has_a_new_part = false;
    for (const fs::path& entry : entries) {
      const std::string file = entry.filename();
      const bool is_job_conf =
          file.ends_with("_conf.xml") && jobs_with_history.contains(file.substr(0, file.size() - 9));
      if (is_companion(file) || is_job_conf) continue;
      const std::string entry_name = fs::path{name} / file;
      if (is_part(entry)) {
        parts.insert(entry);
        has_a_new_part = is_new(entry, entry_name, bundles) || has_a_new_part;
      } else {
        visit(entry, entry_name, bundles);
      }
    }
    if (has_a_new_part) add_parts(parts, name, found_);
  }

  Discovery& found_;
  SeenFiles* seen_;
  std::set<fs::path> visited_;
};

void discover_at(const Environment& environment, const std::string& location, Discovery& found,
                 SeenFiles* seen) {
  if (is_remote_folder(location)) {
    const fs::path& copy = found.unpacked.emplace_back().path();
    return Walker{found}.visit(copy, download_folder(environment, location, copy, found.skipped, seen), 0);
  }
  Walker walker{found, seen};
  if (is_hadoop_path(location)) {
    const fs::path& copy = found.unpacked.emplace_back().path();
    return walker.visit(copy, copy_from_hadoop(environment, location, copy, found.skipped), 0);
  }
  if (!location.starts_with("http://") && !location.starts_with("https://"))
    return walker.visit(location, location, 0);
  if (!discover_job_history(location, found)) discover_history_server(location, found);
}

}  // namespace

bool is_name_of_a_part(const std::string& name) { return is_rolling_part(name) || is_databricks_part(name); }

void discover_in(const fs::path& file, const std::string& name, Discovery& found) {
  Walker{found}.visit(file, name, 0);
}

Discovery discover(const Environment& environment, const std::vector<std::string>& locations,
                   SeenFiles* seen) {
  Discovery found;
  // A shell's FOLDER/* names the parts of a log one by one.
  std::map<fs::path, std::set<fs::path>> parts;
  for (const fs::path path : locations) {
    if (is_part(path))
      parts[path.has_parent_path() ? path.parent_path() : "."].insert(path);
    else
      discover_at(environment, path, found, seen);
  }
  for (const auto& [folder, files] : parts) add_parts(files, folder, found);
  return found;
}

}  // namespace pacer
