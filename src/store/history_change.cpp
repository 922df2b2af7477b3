#include "store/history_change.h"

namespace pacer {
namespace {

const std::string summing_up = R"(
    SELECT job, count(*), count(*) FILTER (WHERE flaw = ''), min(nodes), max(nodes), max(started_at),
           sum(coalesce(core_s, slots * runtime_s))
    FROM history LEFT JOIN digests ON run = id )";

/// They are not after an upgrade, or a write by an older pacer that still runs.
const std::string are_summaries_current = "summarised = revision";

}  // namespace

HistoryChange::HistoryChange(Sql& sql)
    : sql_(sql),
      is_whole_(sql.rows("UPDATE store SET id = id RETURNING " + are_summaries_current).at(0).whole(0) == 0) {
}

void HistoryChange::touch_run(const std::string& identity) {
  if (const auto row = sql_.row("SELECT job FROM history WHERE identity = $1", identity)) touch(row->text(0));
}

void HistoryChange::finish() {
  if (is_whole_) {
    sql_.script("DELETE FROM summaries; INSERT INTO summaries" + summing_up + "GROUP BY job");
  } else {
    if (jobs_.empty()) return;
    for (const std::string& job : jobs_) {
      sql_.exec("DELETE FROM summaries WHERE job = $1", job);
      sql_.exec("INSERT INTO summaries" + summing_up + "WHERE job = $1 GROUP BY job", job);
    }
  }
  sql_.exec("UPDATE store SET revision = revision + 1, summarised = revision + 1");
}

std::vector<SqlRow> job_summaries(Sql& sql) {
  if (sql.row("SELECT 1 FROM store WHERE " + are_summaries_current))
    return sql.rows("SELECT * FROM summaries ORDER BY job");
  return sql.rows(summing_up + "GROUP BY job ORDER BY job");
}

}  // namespace pacer
