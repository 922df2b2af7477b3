#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <regex>

#include "core/text.h"
#include "core/variant.h"
#include "store/database.h"
#include "store/encoding.h"
#include "store/journal_rows.h"
#include "store/store.h"

namespace pacer {
namespace {

constexpr std::array run_state_names = {"running",    "succeeded", "failed", "interrupted",
                                        "cleaned up", "crashed",   "refused"};

/// How a run that is over turned out, in the words of `RunSummary::standing`.
const std::string stored_standing = R"((CASE
    WHEN state = 'succeeded' AND deadline_s != 0 THEN CASE WHEN elapsed_s > deadline_s THEN 'late' ELSE 'on time' END
    WHEN state != 'interrupted' THEN state
    WHEN EXISTS (SELECT 1 FROM actions WHERE subject = runs.id AND what = 'cancelled') THEN 'cancelled'
    ELSE state END))";

RunState run_state_named(const std::string& name) {
  const auto* const found = std::ranges::find(run_state_names, name);
  if (found == run_state_names.end())
    throw ServiceError({.cause = "a run's state is '" + name + "', which only a newer pacer knows",
                        .remedy = "upgrade pacer"});
  return static_cast<RunState>(found - run_state_names.begin());
}

/// These are frequent, and nothing acts on them.
Durability durability_of(const Event& happened) {
  const bool is_routine = is<event::Arrived>(happened) || is<event::Left>(happened) ||
                          is<event::Compared>(happened) || is<event::Remembered>(happened) ||
                          is<event::Began>(happened) || is<event::MasterUp>(happened);
  return is_routine ? Durability::Lazy : Durability::Synced;
}

class StoredJournal : public Journal {
 public:
  StoredJournal(Database& database, std::string run) : database_(database), run_(std::move(run)) {}

  void append(const Entry& entry) override {
    const auto insert = [run = run_, at = entry.at, row = row_of(entry.event)](Sql& sql) {
      sql.exec(R"(
          INSERT INTO journal (run, what, at_s, subject, text, count, role, memory)
          VALUES ($1, $2, $3, $4, $5, $6, $7, $8))",
               run, static_cast<int>(row.kind), at.count(), row.subject, row.text, row.count,
               static_cast<int>(row.role), encode(row.numbers));
    };
    if (!is<event::Ordered>(entry.event))
      return database_.write_soon(run_, durability_of(entry.event), insert);
    database_.write_now(run_, [&](Sql& sql) {
      // An order whose commit got no answer was never placed, and its token is used again.
      const JournalRow row = row_of(entry.event);
      sql.exec("DELETE FROM journal WHERE run = $1 AND what = $2 AND subject = $3", run_,
               static_cast<int>(row.kind), row.subject);
      insert(sql);
    });
  }

  [[nodiscard]] std::vector<Entry> entries() const override {
    std::vector<Entry> entries;
    for (const SqlRow& stored : database_.rows(
             "SELECT what, at_s, subject, text, count, role, memory FROM journal WHERE run = $1 ORDER BY id",
             run_)) {
      const JournalRow row{.kind = static_cast<JournalRow::Kind>(stored.count(0)),
                           .subject = stored.text(2),
                           .text = stored.text(3),
                           .count = stored.count(4),
                           .role = static_cast<Role>(stored.count(5)),
                           .numbers = decode_map(stored.text(6))};
      if (std::optional<Event> event = event_in(row))
        entries.push_back({Seconds{stored.number(1)}, std::move(*event)});
    }
    return entries;
  }

 private:
  Database& database_;
  std::string run_;
};

const std::string record_columns =
    "id, job, target, policy, instance_type, started_at, deadline_s, state, elapsed_s, cost, service_time_s, "
    "mission, ui, cost_unit, started_by, is_served";
const std::string all_records = "SELECT " + record_columns + " FROM runs ";

std::vector<RunRecord> records_of(const std::vector<SqlRow>& rows) {
  std::vector<RunRecord> records;
  records.reserve(rows.size());
  for (const SqlRow& row : rows) {
    records.push_back({row.text(0), row.text(1), row.text(2), row.text(3), row.text(4), row.number(5),
                       Seconds{row.number(6)}, run_state_named(row.text(7)), Seconds{row.number(8)},
                       row.number(9), Seconds{row.number(10)}, row.text(11), row.text(12), row.text(13),
                       row.text(14), row.whole(15) != 0});
  }
  return records;
}

