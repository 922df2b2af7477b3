#include "store/history_change.h"

#include <fmt/core.h>

#include "store/store.h"

namespace pacer {
namespace {

std::string summing_up(const std::string& where = "") {
  return fmt::format(R"(
      SELECT job, count(*), count(*) FILTER (WHERE flaw = ''), min(nodes), max(nodes), max(started_at), sum(held_s),
             max(runtime_s) FILTER (WHERE place = 1 AND flaw = ''), max(held_s) FILTER (WHERE place = 1 AND flaw = ''),
             avg(runtime_s) FILTER (WHERE place BETWEEN 2 AND {} AND flaw = '' AND started_at > 0)
      FROM (SELECT job, flaw, nodes, started_at, runtime_s, coalesce(core_s, slots * runtime_s) AS held_s,
                   row_number() OVER (PARTITION BY job, flaw = '' ORDER BY position DESC, id DESC) AS place
            FROM history LEFT JOIN digests ON run = id {}) AS ranked
      GROUP BY job ORDER BY job)",
                     1 + runs_in_the_usual_time, where);
}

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
    sql_.script("DELETE FROM summaries; INSERT INTO summaries" + summing_up());
  } else {
    if (jobs_.empty()) return;
    for (const std::string& job : jobs_) {
      sql_.exec("DELETE FROM summaries WHERE job = $1", job);
      sql_.exec("INSERT INTO summaries" + summing_up("WHERE job = $1"), job);
    }
  }
  sql_.exec("UPDATE store SET revision = revision + 1, summarised = revision + 1");
}

std::vector<SqlRow> job_summaries(Sql& sql) {
  if (sql.row("SELECT 1 FROM store WHERE " + are_summaries_current))
    return sql.rows("SELECT * FROM summaries ORDER BY job");
  return sql.rows(summing_up());
}

}  // namespace pacer
