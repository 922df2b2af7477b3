#include "advise/table_import.h"

#include <algorithm>
#include <deque>
#include <set>

#include "core/text.h"
#include "history/row_identity.h"

namespace pacer {
namespace {

/// A stored run, or a row on its way there.
struct Filed {
  explicit Filed(PastRun given)
      : run(std::move(given)),
        date(date_of(run)),
        cells(row_identity_of(run).value_or(RowIdentity{}).cells) {}

  [[nodiscard]] bool is_log() const { return cells.empty(); }
  [[nodiscard]] std::string file() const { return run.source.substr(0, run.source.rfind(':')); }
  [[nodiscard]] std::string line() const { return run.source.substr(run.source.rfind(':') + 1); }
  [[nodiscard]] auto measures() const { return std::tuple{run.nodes, run.input_mb, run.runtime}; }

  PastRun run;
  std::string date;
  std::string cells;
};

auto facts_of(const PastRun& run) {
  return std::tuple{run.job,      lower(run.instance_type), run.nodes,   run.slots,
                    run.input_mb, run.parameters,           run.runtime, run.flaw};
}

/// What only one of them tells is no difference.
bool setups_agree(const PastRun& one, const PastRun& other) {
  const auto agrees = [&](const Parameters::value_type& parameter) {
    const auto found = other.parameters.find(parameter.first);
    return found == other.parameters.end() || found->second == parameter.second;
  };
  return (lower(one.instance_type) == lower(other.instance_type) || one.instance_type.empty() ||
          other.instance_type.empty()) &&
         (one.slots == other.slots || one.slots == 0 || other.slots == 0) &&
         std::ranges::all_of(one.parameters, agrees);
}

/// The store's runs in memory, with the changes that are yet to be written.
class FiledRuns {
 public:
  explicit FiledRuns(const History& history) {
    for (const JobSummary& job : history.jobs()) {
      for (PastRun& run : history.runs(job.name, 0)) index(runs_.emplace_back(std::move(run)));
    }
  }

  [[nodiscard]] const std::vector<Filed*>& measured_like(const Filed& row) {
    return by_measures_[row.measures()];
  }
  /// A row that was rewritten is listed again.
  [[nodiscard]] const std::vector<Filed*>& rows_from(const std::string& file) { return by_file_[file]; }

  void add(PastRun row) {
    row.identity = free_identity(row);
    added_.push_back(row);
    index(runs_.emplace_back(std::move(row)));
  }

  void rewrite(Filed& stored, PastRun row) {
    if (row.identity != stored.run.identity) row.identity = free_identity(row);
    amendments_.push_back({stored.run.identity, row});
    std::erase(by_measures_[stored.measures()], &stored);
    stored = Filed{std::move(row)};
    index(stored);
  }

  void write_to(History& history) const {
    history.add(added_);
    history.amend(amendments_);
  }

 private:
  void index(Filed& filed) {
    identities_.insert(filed.run.identity);
    by_measures_[filed.measures()].push_back(&filed);
    if (!filed.is_log()) by_file_[filed.file()].push_back(&filed);
  }

  /// Another job may hold an equal row of its own.
  [[nodiscard]] std::string free_identity(const PastRun& row) const {
    RowIdentity identity = *row_identity_of(row);
    while (identities_.contains(identity.text())) ++identity.repeat;
    return identity.text();
  }

  std::deque<Filed> runs_;
  std::set<std::string> identities_;
  std::map<std::tuple<int, std::optional<double>, Seconds>, std::vector<Filed*>> by_measures_;
  std::map<std::string, std::vector<Filed*>> by_file_;
  std::vector<PastRun> added_;
  std::vector<History::Amendment> amendments_;
};

/// Pairs one table's rows with stored runs, each run with one row at most.
class TableImport {
 public:
  TableImport(FiledRuns& filed, std::vector<PastRun> table, bool job_is_given, const Environment& environment)
      : filed_(filed), job_is_given_(job_is_given), partners_(table.size()) {
    // Rows are stored with their file's whole path, but older stores have it as it was typed.
    std::set<std::string> paths = {Filed{table.front()}.file()};
    for (PastRun& row : table) {
      if (!contains(row.source, "://")) row.source = environment.absolute(row.source).lexically_normal();
      rows_.emplace_back(std::move(row));
    }
    paths.insert(rows_.front().file());
    for (const std::string& path : paths) {
      for (Filed* stored : filed.rows_from(path)) {
        if (from_this_file_.insert(stored).second) by_line_[stored->line()].push_back(stored);
      }
    }
    files_name_ = job_name_of(std::filesystem::path{rows_.front().file()}.stem());
    is_unchanged_ = holds_just_what_was_stored();
  }

