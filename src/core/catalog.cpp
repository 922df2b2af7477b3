#include "core/catalog.h"

#include <strings.h>

#include <algorithm>
#include <regex>

#include "core/text.h"

namespace pacer {
namespace {

bool is_spelt_like(const std::string& name, const std::regex& pattern) {
  constexpr size_t longest_name = 64;
  return name.size() <= longest_name && std::regex_match(lower(name), pattern);
}

}  // namespace

Vendor InstanceType::vendor() const {
  static const std::regex amazon{R"([a-z]+\d[a-z0-9-]*\.(nano|micro|small|medium|\d*x?large|metal.*))"};
  static const std::regex google{R"([a-z]\d[a-z]?-(micro|small|medium|[a-z]+-\d.*))"};
  static const std::regex azure{R"((standard|basic)_[a-z]+\d.*)"};
  if (is_spelt_like(name, amazon)) return Vendor::Amazon;
  if (is_spelt_like(name, google)) return Vendor::Google;
  return is_spelt_like(name, azure) ? Vendor::Azure : Vendor::Unknown;
}

std::string InstanceType::family() const {
  static const std::regex tier_and_size{R"(^[a-z]+_([a-z]+)[\d-]+)"};
  const Vendor whose = vendor();
  if (whose == Vendor::Azure) return std::regex_replace(lower(name), tier_and_size, "$1");
  return lower(name.substr(0, name.find(whose == Vendor::Google ? '-' : '.')));
}

bool InstanceType::is_burstable() const {
  static const std::regex burstable{R"(t\d[a-z]*\..*|[a-z]\d-(micro|small|medium)|standard_b\d.*|basic_.*)"};
  return is_spelt_like(name, burstable);
}

std::optional<std::string> currency_named(std::string_view text) {
  std::string code = lower(trim(text));
  if (code.size() != 3 || code.find_first_not_of("abcdefghijklmnopqrstuvwxyz") != std::string::npos)
    return std::nullopt;
  for (char& letter : code) letter = static_cast<char>(letter - 'a' + 'A');
  return code;
}

std::string type_name_of(std::string_view typed) {
  const InstanceType type{.name = std::string{typed}};
  return type.vendor() == Vendor::Amazon || type.vendor() == Vendor::Google ? lower(typed) : type.name;
}

std::string architecture_of_type(const std::string& name) {
  // Amazon marks them with a "g" after the generation, Google with an "a", and Azure with a "p".
  static const std::regex arm{R"((a1|[a-z]+\d+g[a-z]*)\..*|[ctn]\da-.*|standard_[a-z]+\d+p.*)"};
  if (is_spelt_like(name, arm)) return "arm64";
  return InstanceType{.name = name}.vendor() == Vendor::Unknown ? "" : "x86_64";
}

std::optional<double> least_gpus_of_type(const std::string& name) {
  static const std::regex with_gpus{R"((gr?|p)\d[a-z0-9-]*\..*|[ag]\d-.*|standard_n.*)"};
  if (InstanceType{.name = name}.vendor() == Vendor::Unknown) return std::nullopt;
  return is_spelt_like(name, with_gpus) ? 1 : 0;
}

std::string architecture_named(std::string_view word) {
  const std::string name = lower(trim(word));
  if (name == "aarch64" || name == "arm64" || name == "arm") return "arm64";
  return name == "amd64" || name == "x86_64" || name == "x86" || name == "x64" ? "x86_64" : "";
}

const InstanceType* Catalog::find(const std::string& name) const {
  const auto found = std::ranges::find_if(
      types, [&](const InstanceType& type) { return strcasecmp(type.name.c_str(), name.c_str()) == 0; });
  return found == types.end() ? nullptr : &*found;
}

InstanceType Catalog::describe(const std::string& name) const {
  const InstanceType* listed = find(name);
  return listed != nullptr ? *listed : InstanceType{.name = type_name_of(name)};
}

}  // namespace pacer
