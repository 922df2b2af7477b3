#include "core/units.h"

#include <date/date.h>
#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>
#include <sstream>

#include "core/text.h"

namespace pacer {
namespace {

struct Quantity {
  double value;
  std::string unit;
};

/// Takes one number and the letters after it off the front of `text`.
std::optional<Quantity> take_quantity(std::string_view& text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || !std::isfinite(value) || value < 0) return std::nullopt;
  text = trim(text.substr(static_cast<size_t>(end - text.data())));
  size_t letters = 0;
  while (letters < text.size() && std::isalpha(static_cast<unsigned char>(text[letters])) != 0) ++letters;
  Quantity quantity{value, lower(text.substr(0, letters))};
  text = trim(text.substr(letters));
  return quantity;
}

}  // namespace

std::optional<Seconds> parse_duration(std::string_view text) {
  static const std::map<std::string, double> seconds_in = {
      {"ms", 1e-3},    {"s", 1},     {"sec", 1},     {"secs", 1},    {"second", 1},
      {"seconds", 1},  {"m", 60},    {"min", 60},    {"mins", 60},   {"minute", 60},
      {"minutes", 60}, {"h", 3600},  {"hr", 3600},   {"hrs", 3600},  {"hour", 3600},
      {"hours", 3600}, {"d", 86400}, {"day", 86400}, {"days", 86400}};
  text = trim(text);
  std::optional<Seconds> total;
  while (!text.empty()) {
    const auto part = take_quantity(text);
    if (!part) return std::nullopt;
    // "1h30" could mean minutes or seconds, so only a lone number may go without a unit.
    if (part->unit.empty() && !total && text.empty()) return Seconds{part->value};
    const auto unit = seconds_in.find(part->unit);
    if (unit == seconds_in.end()) return std::nullopt;
    total = total.value_or(Seconds{}) + Seconds{part->value * unit->second};
  }
  return total;
}

std::optional<double> parse_size_mb(std::string_view text, double bare_unit_mb) {
  constexpr double kib = 1024e-6;
  // Single letters are binary, as they are for the JVM and for Spark.
  static const std::map<std::string, double> mb_in = {{"b", 1e-6},
                                                      {"bytes", 1e-6},
                                                      {"kb", 1e-3},
                                                      {"mb", 1},
                                                      {"gb", 1e3},
                                                      {"tb", 1e6},
                                                      {"pb", 1e9},
                                                      {"kib", kib},
                                                      {"k", kib},
                                                      {"mib", kib * 1024},
                                                      {"m", kib * 1024},
                                                      {"gib", mb_per_gib},
                                                      {"g", mb_per_gib},
                                                      {"tib", mb_per_gib * 1024},
                                                      {"t", mb_per_gib * 1024}};
  text = trim(text);
  const auto size = take_quantity(text);
  if (!size || !text.empty()) return std::nullopt;
  if (size->unit.empty()) return size->value * bare_unit_mb;
  const auto unit = mb_in.find(size->unit);
  if (unit == mb_in.end()) return std::nullopt;
  return size->value * unit->second;
}

std::string format_duration(Seconds time) {
  if (time < Seconds{0}) return "-" + format_duration(-time);
  if (time.count() < 9.95) return fmt::format("{:.1f}s", time.count());
  const long long whole = std::llround(std::min(time.count(), 1e15));
  if (whole < 60) return fmt::format("{}s", whole);
  if (whole < 3600) return fmt::format("{}m{:02}s", whole / 60, whole % 60);
  return fmt::format("{}h{:02}m", whole / 3600, whole / 60 % 60);
}

std::string format_size(double mb) {
  if (mb >= 1e6) return fmt::format("{:.1f} TB", mb / 1e6);
  if (mb >= 1e3) return fmt::format("{:.1f} GB", mb / 1e3);
  if (mb >= 1) return fmt::format("{:.1f} MB", mb);
  return mb > 0 ? fmt::format("{:.1f} kB", mb * 1e3) : "0";
}

std::string format_money(double amount) { return fmt::format("{:.{}f}", amount, amount < 1 ? 3 : 2); }

std::string format_cost(double amount, const std::string& unit) {
  return unit.empty() ? format_money(amount) : format_money(amount) + " " + unit;
}

std::string format_time(UnixTime time) {
  return date::format("%FT%TZ", date::sys_seconds{std::chrono::seconds{std::llround(time)}});
}

std::optional<UnixTime> parse_time(std::string_view text) {
  // Python puts a space between the date and the time.
  std::string spelt{text};
  std::ranges::replace(spelt, ' ', 'T');
  for (const char* layout : {"%FT%TZ", "%FT%RZ", "%FT%T%Ez", "%FT%R%Ez", "%FT%T%z", "%FT%R%z"}) {
    std::istringstream in{spelt};
    date::sys_time<std::chrono::microseconds> time;
    if (in >> date::parse(layout, time) && in.peek() == EOF) return Seconds{time.time_since_epoch()}.count();
  }
  return std::nullopt;
}

}  // namespace pacer