std::vector<Sample> samples_of(const std::vector<SqlRow>& rows) {
  std::vector<Sample> samples;
  samples.reserve(rows.size());
  for (const SqlRow& row : rows) samples.push_back({Seconds{row.number(0)}, decode_map(row.text(1))});
  return samples;
}

template <class Item>
std::optional<Item> first_of(const std::vector<Item>& items) {
  return items.empty() ? std::nullopt : std::optional{items.front()};
}

}  // namespace

std::string name_of(RunState state) { return run_state_names.at(static_cast<size_t>(state)); }

RunState state_after(Outcome outcome) {
  if (outcome == Outcome::Succeeded) return RunState::Succeeded;
  return outcome == Outcome::Failed ? RunState::Failed : RunState::Interrupted;
}

void RunLog::save(const RunRecord& record) {
  const bool is_over = record.state != RunState::Running;
  // A run's first intent syncs its record too.
  database_.write_soon(
      record.id, is_over ? Durability::Synced : Durability::Lazy, [record, is_over](Sql& sql) {
        sql.exec("INSERT INTO runs (" + record_columns + R"()
        VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16)
        ON CONFLICT (id) DO UPDATE SET job = $2, target = $3, policy = $4, instance_type = $5, started_at = $6,
          deadline_s = $7, state = $8, elapsed_s = $9, cost = $10, service_time_s = $11, mission = $12, ui = $13,
          cost_unit = $14, started_by = $15, is_served = $16)",
                 record.id, record.job, record.target, record.policy, record.instance_type, record.started_at,
                 record.deadline.count(), name_of(record.state), record.elapsed.count(), record.cost,
                 record.service_time.count(), record.handover, record.ui, record.cost_unit, record.started_by,
                 record.is_served);
        if (!is_over) return;
        sql.exec("DELETE FROM spools WHERE run = $1", record.id);
        sql.exec("DELETE FROM last_reports WHERE run = $1", record.id);
      });
}

std::vector<RunRecord> RunLog::page(const RunQuery& query,
                                    const std::vector<std::string>& live_runs_found) const {
  const std::array<std::string, 5> columns = {"started_at", "job", stored_standing, "elapsed_s", "cost"};
  std::string order =
      fmt::format("{} {}", columns.at(static_cast<size_t>(query.order)), query.is_ascending ? "ASC" : "DESC");
  if (query.order != RunQuery::Order::Start) order += ", started_at DESC";
  const std::string statement =
      fmt::format(R"({} WHERE {} (
      lower(job || ' ' || id || ' ' || target || ' ' || state || ' ' || {} || ' ' || started_by) LIKE lower($3) ESCAPE '!'
      OR (state = 'running' AND $4 LIKE '% ' || id || ' %'))
      ORDER BY {} LIMIT $1 OFFSET $2)",
                  all_records, query.only_holds ? "service_time_s > 0 AND" : "", stored_standing, order);
  static const std::regex wildcard{"[%_!]"};
  return records_of(database_.rows(statement, query.limit, query.offset,
                                   "%" + std::regex_replace(query.search, wildcard, "!$&") + "%",
                                   " " + join(live_runs_found, " ") + " "));
}

std::vector<RunRecord> RunLog::troubled(UnixTime since, int limit) const {
  // So that the index of starts can be used.
  constexpr double longest_run_s = 14 * 86400;
  const std::string statement = fmt::format(R"({} WHERE started_at > $1 AND started_at + elapsed_s > $2
      AND (state = 'failed' OR (deadline_s != 0 AND {} NOT IN ('running', 'on time', 'cancelled')))
      ORDER BY started_at DESC LIMIT $3)",
                                            all_records, stored_standing);
  return records_of(database_.rows(statement, since - longest_run_s, since, limit));
}

std::optional<Seconds> RunLog::usual_time_before(const RunRecord& run) const {
  const SqlRow mean = database_
                          .rows(R"(
      SELECT avg(elapsed_s) FROM (SELECT elapsed_s FROM runs WHERE job = $1 AND started_at < $2 AND state = 'succeeded'
                                  ORDER BY started_at DESC LIMIT $3) AS earlier)",
                                run.job, run.started_at, runs_in_the_usual_time)
                          .at(0);
  return mean.is_null(0) ? std::nullopt : std::optional{Seconds{mean.number(0)}};
}

