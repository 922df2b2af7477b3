#include "core/job_name.h"

#include <cctype>
#include <regex>
#include <set>
#include <vector>

#include "core/text.h"

namespace pacer {
namespace {

constexpr size_t longest_job_name = 120;

std::regex changing_parts() {
  const std::string year = R"((19|20)\d\d)";
  const std::string month =
      "(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?|"
      "nov(ember)?|dec(ember)?)";
  const std::string weekday = "((mon|tues?|wed(nes)?|thu(rs)?|fri|sat(ur)?|sun)(day)?[-_, ]+)?";
  const std::string day = R"([0-3]?\d(st|nd|rd|th)?)";
  const std::string gap = "[-/_., ]{0,2}";
  const std::string time =
      R"(([T _-]?[0-2]\d([-:_.]?[0-5]\d){0,2}([.,]\d+|_\d{3})?(Z|\+\d\d:?\d\d)?)?(?!\d))";
  const std::vector<std::string> parts = {
      "[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}",
      // Airflow's run ids open with their kind.
      "((scheduled|manual|backfill)__)?" + year + R"([-/_.]?[01]\d[-/_.]?[0-3]\d)" + time,
      R"(\d\d?[-/.]\d\d?[-/.])" + year + time, R"(\d\d?/\d\d?/\d\d(?!\d))",
      // As Unix's date and Java write it.
      weekday + month + R"( +\d\d? \d\d:\d\d:\d\d( [a-z]{3,5})? )" + year,
      weekday + day + gap + month + gap + "(" + year + time + R"(|\d\d(?!\d)))",
      weekday + month + gap + "(" + day + gap + ")?" + year + R"((?!\d))",
      year + gap + month + "(" + gap + day + ")?(?![a-z0-9])",
      year + R"([-_]?(W[0-5]\d(-[1-7])?|Q[1-4])(?!\d))", year + R"([-/_.](0[1-9]|1[0-2])(?!\d))",
      R"(\d\d?:\d\d(:\d\d)?)", R"((?=[a-f]*\d)[0-9a-f]{12,}|\d{6,}(_\d+)?)"};  // A hash, a serial number.
  return std::regex{join(parts, "|"), std::regex::icase};
}

/// Kubernetes draws these from an alphabet with no vowels. One without a digit could be a word, such as
/// "pgsql", as could "hdfs2" or "v2prd", unless a CronJob's time or a ReplicaSet's hash stands before it.
/// Airflow draws eight of any.
std::string without_pod_suffix(const std::string& name) {
  const std::string drawn = "[b-df-hj-np-tv-xz24-9]";
  static const std::regex suffix{"(-(\\d{8,}|" + drawn + "{8,10})-" + drawn + "{5}" +                 //
                                 "|-(?!v\\d|[a-z]+\\d$)(?=[a-z]*\\d)(?=\\d*[a-z])" + drawn + "{5}" +  //
                                 "|-(?=[a-z]*\\d+[a-z]+\\d)[a-z0-9]{8})(-driver)?$"};
  return std::regex_replace(name, suffix, "");
}

}  // namespace

std::string job_name_of(const std::string& application) {
  static const std::regex changing = changing_parts();
  static const std::regex empty_brackets{R"(\(\W*\)|\[\W*\])"};
  static const std::regex separators{R"(([-_ :./=#,])[-_ :./=#,]*)"};
  static const std::regex edges{R"(^[-_ :./=#,]+|[-_ :./=#,]+$)"};
  if (application.starts_with("SparkSQL::")) return "SparkSQL";  // The driver's address follows.
  std::string name = without_pod_suffix(printable(application.substr(0, longest_job_name)));
  name = std::regex_replace(name, changing, "");
  name = std::regex_replace(name, empty_brackets, "");
  name = std::regex_replace(std::regex_replace(name, separators, "$1"), edges, "");
  return name.empty() ? "unnamed" : name;
}

std::string without_changing_digits(const std::string& text) {
  constexpr size_t longest_kept = 2;
  std::string kept;
  for (size_t at = 0; at < text.size();) {
    const size_t digits = std::min(text.find_first_not_of("0123456789", at), text.size()) - at;
    const bool ends_a_word = at > 0 && std::isalpha(static_cast<unsigned char>(text[at - 1])) != 0;
    const size_t length = std::max<size_t>(1, digits);
    if (digits == 0 || (ends_a_word && digits <= longest_kept)) kept += text.substr(at, length);
    at += length;
  }
  return kept;
}

bool is_default_name(const std::string& application) {
  static const std::set<std::string> names = {
      "",         "pyspark-shell",    "PySparkShell", "Spark shell", "SparkR",        "sparklyr",
      "SparkSQL", "Databricks Shell", "Zeppelin",     "arrow-spark", "airflow-spark", "Spark Connect server"};
  return names.contains(application) || application.starts_with("SparkSQL:") ||
         application.starts_with("livy-session-");
}

}  // namespace pacer
