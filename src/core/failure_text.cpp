#include "core/failure_text.h"

#include <algorithm>
#include <array>
#include <regex>

#include "core/text.h"

namespace pacer {
namespace {

const std::string mask = "***";
const std::string secret_name =
    R"((?:passw(?:or)?d|passphrase|pwd|secret|token(?!iz)|credential|signature|sas(?![a-z])|)"
    R"((?:access|api|account|private|auth|license)[._-]?key))";

/// std::regex recurses for every letter that it takes.
constexpr size_t longest_shown_line = 400;
/// A shorter value, such as `true`, would blot out ordinary words.
constexpr size_t shortest_secret = 6;

bool has_any_of(std::string_view text, std::initializer_list<std::string_view> signs) {
  return std::ranges::any_of(signs, [&](std::string_view sign) { return contains(text, sign); });
}

bool names_a_secret(const std::string& name) {
  static const std::regex pattern{secret_name + "|_key$|webhook|^pacer_store$", std::regex::icase};
  return name != "PWD" && name != "OLDPWD" && std::regex_search(name.substr(0, longest_shown_line), pattern);
}

std::string with_shapes_masked(std::string line) {
  static const std::array<std::pair<std::regex, std::string>, 8> rules = {{
      {std::regex{R"((://[^/@\s:]*:)[^\s]*@)"}, "$1" + mask + "@"},
      {std::regex{R"((:\w+/)[^\s@]+@)"}, "$1" + mask + "@"},
      {std::regex{R"((authorization["']?\s*[=:]).*)", std::regex::icase}, "$1 " + mask},
      {std::regex{R"(\b(bearer|basic)\s+[\w.~+/=-]{8,})", std::regex::icase}, "$1 " + mask},
      {std::regex{"(" + secret_name + R"([\w.-]*["']?(?:\s*(?:=>?|:|->)\s*|,(?! ))|[?&]sig=))" +
                      R"((?:"[^"]*"?|'[^']*'?|[^\s&]+))",
                  std::regex::icase},
       "$1" + mask},
      {std::regex{R"((--?[\w.-]*)" + secret_name + R"(["',]*\s+)\S+)", std::regex::icase}, "$1" + mask},
      {std::regex{
           R"(\b(?:(?:AKIA|ASIA)[A-Z0-9]{12,}|eyJ[\w.-]{16,}|(?:gh[pousr]_|xox[a-z]-|dapi)[\w-]{16,}))"},
       mask},
      // Keys are long runs of mixed letters and digits, which no word or class name is.
      {std::regex{R"((?=[A-Za-z+]*\d)(?=[a-z\d+]*[A-Z])[A-Za-z\d+]{40,}=*|^[A-Za-z\d+/]{60,}=*$)"}, mask},
  }};
  for (const auto& [pattern, replacement] : rules) line = std::regex_replace(line, pattern, replacement);
  return line;
}

}  // namespace

MemoryFault memory_fault_in(std::string_view text) {
  if (has_any_of(text, {"OOMKilled", "exceeding memory limits", "exceeding physical memory",
                        "beyond physical memory", "'PHYSICAL' memory limit", "irect buffer memory",
                        "OutOfDirectMemoryError"}))
    return MemoryFault::Container;
  // An executor's JVM exits with 52 when its heap runs out.
  const bool is_heap =
      has_any_of(text, {"OutOfMemoryError", "exited with code 52", "Exit status: 52", "JVM OOM"});
  return is_heap ? MemoryFault::Heap : MemoryFault::None;
}

std::vector<std::string> secrets_in(const Environment& environment, const std::vector<std::string>& command) {
  std::vector<std::string> secrets;
  for (const auto& [name, value] : environment.variables) {
    if (names_a_secret(name)) std::ranges::move(split(value, '\n'), std::back_inserter(secrets));
  }
  for (size_t index = 0; index < command.size(); ++index) {
    const std::string& word = command[index];
    for (size_t equals = word.find('='); equals < longest_shown_line; equals = word.find('=', equals + 1)) {
      if (names_a_secret(word.substr(0, equals))) secrets.push_back(word.substr(equals + 1));
    }
    if (word.starts_with('-') && !contains(word, "=") && names_a_secret(word) && index + 1 < command.size())
      secrets.push_back(command[index + 1]);
  }
  std::erase_if(secrets, [](const std::string& secret) { return secret.size() < shortest_secret; });
  // One secret may be a part of another.
  std::ranges::sort(secrets, std::greater{}, &std::string::size);
  return secrets;
}

std::string masked(std::string_view text, const std::vector<std::string>& secrets) {
  std::vector<std::string> lines = split(text, '\n');
  for (std::string& line : lines) {
    for (const std::string& secret : secrets) {
      for (size_t at = line.find(secret); at != std::string::npos; at = line.find(secret, at + mask.size()))
        line.replace(at, secret.size(), mask);
    }
    // At a space, since half of a secret no longer looks like one.
    if (line.size() > longest_shown_line) {
      const size_t space = line.rfind(' ', longest_shown_line);
      line = line.substr(0, space == std::string::npos ? 0 : space) + " ...";
    }
    line = printable(with_shapes_masked(std::move(line)));
  }
  return join(lines, "\n");
}

std::string error_line_in(std::string_view output) {
  static const std::regex raised{
      R"re(^(?:Exception in thread "[^"]*" |Caused by: |: )?((?:[\w$]+\.)*[\w$]*(?:Exception|Error)\b.*))re"};
  std::string found;
  for (const std::string& line : split(output, '\n')) {
    const std::string start = line.substr(0, longest_shown_line);
    if (std::smatch parts; std::regex_search(start, parts, raised)) found = parts.str(1);
  }
  return std::string{trim(found)};
}

}  // namespace pacer
