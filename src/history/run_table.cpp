#include "history/run_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "core/errors.h"
#include "core/text.h"
#include "history/columns.h"
#include "history/row_identity.h"

namespace pacer {
namespace {

constexpr double most_nodes = 1e6;
constexpr double most_slots = 1e9;
constexpr double longest_runtime_s = 1e8;
constexpr size_t most_parameters = 20;

/// Only headers that leave no doubt of their unit: a bare "Runtime" has been seen in milliseconds.
const std::map<std::string, std::vector<std::string>> usual_headers = {
    {"job", {"job", "job name"}},
    {"instance_type", {"instance_type", "machine_type", "node_type"}},
    {"nodes", {"nodes", "workers", "instance_count", "node_count"}},
    {"input_mb", {"input_mb", "data_size_mb", "input_size_mb"}},
    {"runtime_s", {"runtime_s", "runtime_sec", "runtime_seconds", "duration_s"}},
    {"cluster_slots", {"cluster_slots"}},
    {"date", {"started_at", "timestamp", "datetime", "date", "run_date", "day", "start_time", "start"}},
    {"status", {"status", "outcome"}}};

std::optional<size_t> column_for(const std::string& meaning, const Row& header, const ColumnNames& names) {
  const auto mapped = names.by_meaning.find(meaning);
  if (mapped == names.by_meaning.end()) return find_column(header, usual_headers.at(meaning));
  return find_column(header, {mapped->second.header});
}

/// Dates, row numbers and results stand in users' tables too, but a job's time does not follow from them.
bool is_bookkeeping(const std::string& key) {
  static const std::set<std::string> keys = {"",          "id",       "index", "no",   "row",  "run",
                                             "runid",     "unnamed0", "date",  "day",  "time", "timestamp",
                                             "startedat", "start",    "end",   "cost", "price"};
  return keys.contains(key);
}

/// A spreadsheet's 0:12:30.
std::optional<double> clock_seconds(const std::string& cell) {
  const auto parts = split(cell, ':');
  if (parts.size() != 3) return std::nullopt;
  double seconds = 0;
  for (const std::string& part : parts) seconds = 60 * seconds + parse_number(part).value_or(NAN);
  return std::isnan(seconds) ? std::nullopt : std::optional{seconds};
}

class RunColumns {
 public:
  RunColumns(const Table& table, const ColumnNames& names) : table_(table), names_(names), numbers_(table) {
    std::set<std::string> seen;
    for (const std::string& header : table.header.cells) {
      if (!column_key(header).empty() && !seen.insert(column_key(header)).second) {
        throw InputError({table.where(table.header), fmt::format("two columns are named '{}'", header),
                          "rename or remove one"});
      }
    }
    std::set<std::optional<size_t>> taken;
    for (const auto& [meaning, headers] : usual_headers) {
      taken.insert(columns_[meaning] = column_for(meaning, table.header, names));
      if (!columns_[meaning] && names.by_meaning.contains(meaning)) {
        throw InputError({table.where(table.header),
                          fmt::format("no column is named '{}'", names.by_meaning.at(meaning).header),
                          "use --column with one of: " + join(table.header.cells)});
      }
    }
    if (has("date")) time_of_day_ = find_column(table.header, {"time", "start_time", "start"});
    if (taken.contains(time_of_day_)) time_of_day_.reset();
    for (const std::string& header : names.ignored) taken.insert(find_column(table.header, {header}));
    for (size_t column = 0; column < table.header.cells.size(); ++column) {
      if (!taken.contains(column) && is_parameter(column) && !describes_the_cluster(column))
        parameters_.push_back(column);
    }
    if (parameters_.size() > most_parameters) {
      throw InputError({table.where(table.header),
                        "there are more numeric columns than the limit of 20 parameters",
                        "leave some out with --column ignore=HEADER"});
    }
  }

  [[nodiscard]] bool has(const std::string& meaning) const { return columns_.at(meaning).has_value(); }

