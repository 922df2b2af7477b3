#include "config/form.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.h"

namespace pacer {

std::string shown_default(int value) { return std::to_string(value); }
std::string shown_default(double value) { return fmt::format("{:g}", value); }
std::string shown_default(Seconds value) { return format_duration(value); }
std::string shown_default(const std::string& value) { return value; }
std::string shown_default(const std::vector<int>& values) { return fmt::to_string(fmt::join(values, ",")); }

Answer<bool> Field::flag() const {
  kind_.shape = OptionKind::Shape::Flag;
  return answer(is_given() ? std::optional{given_.flag(name())} : std::nullopt);
}

Answer<std::string> Field::trimmed() const {
  std::optional<std::string> value = given_.text(name());
  if (value) value = std::string{trim(*value)};
  return answer(std::move(value));
}

Answer<std::string> Field::choice(const std::vector<std::string>& choices, const std::string& noun) const {
  std::optional<std::string> value = given_.text(name());
  if (value) value = lower(trim(*value));
  if (value && std::ranges::count(choices, *value) == 0) {
    const std::string others = join({choices.begin(), choices.end() - 1});
    reject(fmt::format("'{}' is no {}", *value, noun), fmt::format("use {} or {}", others, choices.back()));
  }
  return answer(std::move(value));
}

Answer<std::vector<std::string>> Field::words() const {
  kind_.shape = OptionKind::Shape::Repeated;
  return answer(is_given() ? std::optional{given_.words(name())} : std::nullopt);
}

Answer<std::vector<std::string>> Field::list() const {
  kind_.shape = OptionKind::Shape::Repeated;
  return answer(is_given() ? std::optional{given_.list(name())} : std::nullopt);
}

Answer<std::vector<std::string>> Field::names() const {
  kind_.shape = OptionKind::Shape::Repeated;
  std::vector<std::string> items;
  for (const std::string& item : split(join(given_.words(name()), ","), ',')) {
    if (!trim(item).empty() && std::ranges::count(items, trim(item)) == 0) items.emplace_back(trim(item));
  }
  return answer(is_given() ? std::optional{std::move(items)} : std::nullopt);
}

Answer<std::vector<int>> Field::counts() const {
  std::vector<int> values = given_.counts(name());
  return answer(values.empty() ? std::nullopt : std::optional{std::move(values)});
}

Answer<Seconds> Field::deadline(const std::string& subject) const {
  const Answer<std::string> spelt = trimmed();
  if (!spelt) return answer<Seconds>(std::nullopt);
  Deadline& read = deadlines_.read.emplace_back(parse_deadline(*spelt, deadlines_.now, spelt.where));
  read.subject = subject;
  return answer(std::optional{read.left});
}

Field Form::option(std::string name, std::string placeholder, std::string help) {
  declared_.push_back({std::move(name), std::move(placeholder), std::move(help)});
  return {given_, declared_.back(), deadlines_};
}

std::vector<std::string> names_of(const std::vector<OptionKind>& options) {
  std::vector<std::string> names;
  names.reserve(options.size());
  for (const OptionKind& option : options) names.push_back(option.name);
  return names;
}

}  // namespace pacer
