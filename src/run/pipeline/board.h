#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <optional>
#include <vector>

#include "plan/pipeline/live_division.h"
#include "run/pipeline/progress.h"
#include "run/runs.h"
#include "run/share.h"
#include "session/session.h"
#include "session/webhook.h"

namespace pacer::pipeline {

/// The record with which a pipeline's run starts. It holds no machines itself.
[[nodiscard]] RunRecord pipeline_record(std::string id, const std::string& name, UnixTime started_at,
                                        UnixTime deadline);

/// What a step is started with.
struct Grant {
  Allotment allotment;
  Share share;
  UnixTime latest = 0;
  double input_factor = 1;  ///< What the steps before it have shown of tonight's input.
};

struct StepEnding {
  Outcome outcome = Outcome::Unfinished;
  Usage usage;
  std::string why;
};

/// One run of a pipeline, whoever starts its steps: it divides the time, warns, and stores how far the run
/// has come. Any thread may call, and it must outlive the shares that it grants.
class Board {
 public:
  /// The ways to run a step on that many times its usual input.
  using MakeStep = std::function<Step(int step, double input_factor, Services& services)>;

  /// `workflow` has all steps, with times that count from the record's start. Throws InputError if another
  /// pacer has the run, and ServiceError if it cannot be stored.
  Board(RunRecord record, Progress progress, Workflow workflow, MakeStep make_step,
        const WebhookTerms& webhook, const Services& services, Operator user);

  [[nodiscard]] const Graph& graph() const { return graph_; }
  [[nodiscard]] Progress progress() const;
  [[nodiscard]] RunRecord record();
  [[nodiscard]] bool is_cancelled();
  /// Another pacer has taken the run over.
  [[nodiscard]] bool is_lost() { return session_.lease().is_lost(); }
  /// A step needs a lease of its own, which only the database can give.
  [[nodiscard]] bool is_store_away();

  /// The steps that wait for none, the most urgent first.
  [[nodiscard]] std::vector<int> ready_steps();
  /// Nothing while it has to wait for nodes. The start is stored before this returns.
  [[nodiscard]] std::optional<Grant> start(int step, const std::string& run_id,
                                           const std::string& cluster_run);
  /// For a step that another has started. All before it count as done, and all after it as still to come.
  [[nodiscard]] Grant join(int step, const std::string& run_id);
  void end(int step, const StepEnding& ending);

  struct Heir {
    int step = 0;
    Grant grant;
  };
  /// Ends a step that has succeeded, and starts another on its cluster. If none is to, it does neither.
  [[nodiscard]] std::optional<Heir> hand_on(int step, const Usage& usage, const std::string& heirs_run_id);
  /// Of a step that did not come to run.
  void take_back(int step);

  void move_the_deadline(UnixTime deadline);
  /// To be called every second or so.
  void review();
  /// Records the verdict, and returns why the run is late or has failed.
  std::string conclude(RunState state);

 private:
  /// What a running step has last told, which its own loop must never wait to tell.
  struct Signals {
    std::atomic<double> due = 0;
    std::atomic<double> end = 0;  ///< Zero if there is no news.
    std::atomic<double> upper = 0;
    std::atomic<double> cost = 0;
    std::atomic<int> nodes = 0;
  };

  [[nodiscard]] double now_s() const;
  [[nodiscard]] std::optional<Grant> grant(int step, const std::string& run_id,
                                           const std::string& cluster_run, bool starts_anyway);
  void record_end(int step, const StepEnding& ending);
  void learn_the_input_from(int step);
  void review_locked();
  void warn_of_risk();
  void take_sample();
  [[nodiscard]] double spent() const;
  [[nodiscard]] std::string reason_for(RunState state);
  void save();

  mutable std::mutex mutex_;
  const UnixTime origin_;
  const Graph graph_;
  Progress progress_;
  LiveDivision division_;
  MakeStep make_step_;
  Webhook webhook_;  ///< It may outlast the lease.
  Session session_;
  std::vector<Signals> signals_;
  std::vector<double> input_factors_;
  double sampled_at_s_ = -INFINITY;
};

}  // namespace pacer::pipeline
