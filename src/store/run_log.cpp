#include <algorithm>
#include <array>

#include "core/variant.h"
#include "store/database.h"
#include "store/encoding.h"
#include "store/journal_rows.h"
#include "store/store.h"

namespace pacer {
namespace {

constexpr std::array run_state_names = {"running",    "succeeded", "failed", "interrupted",
                                        "cleaned up", "crashed",   "refused"};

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
    const JournalRow row = row_of(entry.event);
    database_.write(durability_of(entry.event), [&](SQLite::Database& db) {
      statement(db,
                "INSERT INTO journal (run, what, at_s, subject, text, count, role, memory) VALUES "
                "(?,?,?,?,?,?,?,?)",
                run_, static_cast<int>(row.kind), entry.at.count(), row.subject, row.text, row.count,
                static_cast<int>(row.role), encode(row.numbers))
          .exec();
    });
  }

  [[nodiscard]] std::vector<Entry> entries() const override {
    return database_.use([&](SQLite::Database& db) {
      auto query = statement(
          db, "SELECT what, at_s, subject, text, count, role, memory FROM journal WHERE run = ? ORDER BY id",
          run_);
      std::vector<Entry> entries;
      while (query.executeStep()) {
        const JournalRow row{.kind = static_cast<JournalRow::Kind>(query.getColumn(0).getInt()),
                             .subject = query.getColumn(2).getString(),
                             .text = query.getColumn(3).getString(),
                             .count = query.getColumn(4),
                             .role = static_cast<Role>(query.getColumn(5).getInt()),
                             .numbers = decode_map(query.getColumn(6).getString())};
        if (std::optional<Event> event = event_in(row))
          entries.push_back({Seconds{query.getColumn(1).getDouble()}, std::move(*event)});
      }
      return entries;
    });
  }

 private:
  Database& database_;
  std::string run_;
};

std::vector<RunRecord> records_of(SQLite::Statement query) {
  std::vector<RunRecord> records;
  while (query.executeStep()) {
    const auto text = [&](const char* name) { return query.getColumn(name).getString(); };
    const auto number = [&](const char* name) { return query.getColumn(name).getDouble(); };
    records.push_back({text("id"), text("job"), text("target"), text("policy"), text("instance_type"),
                       number("started_at"), Seconds{number("deadline_s")}, run_state_named(text("state")),
                       Seconds{number("elapsed_s")}, number("cost"), Seconds{number("service_time_s")},
                       text("mission"), text("ui"), text("cost_unit")});
  }
  return records;
}

std::vector<Sample> samples_of(SQLite::Statement query) {
  std::vector<Sample> samples;
  while (query.executeStep())
    samples.push_back({Seconds{query.getColumn(0).getDouble()}, decode_map(query.getColumn(1).getString())});
  return samples;
}

}  // namespace

std::string name_of(RunState state) { return run_state_names.at(static_cast<size_t>(state)); }

RunState state_after(Outcome outcome) {
  if (outcome == Outcome::Succeeded) return RunState::Succeeded;
  return outcome == Outcome::Failed ? RunState::Failed : RunState::Interrupted;
}

void RunLog::save(const RunRecord& record) {
  // A run's first intent syncs its record too.
  database_.write(
      record.state == RunState::Running ? Durability::Lazy : Durability::Synced, [&](SQLite::Database& db) {
        statement(db, "INSERT OR REPLACE INTO runs VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?,?)", record.id,
                  record.job, record.target, record.policy, record.instance_type, record.started_at,
                  record.deadline.count(), name_of(record.state), record.elapsed.count(), record.cost,
                  record.service_time.count(), record.handover, record.ui, record.cost_unit)
            .exec();
      });
}

std::vector<RunRecord> RunLog::records(int limit, bool only_holds) const {
  return database_.use([&](SQLite::Database& db) {
    return records_of(
        statement(db,
                  only_holds ? "SELECT * FROM runs WHERE service_time_s > 0 ORDER BY started_at DESC LIMIT ?"
                             : "SELECT * FROM runs ORDER BY started_at DESC LIMIT ?",
                  limit));
  });
}

