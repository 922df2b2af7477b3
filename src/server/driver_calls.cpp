#include "server/driver_calls.h"

#include <fmt/core.h>

#include <cmath>

#include "core/text.h"
#include "view/documents.h"

namespace pacer {
namespace {

constexpr int link_protocol = 1;
constexpr size_t longest_status_line = size_t{64} << 10;
constexpr size_t longest_status_text = 300;
constexpr int deepest_status = 8;
constexpr double mib_per_gib = 1024;
constexpr double most_cores_reserved = 1024;
constexpr double latest_time_ms = 1e13;
constexpr Seconds longest_since_submission{366 * 86400.0};

/// The fields of a report's first line, or of an object in it. Throws InputError for one that is amiss.
class StatusFields {
 public:
  explicit StatusFields(const Json& object) : object_(object) {
    if (!object.is_object()) reject("its first line", "a JSON object");
  }

  [[nodiscard]] std::optional<double> number(const std::string& name, double least, double most) const {
    if (!has(name)) return std::nullopt;
    const Json& value = object_.at(name);
    if (!value.is_number() || value < least || value > most)
      reject(name, fmt::format("a number from {} to {}", least, most));
    return value.get<double>();
  }

  [[nodiscard]] double required(const std::string& name, double least, double most) const {
    const std::optional<double> value = number(name, least, most);
    if (!value) reject(name, "there");
    return *value;
  }

  [[nodiscard]] std::optional<int> count(const std::string& name) const {
    const std::optional<double> value = number(name, 0, std::numeric_limits<int>::max());
    return value ? std::optional{static_cast<int>(*value)} : std::nullopt;
  }

  [[nodiscard]] std::string text(const std::string& name, size_t longest = longest_status_text) const {
    if (!has(name)) return "";
    if (!object_.at(name).is_string()) reject(name, "text");
    return printable(object_.at(name).get<std::string>().substr(0, longest));
  }

  [[nodiscard]] bool flag(const std::string& name) const { return has(name) && object_.at(name) == true; }

  [[nodiscard]] StatusFields part(const std::string& name) const {
    if (!has(name) || !object_.at(name).is_object()) reject(name, "an object");
    return StatusFields{object_.at(name)};
  }

 private:
  [[nodiscard]] bool has(const std::string& name) const {
    return object_.contains(name) && !object_.at(name).is_null();
  }

  [[noreturn]] static void reject(const std::string& name, const std::string& kind) {
    throw InputError(
        {"the report", fmt::format("{} is not {}", name, kind), "use the pacer-spark.jar of this pacer"});
  }

  const Json& object_;
};

Json status_line_of(std::string_view line) {
  const auto is_shallow = [](int depth, Json::parse_event_t /*event*/, Json& /*parsed*/) {
    if (depth > deepest_status) throw InputError({"the report", "its first line is nested too deeply"});
    return true;
  };
  return line.size() > longest_status_line ? Json{} : Json::parse(line, is_shallow, false);
}

double memory_gib_in(const StatusFields& part) {
  return part.number("memory_mib", 0, 1e9).value_or(0) / mib_per_gib;
}

DriverStatus status_in(const StatusFields& fields) {
  (void)fields.required("protocol", link_protocol, link_protocol);
  const StatusFields executor = fields.part("executor");
  const StatusFields driver = fields.part("driver");
  const UnixTime now = fields.required("now_ms", 0, latest_time_ms) / 1e3;
  const UnixTime submitted = fields.required("submitted_ms", 0, latest_time_ms) / 1e3;
  const std::string ui = fields.text("ui");
  return {.first = std::lround(fields.required("first", 0, 1e15)),
          .now = now,
          .submitted = std::clamp(submitted, now - longest_since_submission.count(), now),
          .application = fields.text("app_name"),
          .manager = fields.text("manager"),
          .in_pod = fields.flag("in_pod"),
          .only_watches = fields.text("mode") != "steer",
          .why_watching = fields.text("why_watching"),
          .min_executors = fields.count("min_executors"),
          .max_executors = fields.count("max_executors"),
          .own_executors = fields.count("own_executors"),
          .executor_cores = executor.number("cores", 0, most_cores_reserved),
          .executor_memory_gib = memory_gib_in(executor),
          .driver = {driver.number("cores", 0, most_cores_reserved).value_or(1), memory_gib_in(driver)},
          .task_cpus = std::max(1.0, fields.number("task_cpus", 0, most_cores_reserved).value_or(1)),
          .can_drain = fields.flag("can_drain"),
          .dropped = std::lround(fields.number("dropped", 0, 1e15).value_or(0)),
          .heard = fields.count("heard").value_or(0),
          .term = std::lround(fields.number("term", 0, 1e15).value_or(0)),
          // The dashboard makes a link of it.
          .ui = ui.starts_with("http://") || ui.starts_with("https://") ? ui : "",
          .has_more = fields.flag("more"),
          .ended = fields.flag("ended")};
}

Json json_of_answer(const DriverAnswer& answer) {
  Json notices = Json::array();
  for (const Notice& notice : answer.notices)
    notices.push_back({{"level", notice.is_warning ? "warning" : "info"}, {"text", notice.text}});
  Json document = {{"next", answer.next},   {"run", answer.run},
                   {"steer", answer.steer}, {"retire", answer.retire},
                   {"notices", notices},    {"pause_ms", std::lround(1e3 * answer.pause.count())}};
  if (answer.term) document["term"] = *answer.term;
  if (answer.executors) document["executors"] = *answer.executors;
  if (answer.safe_executors) document["safe_executors"] = *answer.safe_executors;
  return document;
}

unsigned http_status_of(ReportRefused::Why why) {
  switch (why) {
    case ReportRefused::Why::Gone:
      return 410;
    case ReportRefused::Why::TooLarge:
      return 413;
    case ReportRefused::Why::TooFast:
      return 429;
    case ReportRefused::Why::Busy:
      break;
  }
  return 503;
}

}  // namespace

HttpReply reply_to_driver(const std::string& driver, const HttpRequest& request,
                          const AnswerDriver& answer) try {
  const std::string_view body = request.body;
  const std::string_view first_line = body.substr(0, body.find('\n'));
  const Json line = status_line_of(first_line);
  const StatusFields fields{line};
  const DriverReport report{driver, status_in(fields),
                            body.substr(std::min(body.size(), first_line.size() + 1))};
  const DriverSettings settings{fields.text("job"),
                                fields.text("deadline"),
                                fields.text("input"),
                                fields.text("zone"),
                                fields.text("pipeline"),
                                fields.text("pipeline_run"),
                                fields.text("graph", longest_status_line)};
  return {.body = text_of(json_of_answer(answer(report, settings)))};
} catch (const ReportRefused& refused) {
  return failure(http_status_of(refused.why()), refused.what(), refused.problem().remedy);
} catch (const InputError& error) {
  return failure(400, error.what(), error.problem().remedy);
} catch (const Error& error) {
  return failure(503, error.what(), error.problem().remedy);
}

}  // namespace pacer