  [[nodiscard]] PastRun setup(const Row& row) const {
    PastRun run{.job = text(row, "job"),
                .source = table_.where(row),
                .instance_type = type_name_of(text(row, "instance_type"))};
    if (!is_blank(text(row, "nodes"))) run.nodes = nodes(row);
    if (!is_blank(text(row, "input_mb"))) run.input_mb = input_mb(row);
    if (!is_blank(text(row, "cluster_slots"))) run.slots = slots(row);
    if (run.input_mb == 0.0) run.input_mb.reset();
    for (const size_t column : parameters_) {
      if (is_blank(row.cells[column])) continue;
      const auto value = parameter(row, column);
      if (!value) numbers_.reject(row, column, "a number");
      run.parameters[parameter_name(table_.header.cells[column])] = *value;
    }
    return run;
  }

  [[nodiscard]] PastRun run(const Row& row) const {
    PastRun run = setup(row);
    run.nodes = nodes(row);
    // Failure has too many names to list, and a failed run that is learned from makes the job look smaller.
    static const std::set<std::string> successes = {"succeeded", "success",   "successful", "ok",     "done",
                                                    "finished",  "completed", "complete",   "passed", "pass"};
    const std::string status{text(row, "status")};
    if (!is_blank(status) && !successes.contains(lower(status)))
      run.flaw = fmt::format("its status is '{}', not 'succeeded'", status.substr(0, 40));
    if (run.flaw.empty() || !is_blank(text(row, "runtime_s"))) run.runtime = runtime(row);
    return run;
  }

  /// Empty if the row has none.
  [[nodiscard]] std::string date(const Row& row) const {
    const std::string day = text(row, "date");
    if (is_blank(day)) return "";
    const bool adds_time = time_of_day_ && contains(row.cells[*time_of_day_], ":") && !contains(day, ":");
    return date_key(adds_time ? day + " " + row.cells[*time_of_day_] : day);
  }

 private:
  static std::string parameter_name(const std::string& header) {
    std::string name = lower(header);
    std::ranges::replace(name, ' ', '_');
    return name;
  }

  [[nodiscard]] size_t column(const std::string& meaning) const { return columns_.at(meaning).value_or(0); }
  [[nodiscard]] std::string text(const Row& row, const std::string& meaning) const {
    return has(meaning) ? row.cells[column(meaning)] : "";
  }

  /// The cell in C's notation, with its own unit or else the column's.
  [[nodiscard]] std::string with_unit(const Row& row, const std::string& meaning) const {
    const auto amount = numbers_.amount(row, column(meaning));
    if (!amount) return "";
    const auto mapped = names_.by_meaning.find(meaning);
    const bool use_columns = amount->unit.empty() && mapped != names_.by_meaning.end();
    return fmt::format("{}{}", amount->value, use_columns ? mapped->second.unit : amount->unit);
  }

  [[nodiscard]] std::optional<double> parameter(const Row& row, size_t column) const {
    const auto amount = numbers_.amount(row, column);
    if (!amount || std::abs(amount->value) > 1e30 || (!amount->unit.empty() && amount->unit != "%"))
      return std::nullopt;
    return amount->unit.empty() ? amount->value : amount->value / 100;
  }

  [[nodiscard]] bool is_parameter(size_t column) const {
    if (is_bookkeeping(column_key(table_.header.cells[column]))) return false;
    int balance = 0;
    for (const Row& row : table_.rows) {
      if (!is_blank(row.cells[column])) balance += parameter(row, column) ? 1 : -1;
    }
    return balance > 0;
  }

  /// Total slots or memory follow from the type and the size. As parameters they would stay behind at the
  /// latest run's values when another size is asked about.
  [[nodiscard]] bool describes_the_cluster(size_t column) const {
    std::map<std::string, std::pair<double, double>> first_of_type;
    int other_sizes = 0;
    for (const Row& row : table_.rows) {
      const auto value = parameter(row, column);
      const auto size = has("nodes") ? parameter(row, this->column("nodes")) : std::nullopt;
      if (!value || !size || *value == 0 || column_key(table_.header.cells[column]) == "reducers")
        return false;
      const std::string type{text(row, "instance_type")};
      first_of_type.try_emplace(type, *value, *size);
      const auto [first_value, first_size] = first_of_type.at(type);
      if (std::abs(*value * first_size - first_value * *size) > 1e-6 * std::abs(*value * first_size))
        return false;
      other_sizes += *size != first_size ? 1 : 0;
    }
    return other_sizes >= 2;
  }

