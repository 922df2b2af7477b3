#include <fmt/core.h>

#include "cli/commands.h"
#include "cli/output.h"
#include "core/clock.h"
#include "core/statistics.h"
#include "core/text.h"
#include "io/files.h"
#include "savings/paste.h"
#include "view/savings_documents.h"
#include "view/savings_page.h"
#include "view/savings_words.h"

namespace pacer {
namespace {

constexpr size_t longest_job_name = 36;

void print_list(const std::string& title, const std::vector<std::string>& lines) {
  if (lines.empty()) return;
  print_line();
  print_line(title);
  for (const std::string& line : lines) print_paragraph("  - ", line);
}

void print_findings(const savings::Appraisal& job) {
  print_line();
  print_line(job.job);
  print_paragraph("  ", verdict_on(job));
  for (const savings::Finding& finding : job.findings)
    print_paragraph("  - ", finding_in_words(job, finding));
  const std::string text = savings::text_to_paste(job.changes, job.form);
  if (text.empty()) return;
  print_line(fmt::format("  Paste {}:", savings::paste_kind(job.form).summary));
  for (const std::string& line : split(text, '\n')) print_line("    " + line);
}

void print_ranking(const savings::Ranking& ranking, int jobs_in_full) {
  for (const std::string& line : headlines_of(ranking)) print_paragraph("", line);
  print_line();
  Rows rows = table_of(ranking);
  for (auto& row : rows) row.front() = shortened(row.front(), longest_job_name);
  print_table(rows, "lrrrrrrrr");
  int with_findings = 0;
  for (const savings::Appraisal& job : ranking.jobs) {
    if (!job.findings.empty() && with_findings++ < jobs_in_full) print_findings(job);
  }
  if (with_findings > jobs_in_full) {
    print_line();
    print_line(fmt::format("--top, --job NAME or --html shows the findings of {}.",
                           counted(with_findings - jobs_in_full, "more job")));
  }
  print_list("Deadlines:", deadline_lines(ranking));
  print_list("Did it work?", change_lines(ranking));
}

void print_parts(const Explanation& explanation, const UsualRun& usual) {
  const auto with_sign = [](double time_s) {
    return (time_s >= 0 ? "+" : "") + format_duration(Seconds{time_s});
  };
  const auto held = [](const Holding& holding) {
    return format_amount(holding.core_s / 3600) + " core-hours";
  };
  Rows rows = {
      {"usual", format_duration(Seconds{usual.time_s}),
       fmt::format("{}; {}{}", held(usual.holding), usual.id,
                   usual.among > 1 ? fmt::format(", the middle of {} runs before it", usual.among) : "")}};
  for (const TimePart& part : explanation.parts)
    rows.push_back({part.in_words(), with_sign(part.time_s), part.evidence});
  rows.push_back({"this run", format_duration(Seconds{explanation.time_s}),
                  fmt::format("{}; {}", held(explanation.holding.value_or(Holding{})), explanation.run_id)});
  print_line();
  print_table(rows, "lrl");
}

void print_failure(const Diagnosis& failure) {
  if (failure.memory && !failure.error.empty()) print_paragraph("  Error: ", failure.error);
  if (failure.exit_status) print_line(fmt::format("  Exit status: {}", *failure.exit_status));
  if (failure.output.empty()) return;
  print_line("  The end of its output, without stack frames and INFO lines:");
  for (const std::string& line : split(failure.output, '\n')) print_line("    " + line);
}

}  // namespace

ExitStatus answer(const savings::SavingsRequest& request, Console& console) {
  const savings::Ranking ranking = savings::rank(request, console.services);
  if (const auto& file = console.output.html) {
    replace_file(*file, savings_page(ranking, unix_now()));
    console.terminal.note("wrote " + *file);
  }
  if (console.output.json) {
    print_json(document_of(ranking));
    return Done;
  }
  if (!ranking.jobs.empty())
    print_ranking(ranking, request.jobs_in_full);
  else
    print_line(ranking.unjudged.empty()
                   ? "No jobs yet. 'pacer import' stores logs, and --from reads them where they lie."
                   : "No job can be judged.");

  print_list("Not judged:", unjudged_lines(ranking));
  return Done;
}

ExitStatus answer(const savings::AdviseRequest& request, Console& console) {
  const savings::Appraisal job = savings::advise_on(request, console.services);
  if (!job.obstacle.empty())
    console.terminal.warn(fmt::format("'{}' cannot be judged: {}", job.job, job.obstacle));
  if (!job.is_in_time) console.terminal.warn(fmt::format("no settings make '{}' safely on time", job.job));
  const std::string text = savings::text_to_paste(job.changes, job.form);
  if (console.output.json)
    print_json(document_of_advice(job));
  else if (!text.empty())
    std::puts(text.c_str());
  return job.is_in_time ? Done : NoPlan;
}

ExitStatus answer(const WhyRequest& request, Console& console) {
  const Explanation explanation = explain(request, console.services);
  if (console.output.json) {
    print_json(document_of(explanation));
    return Done;
  }
  print_line(explanation.summary);
  if (explanation.deadline_s > 0 && explanation.time_s > *explanation.deadline_s && !explanation.failure)
    print_line(fmt::format("It ended {} after its deadline.",
                           format_duration(Seconds{explanation.time_s - *explanation.deadline_s})));
  if (explanation.usual) print_parts(explanation, *explanation.usual);
  if (explanation.failure) print_failure(*explanation.failure);
  return Done;
}

}  // namespace pacer
