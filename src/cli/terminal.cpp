#include "cli/terminal.h"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <regex>

#include "core/text.h"

namespace pacer {
namespace {

constexpr size_t bar_width = 30;

constexpr Seconds job_line_every{60};
constexpr Seconds hold_line_every{900};
constexpr Seconds last_wait_for_a_reader{2};

size_t terminal_width() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

/// The level of a line in Spark's usual log layout; empty for any other line.
std::string log_level_of(std::string_view line) {
  static const std::regex opening{R"(\d\d/\d\d/\d\d \d\d:\d\d:\d\d ([A-Z]+) .*)"};
  const std::string head{line.substr(0, std::min<size_t>(30, line.find('\n')))};
  std::smatch parts;
  return std::regex_match(head, parts, opening) ? parts.str(1) : "";
}

}  // namespace

Terminal::Terminal(const Environment& environment)
    : out_(STDOUT_FILENO),
      err_(STDERR_FILENO),
      interactive_(isatty(STDERR_FILENO) != 0 && environment.variable("TERM") != "dumb"),
      coloured_(interactive_ && environment.variable("NO_COLOR").empty()) {}

Terminal::~Terminal() {
  show_status("");
  err_.drain(last_wait_for_a_reader);
  out_.drain(last_wait_for_a_reader);
}

void Terminal::configure(bool json, bool verbose) {
  json_ = json;
  verbose_ = verbose;
}

void Terminal::show_status(const std::string& line) {
  if (!interactive_ || line == status_) return;
  status_ = line;
  err_.write("\r\033[K" + line.substr(0, terminal_width() - 1));
}

void Terminal::say(const std::string& label, const char* colour, const std::string& text) {
  const std::lock_guard lock{mutex_};
  show_status("");
  std::vector<std::string> lines = split(text, '\n');
  std::ranges::transform(lines, lines.begin(), printable);
  err_.write((coloured_ ? fmt::format("\033[{}m{}\033[0m", colour, label) : label) + " " + join(lines, "\n") +
             "\n");
}

void Terminal::note(const std::string& text) { say("pacer:", "36", text); }
void Terminal::warn(const std::string& text) { say("warning:", "33", text); }

void Terminal::error(const Problem& problem) {
  say("error:", "31", Error{problem}.what() + (problem.remedy.empty() ? "" : "\n  fix: " + problem.remedy));
}

void Terminal::finished() {
  const std::lock_guard lock{mutex_};
  show_status("");
}

bool Terminal::finish_run(const Interruption& interruption) {
  finished();
  while (!out_.drain(last_wait_for_a_reader) || !err_.drain(last_wait_for_a_reader)) {
    if (interruption.has_come()) return false;
  }
  if (const size_t lost = out_.take_lost() + err_.take_lost(); lost > 0)
    warn(fmt::format("{} of the job's output was lost, since it was not read or could not be written",
                     counted(static_cast<long>(lost), "byte")));
  return true;
}

void Terminal::show_live_line(const std::string& line, Seconds now, Seconds printed_every) {
  const std::lock_guard lock{mutex_};
  if (interactive_) return show_status(line);
  if (now - last_printed_ < printed_every) return;
  last_printed_ = now;
  err_.write("pacer: " + line + "\n");
}

void Terminal::progress(const std::string& doing, size_t done, size_t total) {
  const std::lock_guard lock{mutex_};
  const size_t filled = bar_width * done / total;
  show_status(done == total ? ""
                            : fmt::format("{} [{:<{}}] {}% of {}", doing, std::string(filled, '#'), bar_width,
                                          100 * done / total, total));
}

void Terminal::snapshot(const Snapshot& snapshot, const RunSpec& spec) {
  const Decision& decision = snapshot.decision;
  const std::string nodes = counted(snapshot.nodes.working, "node") +
                            (snapshot.nodes.booting > 0 ? fmt::format(" +{}", snapshot.nodes.booting) : "");
  const bool is_hold = spec.deadline == Seconds{};
  const std::string unseen = is_hold ? "cannot see the cluster; holding" : "cannot see the job; holding";
  const std::string reason = snapshot.view.is_current ? printable(decision.reason) : unseen;
  const std::string now = format_duration(snapshot.now);
  if (is_hold)
    return show_live_line(fmt::format("{} | {} | {}", now, nodes, reason), snapshot.now, hold_line_every);

  std::string finish = decision.finish ? format_duration(decision.finish->time) : "?";
  if (decision.finish && decision.is_guess) finish += " or later (no history)";
  show_live_line(fmt::format("{} {:3.0f}% | {} | ends {} of {} | cost {} | {}", now, 100 * decision.progress,
                             nodes, finish, format_duration(spec.deadline),
                             format_cost(snapshot.cost, spec.type.cost_unit), reason),
                 snapshot.now, job_line_every);
}

void Terminal::job_output(std::string_view text, bool is_error) {
  const std::lock_guard lock{mutex_};
  std::string shown;
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view line = rest.substr(0, std::min(rest.find('\n'), rest.size() - 1) + 1);
    rest.remove_prefix(line.size());
    // Spark's INFO lines would bury the job's own; an indented line continues the one before it.
    if (is_error && !line.starts_with('\t')) inside_info_ = !verbose_ && log_level_of(line) == "INFO";
    // A JVM echoes its options from the environment, passwords and all.
    const bool echoes_options = line.starts_with("Picked up ") || line.starts_with("NOTE: Picked up ");
    if (!is_error || (!inside_info_ && !echoes_options)) shown += line;
  }
  if (shown.empty()) return;
  show_status("");
  (is_error || json_ ? err_ : out_).write(shown);
}

}  // namespace pacer