  [[nodiscard]] int nodes(const Row& row) const {
    const auto amount = numbers_.amount(row, column("nodes"));
    if (!amount || amount->value < 1 || amount->value > most_nodes ||
        amount->value != std::floor(amount->value) ||
        !(amount->unit.empty() || lower(amount->unit).starts_with("node"))) {
      numbers_.reject(row, column("nodes"), "a whole number of workers, 1 or more,");
    }
    return static_cast<int>(amount->value);
  }

  [[nodiscard]] int slots(const Row& row) const {
    const double count = parameter(row, column("cluster_slots")).value_or(0);
    if (count < 1 || count > most_slots || count != std::floor(count))
      numbers_.reject(row, column("cluster_slots"), "the number of tasks that the cluster ran at once");
    return static_cast<int>(count);
  }

  [[nodiscard]] double input_mb(const Row& row) const {
    const auto size = parse_size_mb(with_unit(row, "input_mb"));
    if (!size || *size > 1e15) numbers_.reject(row, column("input_mb"), "a size such as 500 or 2GB");
    return *size;
  }

  [[nodiscard]] Seconds runtime(const Row& row) const {
    const auto on_a_clock = clock_seconds(text(row, "runtime_s"));
    const auto time = on_a_clock ? Seconds{*on_a_clock} : parse_duration(with_unit(row, "runtime_s"));
    if (!time || time->count() < 1e-3 || time->count() > longest_runtime_s) {
      numbers_.reject(row, column("runtime_s"), "a time above zero, such as 750, 12m30s or 0:12:30,");
    }
    return *time;
  }

