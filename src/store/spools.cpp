#include "store/spools.h"

#include "store/database.h"

namespace pacer {

void Spools::append(const std::string& run, long first, long count, const std::string& lines) {
  database_.write_now(run, [&](Sql& sql) {
    sql.exec(R"(
        INSERT INTO spools VALUES ($1, $2, $3, $4)
        ON CONFLICT (run, first) DO UPDATE SET count = excluded.count, events = excluded.events)",
             run, first, count, Blob{lines});
  });
}

long Spools::copy(const std::string& run, std::ostream& out) const {
  for (long lines = 0;;) {
    const std::vector<SqlRow> page = database_.rows(
        "SELECT first + count, events FROM spools WHERE run = $1 AND first >= $2 ORDER BY first LIMIT 50",
        run, lines);
    if (page.empty()) return lines;
    for (const SqlRow& row : page) out << row.text(1);
    lines = page.back().whole(0);
  }
}

bool Spools::keep(const LastReport& report, const std::string& handover) {
  bool is_kept = false;
  database_.write(Durability::Synced, [&](Sql& sql) {
    is_kept = sql.row("SELECT 1 FROM runs WHERE id = $1 AND state = 'running' AND mission = $2", report.run,
                      handover)
                  .has_value();
    if (!is_kept) return;
    sql.exec("INSERT INTO last_reports VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING", report.run,
             report.proof, report.came_at, Blob{report.body});
  });
  return is_kept;
}

std::vector<std::string> Spools::runs_with_a_last_report() const {
  std::vector<std::string> runs;
  for (const SqlRow& row : database_.rows("SELECT run FROM last_reports ORDER BY came_at"))
    runs.push_back(row.text(0));
  return runs;
}

std::optional<LastReport> Spools::last_report(const std::string& run) const {
  const std::vector<SqlRow> found =
      database_.rows("SELECT proof, came_at, body FROM last_reports WHERE run = $1", run);
  if (found.empty()) return std::nullopt;
  return LastReport{run, found.front().text(0), found.front().number(1), found.front().text(2)};
}

void Spools::drop_last_report(const std::string& run) {
  database_.write(Durability::Lazy,
                  [&](Sql& sql) { sql.exec("DELETE FROM last_reports WHERE run = $1", run); });
}

}  // namespace pacer
