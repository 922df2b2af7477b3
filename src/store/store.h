#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/errors.h"
#include "core/journal.h"
#include "core/run.h"
#include "core/run_digest.h"
#include "store/leases.h"
#include "store/spools.h"
#include "store/team.h"

namespace pacer {

class Database;
class Postgres;

/// A run is set beside the mean of so many before it.
inline constexpr int runs_in_the_usual_time = 7;

struct JobSummary {
  std::string name;
  int runs = 0;
  int learned_from = 0;
  int min_nodes = 0;
  int max_nodes = 0;
  UnixTime last_run = 0;
  double core_s = 0;                  ///< Held by all of its runs, as far as their cores are known.
  std::optional<double> last_time_s;  ///< Of the latest run that is learned from, as is the next.
  std::optional<double> last_core_s;
  std::optional<double> usual_time_s;  ///< Of the dated ones before that.
};

/// What pacer's own runs of one day, in one unit of cost, came to. Days count from 1970, in UTC.
struct DayOfRuns {
  long day = 0;
  std::string cost_unit;
  double cost = 0;
  int judged = 0;  ///< They had a deadline, and succeeded, failed or were refused.
  int on_time = 0;
};

/// Past runs by job, and what was fitted to them.
class History {
 public:
  explicit History(Database& database) : database_(database) {}

  /// Stores all or none, and returns how many were new. A run that is already there is replaced only by a
  /// more complete copy of itself.
  int add(const std::vector<PastRun>& runs);
  /// For a run that pacer has just seen, and that a database which is away must still get.
  void add_own(PastRun run);

  struct Amendment {
    std::string identity;  ///< Of the stored row.
    PastRun row;
  };
  /// Rewrites rows of run tables, all or none. Each keeps its place among its job's runs.
  void amend(const std::vector<Amendment>& amendments);

  struct Filing {
    bool job = false;
    bool type = false;
    bool parameters = false;
    bool input = false;
  };
  /// Gives the stored copies of these runs the fields that `filing` names.
  void refile(const std::vector<PastRun>& runs, const Filing& filing);

  [[nodiscard]] std::vector<JobSummary> jobs() const;
  /// Of all runs, imported ones too, by their day in UTC.
  [[nodiscard]] std::map<long, double> core_s_by_day(UnixTime since) const;

  /// The job of the run with that identity; nothing if it is not stored, or only as a log that had no end
  /// yet.
  [[nodiscard]] std::optional<std::string> job_of_run(const std::string& identity) const;

  /// Oldest first. Traces are large, so only the newest `traces` runs that are learned from come with theirs.
  [[nodiscard]] std::vector<PastRun> runs(const std::string& job, int traces) const;

  /// Null for a row of a table.
  [[nodiscard]] std::shared_ptr<const Trace> trace(const std::string& identity) const;
  /// Of a job's logs, by identity.
  [[nodiscard]] std::map<std::string, RunDigest> digests(const std::string& job) const;

  /// The job of the run that has that id, pacer's own or an application's.
  [[nodiscard]] std::optional<std::string> job_of_id(const std::string& id) const;

  /// For each job, text that changes whenever its runs do.
  [[nodiscard]] std::map<std::string, std::string> fingerprints() const;

  /// Both return the number of runs. Moving to a job that exists merges the two.
  int move(const std::string& job, const std::string& to);
  int forget(const std::string& job);

  /// The job that a script or class ran as before.
  [[nodiscard]] std::optional<std::string> job_of(const std::string& application) const;
  void remember_job_of(const std::string& application, const std::string& job);

  /// One fit is kept per job and model; `key` tells whether it is of the same runs.
  [[nodiscard]] std::optional<std::vector<double>> fit(const std::string& job, const std::string& model,
                                                       const std::string& key) const;
  void keep_fit(const std::string& job, const std::string& model, const std::string& key,
                const std::vector<double>& numbers);

  /// A job has at most one document of each kind, such as its network or its last backtest.
  [[nodiscard]] std::optional<std::string> document(const std::string& job, const std::string& kind) const;
  [[nodiscard]] std::map<std::string, std::string> documents(const std::string& kind) const;
  /// Empty text removes it.
  void keep_document(const std::string& job, const std::string& kind, const std::string& text);
  /// By job. They only save time, so they need not outlast a power cut.
  void keep_documents(const std::string& kind, const std::map<std::string, std::string>& texts);
  /// Changes whenever runs are added, replaced, moved or forgotten.
  [[nodiscard]] long revision() const;

 private:
  Database& database_;
};

enum class RunState {
  Running,
  Succeeded,
  Failed,
  Interrupted,
  CleanedUp,
  Crashed,  ///< Never stored: a running one whose pacer has died.
  Refused,  ///< No plan met its goal, so nothing was started.
};

/// As it is stored and shown.
[[nodiscard]] std::string name_of(RunState state);
[[nodiscard]] RunState state_after(Outcome outcome);

/// In place of a policy, for a run whose size was left to its owner.
inline const std::string watching_policy = "watch";
inline const std::string pipeline_policy = "pipeline";
inline const std::string shared_cluster_prefix = "cluster of ";
inline const std::string hook_cluster_job = "jobs through the hook";

/// A run that pacer itself carried out. The user's command is not kept: it may hold secrets.
struct RunRecord {
  std::string id;
  std::string job;
  std::string target;
  std::string policy;
  std::string instance_type;
  UnixTime started_at = 0;
  Seconds deadline{};
  RunState state = RunState::Running;
  Seconds elapsed{};
  double cost = 0;
  Seconds service_time{};  ///< What a held cluster keeps to; zero for a job.
  std::string handover;    ///< All that another pacer needs to take its job over, as JSON.
  std::string ui;          ///< The engine's own pages, while it runs.
  std::string cost_unit;   ///< Empty for a run that format 1 stored.
  std::string started_by;  ///< Empty before format 4.
  bool is_served = false;  ///< A server started it, so another may resume it.
};

/// How a run ended. All of its text has its secrets masked.
struct RunEnding {
  std::string why;  ///< One line; empty for a run that was on time and much as usual.
  std::string error;
  std::optional<int> exit_status;
  std::string output;  ///< The end of it, if the run failed.
};

/// A page of runs.
struct RunQuery {
  enum class Order { Start, Job, State, Time, Cost };

