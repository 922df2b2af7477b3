#pragma once

#include <array>
#include <optional>
#include <queue>
#include <set>
#include <vector>

#include "sim/earliest.h"
#include "sim/workload.h"

namespace pacer {

struct Node {
  int slots = 1;
  int reduce_slots = 0;  ///< If any node has these, reduces run on them alone.
  double storage_mb = 0;
  double ready_s = 0;
  double speed = 1;
  bool cold = false;    ///< It joins mid-job: it adds to contention once it is ready, and warms up slowly.
  int warm_stage = -1;  ///< A stage that it has already warmed up for.
};

/// Told of what happens, in order of time.
class SimulationListener {
 public:
  virtual ~SimulationListener() = default;
  virtual void stage_started(int /*stage*/, double /*at_s*/) {}
  virtual void stage_ended(int /*stage*/, double /*at_s*/) {}
  virtual void task_started(int /*stage*/, int /*task*/, int /*node*/, double /*at_s*/) {}
  virtual void task_ended(int /*stage*/, int /*task*/, int /*node*/, double /*at_s*/) {}
};

/// Replays a workload greedily: a free slot takes the next task of the earliest stage that has one.
/// Changes to the cluster take effect at `now_s`, between calls of `run_until`. It allocates per stage
/// and per slot, never per task. The workload and the listener must outlive it.
class Simulator {
 public:
  explicit Simulator(const Workload& workload, SimulationListener* listener = nullptr);

  /// Returns its index.
  int add_node(const Node& node);
  void set_speed(int node, double speed);

  /// It takes no more tasks, and its output is safe.
  void drain(int node);

  /// Its running tasks are redone, and so is its shuffle output if that is still needed.
  void kill(int node);

  /// Puts a task that is already under way on a free slot of `node`. Before the first `run_until` only.
  void resume_task(int stage, int node, double left_s);

  void run_until(double until_s);

  /// Runs until the first `stages` have launched their last task.
  void run_to_last_launch(int stages);

  /// Runs to the end and returns its time; infinite if no node is left to get there.
  double finish();

  [[nodiscard]] double now_s() const { return now_s_; }

  /// Known once the last stage has ended; the driver's last work may still lie ahead.
  [[nodiscard]] std::optional<double> end_s() const;
  [[nodiscard]] double stage_end_s(int stage) const { return stages_[stage].ended_s; }
  [[nodiscard]] bool is_idle(int node) const;

  /// When the tasks that it runs now will have ended.
  [[nodiscard]] double busy_until_s(int node) const;

 private:
  struct StageState {
    const StageWork* work = nullptr;
    const float* tasks_s = nullptr;
    int index = 0;
    int pool = 0;
    int count = 0;
    int next = 0;       ///< The first task that was never launched.
    int left = 0;       ///< Tasks that have not ended.
    int milestone = 0;  ///< The value of `left` at which another stage can start.
    int waiting_for = 0;
    int missing_inputs = 0;  ///< Inputs that are being recomputed.
    bool started = false;
    bool ended = false;  ///< At least once.
    double factor = 1;
    double warmup_s = 0;
    double shuffle_s = 0;
    double ended_s = 0;
    std::vector<int> redo;
    std::vector<int> owners;  ///< Each task's node; kept only where a later stage reads the output.
    std::vector<int> followers;
    std::vector<int> readers;
    std::vector<int> parked;  ///< Slots that hold an early reduce, waiting for the maps.
    StageState* overlapped = nullptr;
  };

  struct Slot {
    double end_s = INFINITY;
    double pace = 1;
    StageState* stage = nullptr;
    int task = -1;
    int node = 0;
    int warm_stage = -1;
    int pool = 0;
    bool open = false;
    bool cold = false;
  };

  struct NodeState {
    Node node;
    int first_slot = 0;
    int first_stage = -1;
    bool counted = false;
    bool leaving = false;
    bool dead = false;
  };

  struct Event {
    enum class Kind { NodeReady, StageDue, Pause };

    double at_s;
    Kind kind;
    int subject;
    auto operator<=>(const Event&) const = default;
  };

  void end_task(int slot_index);
  void launch(int slot_index, StageState& stage);
  void launch_unusual(int slot_index, StageState& stage, int task);
  [[nodiscard]] bool has_launched(int stages);
  void reach_milestone(StageState& stage);
  void end_stage(StageState& stage);
  void start_stage(StageState& stage);
  void open_node(int node);
  void count_node(NodeState& state, bool counted);
  void abort_task(int slot_index);
  void reopen_if_output_lost(StageState& stage);
  void refresh_queue(StageState& stage);
  void dispatch();
  [[nodiscard]] double factor_of(const StageState& stage) const;

  const Workload& workload_;
  SimulationListener* listener_;
  std::vector<StageState> stages_;
  std::vector<Slot> slots_;
  std::vector<NodeState> nodes_;
  Earliest earliest_;
  std::priority_queue<Event, std::vector<Event>, std::greater<>> events_;
  std::array<std::set<int>, 2> runnable_;  ///< By pool: stages with a task to launch.
  std::array<StageState*, 2> front_{};     ///< The first of each.
  std::array<std::vector<int>, 2> idle_;
  double now_s_ = 0;
  double last_stage_end_s_ = 0;
  double storage_mb_ = 0;
  int slot_count_ = 0;
  int stages_left_ = 0;
  int launched_stages_ = 0;  ///< At least this many, from the first on, have launched all their tasks.
  std::optional<int> pause_at_;
  bool capacity_changed_ = false;
};

/// A fixed cluster: `slots` in executors of the recorded shape, which join as the recorded ones did.
struct Capacity {
  int slots = 1;
  double storage_mb_per_slot = 0;
};

[[nodiscard]] Capacity recorded_capacity(const Workload& workload);
[[nodiscard]] std::vector<Node> nodes_of(const Workload& workload, Capacity capacity);

/// The job's time on that cluster.
[[nodiscard]] double replay_s(const Workload& workload, Capacity capacity);

}  // namespace pacer