std::vector<DayOfRuns> RunLog::days(UnixTime since) const {
  std::vector<DayOfRuns> days;
  const std::string statement = fmt::format(R"(
      SELECT floor(started_at / 86400), cost_unit, sum(cost),
             count(*) FILTER (WHERE deadline_s != 0 AND {0} NOT IN ('running', 'cancelled')),
             count(*) FILTER (WHERE {0} = 'on time')
      FROM runs WHERE started_at >= $1 AND policy != $2 AND job NOT LIKE $3 AND job != $4
      GROUP BY 1, 2 ORDER BY 1, 2)",
                                            stored_standing);
  for (const SqlRow& row :
       database_.rows(statement, since, pipeline_policy, shared_cluster_prefix + "%", hook_cluster_job))
    days.push_back({std::lround(row.number(0)), row.text(1), row.number(2), row.count(3), row.count(4)});
  return days;
}

std::optional<RunRecord> RunLog::find(const std::string& id) const {
  return first_of(records_of(database_.rows(all_records + "WHERE id = $1", id)));
}

std::vector<RunRecord> RunLog::unfinished() const {
  std::vector<RunRecord> records = records_of(database_.rows(all_records + "WHERE state = 'running'"));
  std::ranges::stable_sort(records, {}, &RunRecord::started_at);
  return records;
}

std::vector<RunRecord> RunLog::latest_of_each_job(bool with_refused) const {
  return records_of(database_.rows(all_records + R"(JOIN (
      SELECT job, max(started_at) AS started_at FROM runs
      WHERE deadline_s > 0 AND ($1 = 1 OR state != 'refused') GROUP BY job) AS latest USING (job, started_at))",
                                   with_refused));
}

void RunLog::save_progress(const std::string& id, const std::string& key, const std::string& progress) {
  database_.write_soon(id, Durability::Synced, [id, key, progress](Sql& sql) {
    sql.exec(
        "INSERT INTO pipelines VALUES ($1, $2, $3) ON CONFLICT (run) DO UPDATE SET key = $2, progress = $3",
        id, key, progress);
  });
}

std::optional<std::string> RunLog::progress(const std::string& id) const {
  return database_.text("SELECT progress FROM pipelines WHERE run = $1", id);
}

std::optional<RunRecord> RunLog::latest_of_pipeline(const std::string& key) const {
  return first_of(records_of(database_.rows(
      all_records + "JOIN pipelines ON run = id WHERE key = $1 ORDER BY started_at DESC LIMIT 1", key)));
}

void RunLog::save_ending(const std::string& id, const RunEnding& ending) {
  database_.write_soon(id, Durability::Lazy, [id, ending](Sql& sql) {
    sql.exec(R"(
        INSERT INTO endings (run, why, error, output, exit_status) VALUES ($1, $2, $3, $4, $5)
        ON CONFLICT (run) DO UPDATE SET why = $2, error = $3, output = $4, exit_status = $5)",
             id, ending.why, ending.error, ending.output, ending.exit_status);
  });
}

RunEnding RunLog::ending(const std::string& id) const {
  const std::optional<SqlRow> row =
      first_of(database_.rows("SELECT why, error, exit_status, output FROM endings WHERE run = $1", id));
  if (!row) return {};
  return {row->text(0), row->text(1), row->is_null(2) ? std::nullopt : std::optional{row->count(2)},
          row->text(3)};
}

void RunLog::add_sample(const std::string& id, const Sample& sample) {
  database_.write_soon(id, Durability::Lazy, [id, at = sample.at, numbers = encode(sample.values)](Sql& sql) {
    sql.exec("INSERT INTO samples VALUES ($1, $2, $3)", id, at.count(), numbers);
  });
}

std::vector<Sample> RunLog::samples(const std::string& id) const {
  return samples_of(database_.rows("SELECT at_s, numbers FROM samples WHERE run = $1 ORDER BY at_s", id));
}

std::optional<Sample> RunLog::last_sample(const std::string& id) const {
  return first_of(samples_of(
      database_.rows("SELECT at_s, numbers FROM samples WHERE run = $1 ORDER BY at_s DESC LIMIT 1", id)));
}

std::unique_ptr<Journal> RunLog::journal(const std::string& id) const {
  return std::make_unique<StoredJournal>(database_, id);
}

}  // namespace pacer
