#include "view/savings_page.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/statistics.h"
#include "core/text.h"
#include "savings/paste.h"
#include "view/chart.h"
#include "view/savings_words.h"

namespace pacer {
namespace {

constexpr const char* savings_style =
#include "savings_style.inc"
    ;
constexpr int timeline_height = 100;

std::string element(const std::string& tag, const std::string& text) {
  return fmt::format("<{0}>{1}</{0}>\n", tag, xml_text(text));
}

std::string list_of(const std::vector<std::string>& lines) {
  std::string items;
  for (const std::string& line : lines) items += element("li", line);
  return lines.empty() ? "" : "<ul>\n" + items + "</ul>\n";
}

std::string titled_list(const std::string& title, const std::vector<std::string>& lines) {
  return lines.empty() ? "" : element("h2", title) + list_of(lines);
}

std::string ranking_table(const savings::Ranking& ranking) {
  const TextRows rows = table_of(ranking);
  std::string html = R"(<div class="wide"><table>)";
  for (size_t row = 0; row < rows.size(); ++row) {
    html += row == 0 ? "<tr>" + element("th", rows[0][0])
                     : fmt::format(R"(<tr><td><a href="#job-{}">{}</a></td>)", row, xml_text(rows[row][0]));
    for (size_t column = 1; column < rows[row].size(); ++column) {
      if (!rows.front()[column].empty()) html += element(row == 0 ? "th" : "td", rows[row][column]);
    }
    html += "</tr>\n";
  }
  return html + "</table></div>\n";
}

std::string area_of(const std::vector<float>& slots, double most, const char* kind) {
  std::string path = fmt::format("M0 {}", timeline_height);
  for (const float count : slots) path += fmt::format("V{:.0f}h1", timeline_height * (1 - count / most));
  return fmt::format(R"(<path class="{}" d="{}V{}z"/>)", kind, path, timeline_height);
}

std::string timeline_figure(const savings::Appraisal& job) {
  const savings::Timeline& timeline = job.timeline;
  const double most = std::max(1e-3F, std::ranges::max(timeline.held_slots));
  const double used_share = sum(timeline.used_slots) / std::max(1e-9, sum(timeline.held_slots));
  return fmt::format(
      R"(<figure><svg viewBox="0 0 {} {}" preserveAspectRatio="none" role="img" aria-label="Slots held and used over a run">{}{}</svg>)"
      R"(<figcaption>A typical run of {}, from left to right. <i class="held"></i>Slots held, up to {:.0f} on {}. )"
      R"(<i class="used"></i>Slots used: {:.0f}% of those.</figcaption></figure>)",
      timeline.held_slots.size(), timeline_height, area_of(timeline.held_slots, most, "held"),
      area_of(timeline.used_slots, most, "used"), format_duration(Seconds{job.time_now_s}), most,
      counted(job.executors_now, "executor"), 100 * used_share);
}

std::string job_section(const savings::Appraisal& job, size_t place) {
  std::vector<std::string> findings;
  findings.reserve(job.findings.size());
  for (const savings::Finding& finding : job.findings) findings.push_back(finding_in_words(job, finding));
  std::string html = fmt::format(R"(<section id="job-{}">)", place) + element("h3", job.job) +
                     element("p", verdict_on(job)) + timeline_figure(job) + list_of(findings);
  std::vector<std::string> pasted = split(savings::text_to_paste(job.changes, job.form), '\n');
  for (std::string& line : pasted) line = xml_text(line);
  if (!pasted.front().empty())
    html += element("p", fmt::format("Paste {}:", savings::paste_kind(job.form).summary)) + "<pre>" +
            join(pasted, "\n") + "</pre>";
  return html + "</section>\n";
}

}  // namespace

std::string savings_page(const savings::Ranking& ranking, UnixTime made_at) {
  std::vector<std::string> headlines = headlines_of(ranking);
  std::string body = fmt::format(R"(<p class="soft">Savings by pacer, as of {}</p>)", format_time(made_at)) +
                     element("h1", headlines.front());
  headlines.erase(headlines.begin());
  body += element("p", join(headlines, " ")) + ranking_table(ranking);
  body +=
      titled_list("Deadlines", deadline_lines(ranking)) + titled_list("Did it work?", change_lines(ranking));
  body += element("h2", "Job by job");
  for (size_t index = 0; index < ranking.jobs.size(); ++index)
    body += job_section(ranking.jobs[index], index + 1);

  body += titled_list("Not judged", unjudged_lines(ranking));
  return fmt::format(R"(<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>Savings</title>
<style>{}</style>
</head>
<body>
{}</body>
</html>
)",
                     savings_style, body);
}

}  // namespace pacer
