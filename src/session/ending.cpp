#include "session/ending.h"

#include "advise/why/why.h"
#include "core/text.h"

namespace pacer {
namespace {

constexpr size_t lines_kept = 40;

bool is_noise(std::string_view line) {
  const std::string_view words = trim(line);
  const bool is_a_frame =
      words.size() < line.size() && (words.starts_with("at ") || words.starts_with("... "));
  return words.empty() || is_a_frame || contains(line.substr(0, 40), " INFO ");
}

}  // namespace

std::string last_words_of(std::string_view output) {
  // A line that has lost its start may be the rest of a secret.
  if (output.size() >= OutputTail::size) output.remove_prefix(std::min(output.size(), output.find('\n')));
  std::vector<std::string> lines = split(output, '\n');
  std::erase_if(lines, is_noise);
  lines.erase(lines.begin(), lines.end() - static_cast<long>(std::min(lines.size(), lines_kept)));
  return join(lines, "\n");
}

void OutputTail::add(std::string_view text) {
  const std::scoped_lock lock{mutex_};
  text_ += text;
  if (text_.size() > 2 * size) text_.erase(0, text_.size() - size);
}

std::string OutputTail::text() const {
  const std::scoped_lock lock{mutex_};
  return text_;
}

std::string keep_ending(const RunRecord& record, const RawEnding& raw, Services& services) try {
  if (record.state == RunState::Succeeded && record.elapsed <= record.deadline) return "";
  const std::vector<std::string> secrets = secrets_in(services.environment(), raw.command);
  RunEnding ending{.error = masked(raw.error, secrets), .exit_status = raw.exit_status};
  if (record.state == RunState::Failed) ending.output = masked(trim(raw.output), secrets);
  ending.why = explain(record, ending, services.store()).summary;
  services.store().run_log().save_ending(record.id, ending);
  return record.state == RunState::Succeeded || record.state == RunState::Failed ? ending.why : "";
} catch (const std::exception& error) {
  services.reporter().warn(std::string{"why it ended so cannot be stored: "} + error.what());
  return "";
}

}  // namespace pacer
