#include "history/spark_call_site.h"

#include <algorithm>
#include <array>

#include "core/text.h"

namespace pacer {
namespace {

constexpr size_t longest_call_site = 100;
constexpr size_t most_of_a_stack = 8000;

constexpr std::array engine_packages = {"org.apache.spark.",
                                        "scala.",
                                        "java.",
                                        "javax.",
                                        "sun.",
                                        "jdk.",
                                        "py4j.",
                                        "com.databricks.",
                                        "com.nvidia.",
                                        "io.delta.",
                                        "com.amazon",
                                        "org.apache.iceberg.",
                                        "org.apache.hudi.",
                                        "org.apache.hadoop.",
                                        "com.google."};
/// Where Spark names a stage that Python or a thread of its own has started.
constexpr std::array engine_files = {"CompletableFuture.java",  "FutureTask.java",
                                     "ThreadPoolExecutor.java", "PythonRDD.scala",
                                     "SparkHadoopWriter.scala", "Thread.java"};

std::string file_and_line_in(std::string_view place) {
  place.remove_prefix(place.rfind('/') + 1);
  const size_t colon = place.rfind(':');
  if (colon == std::string_view::npos || place.size() > longest_call_site) return "";
  const std::string_view file = place.substr(0, colon);
  const bool is_own = parse_number(place.substr(colon + 1)).value_or(0) > 0 && !contains(file, " ") &&
                      std::ranges::find(engine_files, file) == engine_files.end();
  return is_own ? printable(place) : "";
}

std::string first_own_frame_in(std::string_view stack) {
  for (const std::string& frame : split(stack.substr(0, most_of_a_stack), '\n')) {
    const size_t opening = frame.rfind('(');
    const bool is_engines =
        std::ranges::any_of(engine_packages, [&](const char* package) { return frame.starts_with(package); });
    if (!is_engines && opening != std::string::npos && frame.ends_with(')'))
      return file_and_line_in(frame.substr(opening + 1, frame.size() - opening - 2));
  }
  return "";
}

}  // namespace

std::string call_site_in(std::string_view name, std::string_view stack) {
  const size_t at = name.find(" at ");
  const bool is_a_call = at != std::string_view::npos && !contains(name.substr(0, at), " ");
  const std::string named = is_a_call ? file_and_line_in(name.substr(at + 4)) : "";
  // The stack is the JVM's, so it says nothing of Python; but it tells a library's Scala from the user's.
  const bool is_of_the_jvm = contains(named, ".scala:") || contains(named, ".java:");
  return named.empty() || (is_of_the_jvm && contains(stack, "(")) ? first_own_frame_in(stack) : named;
}

}  // namespace pacer