std::optional<RunRecord> RunLog::find(const std::string& id) const {
  const auto found = database_.use(
      [&](SQLite::Database& db) { return records_of(statement(db, "SELECT * FROM runs WHERE id = ?", id)); });
  return found.empty() ? std::nullopt : std::optional{found.front()};
}

std::vector<RunRecord> RunLog::unfinished() const {
  return database_.use([](SQLite::Database& db) {
    return records_of(statement(db, "SELECT * FROM runs WHERE state = 'running'"));
  });
}

std::vector<RunRecord> RunLog::latest_of_each_job(bool with_refused) const {
  return database_.use([&](SQLite::Database& db) {
    return records_of(statement(db, R"(
        SELECT * FROM runs JOIN (
          SELECT job, max(started_at) AS started_at FROM runs
          WHERE deadline_s > 0 AND (? OR state != 'refused') GROUP BY job) USING (job, started_at))",
                                static_cast<int>(with_refused)));
  });
}

void RunLog::save_progress(const std::string& id, const std::string& key, const std::string& progress) {
  database_.write(Durability::Synced, [&](SQLite::Database& db) {
    statement(db, "INSERT OR REPLACE INTO pipelines VALUES (?,?,?)", id, key, progress).exec();
  });
}

std::optional<std::string> RunLog::progress(const std::string& id) const {
  return database_.use([&](SQLite::Database& db) {
    auto query = statement(db, "SELECT progress FROM pipelines WHERE run = ?", id);
    return query.executeStep() ? std::optional{query.getColumn(0).getString()} : std::nullopt;
  });
}

std::optional<RunRecord> RunLog::latest_of_pipeline(const std::string& key) const {
  const auto found = database_.use([&](SQLite::Database& db) {
    return records_of(statement(
        db,
        "SELECT runs.* FROM pipelines JOIN runs ON run = id WHERE key = ? ORDER BY started_at DESC LIMIT 1",
        key));
  });
  return found.empty() ? std::nullopt : std::optional{found.front()};
}

void RunLog::save_ending(const std::string& id, const RunEnding& ending) {
  database_.write(Durability::Lazy, [&](SQLite::Database& db) {
    auto insert = statement(
        db, "INSERT OR REPLACE INTO endings (run, why, error, output, exit_status) VALUES (?,?,?,?,?)", id,
        ending.why, ending.error, ending.output);
    if (ending.exit_status) insert.bind(5, *ending.exit_status);
    insert.exec();
  });
}

RunEnding RunLog::ending(const std::string& id) const {
  return database_.use([&](SQLite::Database& db) -> RunEnding {
    auto query = statement(db, "SELECT why, error, exit_status, output FROM endings WHERE run = ?", id);
    if (!query.executeStep()) return {};
    return {query.getColumn(0).getString(), query.getColumn(1).getString(),
            query.getColumn(2).isNull() ? std::nullopt : std::optional{query.getColumn(2).getInt()},
            query.getColumn(3).getString()};
  });
}

void RunLog::add_sample(const std::string& id, const Sample& sample) {
  database_.write(Durability::Lazy, [&](SQLite::Database& db) {
    statement(db, "INSERT INTO samples VALUES (?,?,?)", id, sample.at.count(), encode(sample.values)).exec();
  });
}

std::vector<Sample> RunLog::samples(const std::string& id) const {
  return database_.use([&](SQLite::Database& db) {
    return samples_of(statement(db, "SELECT at_s, numbers FROM samples WHERE run = ? ORDER BY at_s", id));
  });
}

std::optional<Sample> RunLog::last_sample(const std::string& id) const {
  const auto found = database_.use([&](SQLite::Database& db) {
    return samples_of(
        statement(db, "SELECT at_s, numbers FROM samples WHERE run = ? ORDER BY at_s DESC LIMIT 1", id));
  });
  return found.empty() ? std::nullopt : std::optional{found.front()};
}

std::unique_ptr<Journal> RunLog::journal(const std::string& id) const {
  return std::make_unique<StoredJournal>(database_, id);
}

}  // namespace pacer