  void carry_out(RowCounts& counts) {
    pair_if([](const Filed& stored, const Filed& row) {
      return facts_of(stored.run) == facts_of(row.run) && stored.date == row.date;
    });
    pair_if([&](const Filed& stored, const Filed& row) {
      return stored.date == row.date && repeats(stored, row);
    });
    pair_if([&](const Filed& stored, const Filed& row) { return repeats(stored, row); });
    pair_edited_lines();

    for (size_t index = 0; index < rows_.size(); ++index) {
      if (partners_[index] == nullptr) {
        filed_.add(rows_[index].run);
        ++counts.added;
      } else {
        counts.corrected += update(*partners_[index], rows_[index]) ? 1 : 0;
        ++counts.known;
      }
    }
  }

 private:
  [[nodiscard]] bool holds_just_what_was_stored() const {
    std::multiset<std::string> stored;
    std::multiset<std::string> read;
    for (const Filed* row : from_this_file_) stored.insert(row->cells);
    for (const Filed& row : rows_) read.insert(row.cells);
    return stored == read;
  }

  /// Of a stored run with the row's size, input and time.
  [[nodiscard]] bool repeats(const Filed& stored, const Filed& row) const {
    if (!may_be_same_date(stored.date, row.date)) return false;
    const bool is_read_again = stored.cells == row.cells && from_this_file_.contains(&stored);
    if (stored.run.job == row.run.job) return is_read_again || setups_agree(stored.run, row.run);
    // Only the very same table, given another job, takes its rows along.
    if (job_is_given_) return is_read_again && is_unchanged_;
    // Its job was renamed. A file's name, such as runs.csv, does not show that it is the same job.
    return is_read_again || (stored.cells == row.cells && row.run.job != files_name_);
  }

  template <class Condition>
  void pair_if(const Condition& condition) {
    for (size_t index = 0; index < rows_.size(); ++index) {
      if (partners_[index] != nullptr) continue;
      for (Filed* stored : filed_.measured_like(rows_[index])) {
        if (!condition(*stored, rows_[index]) || !paired_.insert(stored).second) continue;
        partners_[index] = stored;
        break;
      }
    }
  }

  /// A new row on the line of one that is gone corrects it, if the file was edited and not written anew.
  void pair_edited_lines() {
    std::map<size_t, Filed*> edited;
    size_t untouched = 0;
    for (size_t index = 0; index < rows_.size(); ++index) {
      const Filed& row = rows_[index];
      for (Filed* stored : by_line_[row.line()]) {
        if (stored == partners_[index]) ++untouched;
        if (partners_[index] == nullptr && !paired_.contains(stored) && stored->run.job == row.run.job &&
            may_be_same_date(stored->date, row.date))
          edited[index] = stored;
      }
    }
    if (edited.size() > untouched) return;
    for (const auto& [index, stored] : edited) partners_[index] = stored;
  }

  /// Returns whether the row changes what is known of the run.
  bool update(Filed& stored, const Filed& row) {
    if (stored.is_log()) return false;
    const PastRun& old = stored.run;
    PastRun run = row.run;
    if (!job_is_given_) run.job = old.job;
    if (run.instance_type.empty()) run.instance_type = old.instance_type;
    if (run.slots == 0 && run.nodes == old.nodes) run.slots = old.slots;
    run.parameters.insert(old.parameters.begin(), old.parameters.end());

    const bool is_own_file = from_this_file_.contains(&stored);
    if (!is_own_file) run.source = old.source;
    const bool gains_date = stored.date.empty() && !row.date.empty();
    if (!gains_date && (!is_own_file || stored.cells == row.cells)) run.identity = old.identity;

    const bool corrects = facts_of(run) != facts_of(old);
    if (corrects || run.source != old.source || run.identity != old.identity)
      filed_.rewrite(stored, std::move(run));
    return corrects;
  }

  FiledRuns& filed_;
  bool job_is_given_;
  std::vector<Filed> rows_;
  std::vector<Filed*> partners_;  ///< By row; null for a new one.
  std::set<const Filed*> paired_;
  std::set<const Filed*> from_this_file_;
  std::map<std::string, std::vector<Filed*>> by_line_;  ///< The same.
  std::string files_name_;                              ///< As a job's.
  bool is_unchanged_ = false;
};

}  // namespace

RowCounts import_tables(History& history, std::vector<std::vector<PastRun>> tables, bool job_is_given,
                        const Environment& environment) {
  RowCounts counts;
  if (tables.empty()) return counts;
  FiledRuns filed{history};
  for (std::vector<PastRun>& table : tables)
    TableImport{filed, std::move(table), job_is_given, environment}.carry_out(counts);
  filed.write_to(history);
  return counts;
}

}  // namespace pacer