  const Table& table_;
  const ColumnNames& names_;
  Numbers numbers_;
  std::map<std::string, std::optional<size_t>> columns_;
  std::optional<size_t> time_of_day_;  ///< Where it stands apart from the date.
  std::vector<size_t> parameters_;
};

Table table_with(Stream& stream, const std::string& source, const ColumnNames& names,
                 const std::vector<std::string>& any_of, const Problem& otherwise) {
  const std::string text = table_text(stream);
  // A title may be one of the words too, so a header with more of them is preferred.
  for (const long needed : {2, 1}) {
    auto table = read_table(text, source, [&](const Row& row) {
      return std::ranges::count_if(any_of, [&](const std::string& m) {
               return column_for(m, row, names).has_value();
             }) >= needed;
    });
    if (table && table->rows.empty())
      throw InputError({source, "the table has a header but no rows", "add a row for each run"});
    if (table) return std::move(*table);
  }
  throw InputError(otherwise);
}

}  // namespace

void ColumnNames::add(const std::string& mapping) {
  const size_t equals = mapping.find('=');
  const std::string meaning = lower(trim(mapping.substr(0, equals)));
  if (equals == std::string::npos || (meaning != "ignore" && !usual_headers.contains(meaning))) {
    throw InputError({"--column " + mapping, "it does not name one of pacer's columns",
                      "write job, instance_type, nodes, input_mb, runtime_s, cluster_slots, date, status or "
                      "ignore, then =HEADER, "
                      "as in runtime_s=Runtime:ms"});
  }
  Column column{.header = mapping.substr(equals + 1)};
  if (const size_t colon = column.header.rfind(':');
      colon != std::string::npos && (meaning == "runtime_s" || meaning == "input_mb")) {
    column = {column.header.substr(0, colon), column.header.substr(colon + 1)};
    if (meaning == "runtime_s" ? !parse_duration("1" + column.unit) : !parse_size_mb("1" + column.unit)) {
      throw InputError({"--column " + mapping, fmt::format("'{}' is no unit of {}", column.unit, meaning),
                        "use ms, s, m or h for times, and B, kB, MB, GB or GiB for sizes"});
    }
  }
  if (meaning == "ignore")
    ignored.push_back(column.header);
  else
    by_meaning[meaning] = column;
}

std::vector<PastRun> read_run_table(Stream& stream, const std::string& source, const ColumnNames& columns) {
  const Table table = table_with(
      stream, source, columns, {"nodes", "runtime_s"},
      {.cause = "it is no Spark or MapReduce log, and no table with the columns nodes and runtime_s"});
  const RunColumns reader{table, columns};
  for (const std::string needed : {"nodes", "runtime_s"}) {
    if (reader.has(needed)) continue;
    throw InputError({table.where(table.header),
                      fmt::format("there is no {} column among {}", needed, join(table.header.cells)),
                      fmt::format("name it with --column {}=HEADER{}", needed,
                                  needed == "nodes" ? "" : ":UNIT (ms, s, m or h)")});
  }
  std::vector<PastRun> runs;
  std::map<std::string, int> repeats;
  std::map<std::string, std::string> spellings;  // Names that differ only in case are one job.
  const bool names_jobs =
      std::ranges::any_of(table.rows, [&](const Row& row) { return !reader.setup(row).job.empty(); });
  const std::string file_job = job_name_of(std::filesystem::path{source}.stem());
  for (const Row& row : table.rows) {
    PastRun run = reader.run(row);
    if (run.job.empty() && names_jobs) {
      throw InputError({table.where(row), "job is empty", "write the job's name on every row"});
    }
    std::string& first_spelling = spellings[lower(run.job)];
    if (first_spelling.empty()) first_spelling = run.job.empty() ? file_job : run.job;
    run.job = first_spelling;
    RowIdentity identity{reader.date(row), cells_of(run)};
    // Two runs can take the very same time; the same file read twice is still the same runs.
    identity.repeat = ++repeats[identity.text()];
    run.identity = identity.text();
    runs.push_back(std::move(run));
  }
  return runs;
}

std::vector<PastRun> read_queries(Stream& stream, const std::string& source, const ColumnNames& columns) {
  const Table table = table_with(
      stream, source, columns, {"job", "nodes", "instance_type", "input_mb"},
      {source, "it has no header with nodes, instance_type or input_mb", "add one as its first line"});
  const RunColumns reader{table, columns};
  std::vector<PastRun> queries;
  queries.reserve(table.rows.size());
  for (const Row& row : table.rows) queries.push_back(reader.setup(row));
  return queries;
}

std::string write_run_table(const std::vector<PastRun>& runs) {
  std::set<std::string> parameters;
  for (const PastRun& run : runs) {
    for (const auto& [name, value] : run.parameters) parameters.insert(name);
  }
  std::vector<std::string> header = {"job", "instance_type", "nodes", "input_mb", "runtime_s"};
  header.insert(header.end(), parameters.begin(), parameters.end());
  // These come last, and only if a run has them, so that the other columns keep their places.
  const bool has_slots = std::ranges::any_of(runs, [](const PastRun& run) { return run.slots > 0; });
  const bool has_dates = std::ranges::any_of(runs, [](const PastRun& run) { return !date_of(run).empty(); });
  if (has_slots) header.emplace_back("cluster_slots");
  if (has_dates) header.emplace_back("started_at");
  std::string text = csv_line(header);
  for (const PastRun& run : runs) {
    std::vector<std::string> cells = {run.job, run.instance_type, std::to_string(run.nodes),
                                      run.input_mb ? fmt::to_string(*run.input_mb) : "",
                                      fmt::to_string(run.runtime.count())};
    for (const std::string& name : parameters) {
      cells.push_back(run.parameters.contains(name) ? fmt::to_string(run.parameters.at(name)) : "");
    }
    if (has_slots) cells.push_back(run.slots > 0 ? std::to_string(run.slots) : "");
    if (has_dates) cells.push_back(date_of(run));
    text += csv_line(cells);
  }
  return text;
}

}  // namespace pacer
