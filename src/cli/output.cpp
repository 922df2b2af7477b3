#include "cli/output.h"

#include <fmt/format.h>

#include <cstring>
#include <utility>

#include "core/errors.h"
#include "core/text.h"

namespace pacer {
namespace {

bool continues_a_letter(char byte) { return (static_cast<unsigned char>(byte) & 0xc0) == 0x80; }

size_t width_of(const std::string& text) {
  return text.size() - static_cast<size_t>(std::ranges::count_if(text, continues_a_letter));
}

}  // namespace

void print_json(const Json& document) { std::puts(text_of(document, 2).c_str()); }

void print_line(const std::string& text) { std::puts(printable(text).c_str()); }

void print_paragraph(const std::string& opening, const std::string& text) {
  constexpr size_t width = 100;
  std::string line = opening;
  for (const std::string& word : split(text, ' ')) {
    const bool is_first = line.size() == opening.size();
    if (!is_first && width_of(line) + 1 + width_of(word) > width)
      print_line(std::exchange(line, std::string(opening.size(), ' ') + word));
    else
      line += (is_first ? "" : " ") + word;
  }
  print_line(line);
}

void flush_output() {
  const bool failed_now = std::fflush(stdout) != 0;
  if (!failed_now && std::ferror(stdout) == 0) return;
  // The cause of an earlier failure is gone by now.
  const std::string cause = failed_now ? std::string{": "} + std::strerror(errno) : "";
  throw ServiceError(
      {"stdout", "the output is incomplete" + cause, "make room on its disk, or send it elsewhere"});
}

void print_table(const Rows& rows, std::string_view alignments) {
  std::vector<size_t> widths(alignments.size());
  for (const auto& row : rows) {
    for (size_t column = 0; column < row.size(); ++column)
      widths[column] = std::max(widths[column], width_of(row[column]));
  }
  for (const auto& row : rows) {
    std::string line;
    for (size_t column = 0; column < row.size(); ++column) {
      if (widths[column] == 0) continue;
      const std::string padding(widths[column] - width_of(row[column]), ' ');
      line += "  " + (alignments[column] == 'r' ? padding + row[column] : row[column] + padding);
    }
    print_line(line.substr(0, line.find_last_not_of(' ') + 1));
  }
}

std::string percent(double share) {
  // Nearly all must never read as all.
  if (share > 0.99 && share < 1) return fmt::format("{:.1f}%", std::min(99.9, 100 * share));
  return fmt::format("{:.0f}%", 100 * share);
}

std::string shortened(const std::string& text, size_t most) {
  if (text.size() <= most) return text;
  while (most > 0 && continues_a_letter(text[most])) --most;
  return text.substr(0, most) + "…";
}

Json json_of(const std::vector<Skipped>& skipped) {
  Json list = Json::array();
  for (const Skipped& one : skipped) list.push_back({{"path", one.path}, {"reason", one.in_words()}});
  return list;
}

}  // namespace pacer