  int limit = 20;
  bool only_holds = false;
  int offset = 0;
  std::string search;  ///< A part of a run's job, id, target, state or starter, in any case.
  Order order = Order::Start;
  bool is_ascending = false;
};

/// pacer's own runs and their journals.
class RunLog {
 public:
  explicit RunLog(Database& database) : database_(database) {}

  /// What is written of a run is refused, with LeaseLost, while it is another pacer's. A database that is
  /// away gets it when it is back.
  void save(const RunRecord& record);

  /// Newest first.
  [[nodiscard]] std::vector<RunRecord> records(int limit) const { return page({limit}); }
  /// `live_runs_found` match the search, whatever is stored of them.
  [[nodiscard]] std::vector<RunRecord> page(const RunQuery& query,
                                            const std::vector<std::string>& live_runs_found = {}) const;
  /// Those that ended since then, and were late, failed or were refused.
  [[nodiscard]] std::vector<RunRecord> troubled(UnixTime since, int limit) const;
  /// The mean of the job's runs that succeeded just before.
  [[nodiscard]] std::optional<Seconds> usual_time_before(const RunRecord& run) const;
  /// Oldest first. A pipeline, and a cluster that its jobs share, are counted by those jobs.
  [[nodiscard]] std::vector<DayOfRuns> days(UnixTime since) const;
  [[nodiscard]] std::optional<RunRecord> find(const std::string& id) const;
  [[nodiscard]] std::vector<RunRecord> unfinished() const;

  /// The latest run of each job that had a deadline.
  [[nodiscard]] std::vector<RunRecord> latest_of_each_job(bool with_refused) const;

  /// How far a pipeline's run has come, as JSON. Runs of one pipeline share their `key`.
  void save_progress(const std::string& id, const std::string& key, const std::string& progress);
  [[nodiscard]] std::optional<std::string> progress(const std::string& id) const;
  [[nodiscard]] std::optional<RunRecord> latest_of_pipeline(const std::string& key) const;

  void save_ending(const std::string& id, const RunEnding& ending);
  [[nodiscard]] RunEnding ending(const std::string& id) const;

  void add_sample(const std::string& id, const Sample& sample);
  /// Oldest first.
  [[nodiscard]] std::vector<Sample> samples(const std::string& id) const;
  [[nodiscard]] std::optional<Sample> last_sample(const std::string& id) const;

  /// Valid while the store is.
  [[nodiscard]] std::unique_ptr<Journal> journal(const std::string& id) const;

 private:
  Database& database_;
};

/// Only its owner may enter one that this makes.
void make_private_folder(const std::filesystem::path& folder);

struct Thinned {
  long samples = 0;
  long traces = 0;
};

/// Rows that were copied; those that the other store had already are not counted.
struct Copied {
  long history = 0;
  long runs = 0;
};

/// One SQLite file or a PostgreSQL database, which several pacers may use at once; each thread needs a Store
/// of its own. Failures throw ServiceError. A store that is read-only, or on a full disk, can still be read.
class Store {
 public:
  explicit Store(const std::filesystem::path& folder);
  /// It waits up to `patience` for a database that is away.
  Store(std::shared_ptr<Postgres> postgres, Seconds patience);
  ~Store();

  [[nodiscard]] static bool exists_in(const std::filesystem::path& folder);

  /// Marks this store's machines.
  [[nodiscard]] const std::string& id() const { return id_; }
  [[nodiscard]] History history() const { return History{*database_}; }
  [[nodiscard]] RunLog run_log() const { return RunLog{*database_}; }
  [[nodiscard]] Team team() const { return Team{*database_}; }
  [[nodiscard]] Spools spools() const { return Spools{*database_}; }
  /// Null for SQLite, whose runs are held by locks on files. It lives as long as any store that shares it.
  [[nodiscard]] Leases* leases() const;
  /// Why a shared store cannot be reached, if it cannot.
  [[nodiscard]] std::optional<Problem> absence() const;

  /// Of what ended before that time: a run keeps `samples` of its samples, evenly spread, and a log loses its
  /// tasks unless it is among its job's latest `traces`.
  Thinned thin(UnixTime before, int samples, int traces);

  /// Adds to `other` all that it lacks, or nothing.
  Copied copy_into(Store& other) const;

  /// Reads the whole file, and throws if it is damaged or cannot be written.
  void check() const;

 private:
  std::shared_ptr<Postgres> postgres_;
  std::unique_ptr<Database> database_;
  std::string id_;
};

}  // namespace pacer
