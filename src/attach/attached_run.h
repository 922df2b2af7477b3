#pragma once

#include <optional>
#include <string>

#include "attach/reported_job.h"
#include "attach/terms.h"
#include "attach/what_if.h"
#include "cluster/executors/executor_cluster.h"
#include "plan/pipeline/graph.h"
#include "run/result.h"
#include "run/share.h"
#include "session/ending.h"
#include "session/session.h"
#include "session/webhook.h"

namespace pacer {

/// Where a job stands in a pipeline that another scheduler runs.
struct PipelinePlace {
  std::string name;
  std::string run;  ///< The scheduler's own name for tonight's run.
  pipeline::Graph graph;
  bool deadline_names_its_day = false;  ///< Else only that of the run's first job counts.
};

/// What is known of a job before its driver reports.
struct AttachedJob {
  std::optional<std::string> name;  ///< Else its application's.
  Question question;
  Seconds deadline{};  ///< Below zero if it has passed.
  bool is_anonymous =
      false;  ///< Its name is one that Spark gives to many jobs, so their history is not its own.
  std::string command_name;            ///< For an application with such a name.
  std::optional<PipelinePlace> place;  ///< Then the deadline is the pipeline's.
  std::optional<Share> share;
  std::function<void(const ClusterReport&)> on_end;  ///< May be empty.
};

struct AttachedResult {
  ClusterReport report;
  int drivers = 0;
  std::optional<SteeredEstimate> if_steered;  ///< Of a run that was only watched.
};

/// One run of a job whose drivers report to pacer: it is sized, steered, judged and learned from.
class AttachedRun {
 public:
  /// Starts the run, or takes it over. Throws if it cannot be stored, or if another pacer steers it.
  AttachedRun(const AttachTerms& terms, AttachedJob job, RunRecord record, ReportedJob::Verdict verdict,
              const Services& services, Operator user);

  [[nodiscard]] ReportedJob& drivers() { return drivers_; }
  [[nodiscard]] RunLease& lease() { return session_.lease(); }

  /// Until there is a verdict, or the user interrupts. It looks every `poll`.
  [[nodiscard]] JobEnding steer_to_the_end(Seconds poll);

  /// Some of its drivers went unseen, so nothing is learned from it.
  void note_a_gap() { has_a_gap_ = true; }

  /// Records the verdict. A run that is dropped without this is left for another pacer. `seen` is
  /// its command and that one's output.
  [[nodiscard]] AttachedResult conclude(const JobEnding& ending, RawEnding seen = {});

 private:
  [[nodiscard]] std::optional<JobEnding> await_a_driver(Seconds poll);
  [[nodiscard]] AlarmOptions alarm_options();
  void recall_the_job();
  [[nodiscard]] int own_size() const;
  [[nodiscard]] const Policy& plan_policy(const RunSpec& spec, int nodes);
  void warn_of_the_driver();
  void learn_from(Trace& trace, JobReport& job);
  void add_estimates(const Trace& trace, AttachedResult& result);
  [[nodiscard]] std::string name_of_application(const std::string& application) const;
  void warn_of_a_guessed_limit();
  [[nodiscard]] std::string name_to_keep();

  const AttachTerms& terms_;
  const AttachedJob job_;
  Webhook webhook_;  ///< It may outlast the lease.
  Session session_;
  ReportedJob drivers_;
  KnownJob known_;
  PolicyInputs inputs_;
  std::optional<ExecutorCluster> cluster_;
  std::unique_ptr<Policy> policy_;
  bool was_ever_steered_ = false;
  bool has_a_gap_ = false;
};

/// The record with which such a run starts. `proof` is what a driver must show to have it taken over.
[[nodiscard]] RunRecord attached_record(std::string id, const AttachTerms& terms, const AttachedJob& job,
                                        UnixTime started_at, const std::string& proof);

}  // namespace pacer
