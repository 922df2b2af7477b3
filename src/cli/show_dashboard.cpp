#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "cli/commands.h"
#include "cli/output.h"
#include "io/files.h"
#include "view/dashboard_documents.h"
#include "view/page.h"

namespace pacer {

ExitStatus answer(const ReportRequest& request, Console& console) {
  const Json report = report_document(request.run_id, console.services);
  const std::string file = request.file.value_or(fmt::format("pacer-{}.html", request.run_id));
  replace_file(file, page_html(random_id(32), report));
  if (console.output.json)
    print_json({{"path", file}});
  else
    print_line("Wrote " + file);
  return Done;
}

ExitStatus answer(const DoctorRequest& request, Console& console) {
  const std::vector<Finding> findings = examine(request, console.services);
  constexpr std::array grades = {"ok", "absent", "broken"};
  Json list = Json::array();
  Rows rows;
  for (const Finding& finding : findings) {
    const char* grade = grades.at(static_cast<size_t>(finding.grade));
    list.push_back({{"subject", finding.subject},
                    {"status", grade},
                    {"text", finding.text},
                    {"remedy", finding.remedy}});
    rows.push_back({grade, finding.subject, finding.text});
    if (!finding.remedy.empty()) rows.push_back({"", "", finding.remedy});
  }
  if (console.output.json)
    print_json({{"findings", list}});
  else
    print_table(rows, "lll");
  return std::ranges::count(findings, Finding::Grade::Broken, &Finding::grade) > 0 ? Failed : Done;
}

}  // namespace pacer
