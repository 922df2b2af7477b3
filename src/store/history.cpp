#include <algorithm>
#include <cmath>

#include "core/doubtful_runs.h"
#include "store/database.h"
#include "store/encoding.h"
#include "store/history_change.h"
#include "store/store.h"

namespace pacer {
namespace {

/// Format 1 did not record it. Its logs were counted, and pacer's own runs may have been told their input.
InputMeasure measure_before_format_2(const PastRun& run, bool is_a_log) {
  if (!run.was_run_by_pacer()) return is_a_log ? InputMeasure::Counted : InputMeasure::Unstated;
  if (!run.trace || !run.input_mb) return InputMeasure::Unstated;
  constexpr double within = 0.01;
  return std::abs(input_mb_of(*run.trace) / *run.input_mb - 1) < within ? InputMeasure::Counted
                                                                        : InputMeasure::Given;
}

std::shared_ptr<const Trace> stored_trace(Database& database, int64_t id) {
  const std::optional<std::string> bytes = database.text("SELECT trace FROM traces WHERE run = $1", id);
  return bytes ? std::make_shared<const Trace>(decode_trace(*bytes)) : nullptr;
}

}  // namespace

std::vector<JobSummary> History::jobs() const {
  std::vector<SqlRow> rows;
  database_.read([&](Sql& sql) { rows = job_summaries(sql); });
  std::vector<JobSummary> jobs;
  jobs.reserve(rows.size());
  for (const SqlRow& row : rows)
    jobs.push_back({row.text(0), row.count(1), row.count(2), row.count(3), row.count(4), row.number(5),
                    row.number(6), row.number_if_any(7), row.number_if_any(8), row.number_if_any(9)});
  return jobs;
}

std::map<long, double> History::core_s_by_day(UnixTime since) const {
  std::map<long, double> days;
  for (const SqlRow& row : database_.rows(R"(
      SELECT floor(started_at / 86400), sum(coalesce(core_s, slots * runtime_s))
      FROM history LEFT JOIN digests ON run = id WHERE started_at >= $1 GROUP BY 1)",
                                          since))
    days[std::lround(row.number(0))] = row.number(1);
  return days;
}

std::optional<std::string> History::job_of_run(const std::string& identity) const {
  return database_.text("SELECT job FROM history WHERE identity = $1 AND flaw != $2", identity,
                        std::string{log_has_no_end});
}

std::vector<PastRun> History::runs(const std::string& job, int traces) const {
  std::vector<PastRun> runs;
  for (const SqlRow& row : database_.rows(R"(
      SELECT identity, source, started_at, instance_type, nodes, slots, input_mb, parameters, runtime_s, resized, flaw,
             input_measure, completeness, id, EXISTS (SELECT 1 FROM traces WHERE run = id)
      FROM history WHERE job = $1 ORDER BY position DESC, id DESC)",
                                          job)) {
    PastRun run{.job = job,
                .identity = row.text(0),
                .source = row.text(1),
                .started_at = row.number(2),
                .instance_type = row.text(3),
                .nodes = row.count(4),
                .slots = row.count(5),
                .input_mb = row.is_null(6) ? std::nullopt : std::optional{row.number(6)},
                .parameters = decode_map(row.text(7)),
                .runtime = Seconds{row.number(8)},
                .resized = row.whole(9) != 0,
                .flaw = row.text(10)};
    const bool has_trace = row.whole(14) != 0;
    if (traces > 0 && run.flaw.empty() && has_trace) run.trace = stored_trace(database_, row.whole(13));
    if (run.trace) --traces;
    const int measure = std::clamp(row.count(11), 0, static_cast<int>(InputMeasure::Given));
    run.input_measure =
        measure > 0 ? static_cast<InputMeasure>(measure) : measure_before_format_2(run, row.number(12) > 0);
    runs.push_back(std::move(run));
  }
  std::ranges::reverse(runs);
  return runs;
}

std::shared_ptr<const Trace> History::trace(const std::string& identity) const {
  const std::vector<SqlRow> found = database_.rows("SELECT id FROM history WHERE identity = $1", identity);
  return found.empty() ? nullptr : stored_trace(database_, found.front().whole(0));
}

std::map<std::string, RunDigest> History::digests(const std::string& job) const {
  std::map<std::string, RunDigest> digests;
  for (const SqlRow& row : database_.rows(R"(
      SELECT identity, id, digest FROM history LEFT JOIN digests ON run = id
      WHERE job = $1 AND (digest IS NOT NULL OR EXISTS (SELECT 1 FROM traces WHERE traces.run = id)))",
                                          job)) {
    if (!row.is_null(2))
      digests[row.text(0)] = decode_digest(row.text(2));
    else if (const auto trace = stored_trace(database_, row.whole(1)))  // From before format 3.
      digests.emplace(row.text(0), digest_of(*trace)).first->second.lacks_newer_settings = true;
  }
  return digests;
}

std::optional<std::string> History::job_of_id(const std::string& id) const {
  return database_.text(R"(
      SELECT job FROM history WHERE source LIKE 'run %' AND source = $1
      UNION ALL SELECT job FROM history WHERE identity > $2 AND identity < $3)",
                        "run " + id, id + "/", id + "0");
}

std::map<std::string, std::string> History::fingerprints() const {
  std::map<std::string, size_t> sums;
  for (const SqlRow& row : database_.rows(R"(
      SELECT job, identity || instance_type || parameters || flaw || nodes || (run IS NULL), runtime_s + completeness,
             coalesce(input_mb, 0) FROM history LEFT JOIN digests ON run = id)")) {
    size_t hash = std::hash<std::string>{}(row.text(1));
    for (const int column : {2, 3}) hash = 31 * hash + std::hash<double>{}(row.number(column));
    sums[row.text(0)] += hash;
  }
  std::map<std::string, std::string> texts;
  for (const auto& [job, hash] : sums) texts[job] = std::to_string(hash);
  return texts;
}

std::optional<std::string> History::job_of(const std::string& application) const {
  return database_.text("SELECT job FROM applications WHERE application = $1", application);
}

std::optional<std::vector<double>> History::fit(const std::string& job, const std::string& model,
                                                const std::string& key) const {
  const std::optional<std::string> numbers =
      database_.text("SELECT numbers FROM fits WHERE job = $1 AND model = $2 AND key = $3", job, model, key);
  return numbers ? std::optional{decode_list(*numbers)} : std::nullopt;
}

std::optional<std::string> History::document(const std::string& job, const std::string& kind) const {
  return database_.text("SELECT text FROM documents WHERE job = $1 AND kind = $2", job, kind);
}

std::map<std::string, std::string> History::documents(const std::string& kind) const {
  std::map<std::string, std::string> found;
  for (const SqlRow& row : database_.rows("SELECT job, text FROM documents WHERE kind = $1", kind))
    found[row.text(0)] = row.text(1);
  return found;
}

long History::revision() const { return database_.rows("SELECT revision FROM store").at(0).whole(0); }

}  // namespace pacer
