#include <fmt/core.h>

#include "core/text.h"
#include "store/database.h"
#include "store/history_change.h"
#include "store/store.h"

namespace pacer {
namespace {

constexpr size_t rows_per_insert = 500;

struct CopiedTable {
  std::string name;
  std::string columns;
  std::string order = "1";
};

const CopiedTable history_table = {"history",
                                   "identity, job, source, started_at, position, instance_type, nodes, "
                                   "slots, input_mb, parameters, runtime_s, "
                                   "resized, flaw, completeness, input_measure"};
const std::vector<CopiedTable> tables_by_log = {{"traces", "run, trace"}, {"digests", "run, core_s, digest"}};

const CopiedTable runs_table = {"runs",
                                "id, job, target, policy, instance_type, started_at, deadline_s, state, "
                                "elapsed_s, cost, service_time_s, mission, "
                                "ui, cost_unit, started_by"};
const std::vector<CopiedTable> tables_by_run = {
    {"journal", "run, what, at_s, subject, text, count, role, memory", "id"},
    {"samples", "run, at_s, numbers"},
    {"endings", "run, why, error, exit_status, output"},
    {"pipelines", "run, key, progress"}};

const std::vector<CopiedTable> other_tables = {
    {"applications", "application, job"},
    {"fits", "job, model, key, numbers"},
    {"documents", "job, kind, text"},
    {"tokens", "name, hash, role, max_nodes, max_cost, made_at, made_by, revoked_at"},
    {"actions", "done_at, who, what, subject, detail"}};

/// A row whose key is there already is passed over. Gives `returning` for each of the others.
std::vector<SqlRow> insert_new(Sql& sql, const CopiedTable& table, const std::vector<SqlRow>& rows,
                               const std::string& returning = "1") {
  std::vector<SqlRow> inserted;
  for (size_t start = 0; start < rows.size(); start += rows_per_insert) {
    std::vector<SqlValue> values;
    std::vector<std::string> tuples;
    for (size_t index = start; index < std::min(rows.size(), start + rows_per_insert); ++index) {
      std::vector<std::string> places;
      for (const SqlValue& value : rows[index].values) {
        values.push_back(value);
        places.push_back(fmt::format("${}", values.size()));
      }
      tuples.push_back("(" + join(places) + ")");
    }
    const std::string statement =
        fmt::format("INSERT INTO {} ({}) VALUES {} ON CONFLICT DO NOTHING RETURNING {}", table.name,
                    table.columns, join(tuples), returning);
    for (SqlRow& row : sql.run(statement, values)) inserted.push_back(std::move(row));
  }
  return inserted;
}

/// A run's rows get the key that it has in the other store.
void copy_rows_of(Sql& from, Sql& to, const std::vector<CopiedTable>& tables, const SqlValue& own_key,
                  const SqlValue& new_key) {
  for (const CopiedTable& table : tables) {
    std::vector<SqlRow> rows = from.run(
        fmt::format("SELECT {} FROM {} WHERE run = $1 ORDER BY {}", table.columns, table.name, table.order),
        {own_key});
    for (SqlRow& row : rows) row.values.front() = new_key;
    insert_new(to, table, rows);
  }
}

long copy_history(Sql& from, Sql& to) {
  const std::vector<SqlRow> added =
      insert_new(to, history_table,
                 from.rows("SELECT " + history_table.columns + " FROM history ORDER BY id"), "identity, id");
  for (const SqlRow& row : added) {
    const SqlRow own = from.rows("SELECT id FROM history WHERE identity = $1", row.text(0)).at(0);
    copy_rows_of(from, to, tables_by_log, own.values.front(), row.values.back());
  }
  return std::ssize(added);
}

long copy_runs(Sql& from, Sql& to) {
  const std::vector<SqlRow> added = insert_new(
      to, runs_table, from.rows("SELECT " + runs_table.columns + " FROM runs ORDER BY started_at"), "id");
  for (const SqlRow& row : added)
    copy_rows_of(from, to, tables_by_run, row.values.front(), row.values.front());
  return std::ssize(added);
}

}  // namespace

/// The other store keeps its own id. With this one's, a cleanup from here would take the team's live machines
/// for its own dead ones.
Copied Store::copy_into(Store& other) const {
  Copied copied;
  database_->read([&](Sql& from) {
    from.script("BEGIN");  // So that all tables are read as of one moment.
    other.database_->write(Durability::Synced, [&](Sql& to) {
      HistoryChange change{to};
      copied = {copy_history(from, to), copy_runs(from, to)};
      for (const CopiedTable& table : other_tables)
        insert_new(to, table, from.rows(fmt::format("SELECT {} FROM {}", table.columns, table.name)));
      to.script("ANALYZE history; ANALYZE runs");
      change.touch_all();
      change.finish();
    });
    from.script("COMMIT");
  });
  return copied;
}

}  // namespace pacer
