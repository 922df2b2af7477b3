#include "world/world.h"

#include <utility>

#include "core/errors.h"
#include "core/statistics.h"
#include "core/variant.h"
#include "sim/profile.h"
#include "world/dice.h"
#include "world/recorder.h"

namespace pacer {
namespace {

constexpr double boot_variation = 0.3;
constexpr double straggler_speed = 1.0 / 3;

/// A drain moves shuffle blocks and stops the executor.
constexpr double drain_share_of_boot = 0.15;

enum Stream : uint64_t { ForFaults, ForLoss, ForMaster, ForFirstWorker };

struct VirtualMachine {
  Machine machine;
  Seconds launched_at{};
  Seconds up_at{};
  Seconds listed_from{};
  double speed = 1;
  bool alive = true;
  bool admitted = false;
  bool draining = false;
  int node = -1;  ///< In the simulator.
  std::optional<Seconds> drained_at;
  std::optional<Seconds> idle_since;  ///< While it drains.
};

/// What the clock, the cloud and the engine below all act on.
struct State {
  explicit State(Scenario given)
      : scenario(std::move(given)),
        workload(with_input(scenario.truth, scenario.weather.input)),
        dice(scenario.seed, ForFaults) {}

  [[nodiscard]] double job_s(Seconds time) const { return (time - began.value_or(time)).count(); }
  [[nodiscard]] bool over() const { return began && simulator.end_s() && job_s(now) >= *simulator.end_s(); }
  [[nodiscard]] bool works(const VirtualMachine& vm) {
    return vm.alive && vm.node >= 0 && recorder.trace().executors[vm.node].added_s <= job_s(now);
  }
  [[nodiscard]] VirtualMachine& machine(const std::string& id) { return machines.at(std::stoul(id)); }

  [[nodiscard]] bool suffers(LastingFault fault) const {
    return scenario.faults.lasting == fault && now >= scenario.faults.lasting_from;
  }

  void maybe_crash() {
    if (scenario.faults.lasting != LastingFault::None && now >= scenario.faults.lasting_from) return;
    if (scenario.faults.crash > 0 && dice.chance(scenario.faults.crash)) throw Crash{};
  }

  void maybe_fail(double chance) {
    maybe_crash();
    if (chance > 0 && dice.chance(chance)) throw TransientError({.cause = "a simulated fault"});
  }

  void end(VirtualMachine& vm) {
    vm.alive = false;
    if (vm.node < 0 || recorder.trace().executors[vm.node].removed_s || over()) return;
    simulator.kill(vm.node);
    recorder.remove_node(vm.node, job_s(now), true);
  }

  void set_slowdown(double factor) {
    slowdown = factor;
    for (const VirtualMachine& vm : machines) {
      if (vm.alive && vm.node >= 0) simulator.set_speed(vm.node, vm.speed / slowdown);
    }
  }

  void strike() {
    set_slowdown(scenario.weather.slowdown);
    std::vector<VirtualMachine*> working;
    for (VirtualMachine& vm : machines) {
      if (works(vm)) working.push_back(&vm);
    }
    // A loss waits for a node to take.
    Dice victims{scenario.seed, ForLoss};
    for (; nodes_lost < scenario.weather.nodes_lost && !working.empty(); ++nodes_lost) {
      const auto victim = working.begin() + victims.below(count_of(working));
      end(**victim);
      working.erase(victim);
    }
    struck = nodes_lost == scenario.weather.nodes_lost;
  }

  void run_to(Seconds time) {
    now = std::max(now, time);
    if (began) simulator.run_until(job_s(now));
  }

  /// Whether a task still runs that reads a shuffle and began before `since`.
  [[nodiscard]] bool has_reader_from(Seconds since) {
    return std::ranges::any_of(recorder.trace().stages, [&](const Stage& stage) {
      return !stage.parents.empty() && std::ranges::any_of(stage.running, [&](const RunningTask& task) {
        return task.start_s <= job_s(since);
      });
    });
  }

  void note_futility(Seconds until) {
    const bool is_billed = std::ranges::any_of(machines, &VirtualMachine::alive);
    const bool has_worker =
        std::ranges::any_of(machines, [&](const VirtualMachine& vm) { return works(vm); });
    if (!is_billed || (has_worker && !over() && !suffers(LastingFault::HungMaster))) futile_since = until;
    conduct.futile = std::max(conduct.futile, until - futile_since);
  }

  void advance(Seconds until) {
    note_futility(until);
    for (VirtualMachine& vm : machines) {
      if (vm.alive && vm.machine.role == Role::Worker && suffers(LastingFault::Refusal)) end(vm);
    }
    if (!struck && scenario.weather.moment <= until) {
      run_to(scenario.weather.moment);
      strike();
    }
    if (slowdown != 1 && scenario.weather.slow_until && *scenario.weather.slow_until <= until) {
      run_to(*scenario.weather.slow_until);
      set_slowdown(1);
    }
    now = until;
    if (!began) return;
    simulator.run_until(job_s(now));
    for (VirtualMachine& vm : machines) {
      if (!vm.alive || !vm.draining || vm.node < 0) continue;
      if (!vm.idle_since && simulator.is_idle(vm.node)) vm.idle_since = now;
      conduct.longest_idle_drain = std::max(conduct.longest_idle_drain, now - vm.idle_since.value_or(now));
      const bool is_read = scenario.drain_awaits_readers && vm.idle_since && has_reader_from(*vm.idle_since);
      if (!vm.drained_at && vm.idle_since && !is_read && scenario.faults.lasting != LastingFault::StuckDrains)
        vm.drained_at = now + drain_share_of_boot * scenario.boot;
      if (vm.drained_at && *vm.drained_at <= now) recorder.remove_node(vm.node, job_s(now), false);
    }
  }

  Scenario scenario;
  Workload workload;
  Recorder recorder{workload};
  Simulator simulator{workload, &recorder};
  Dice dice;
  Seconds now{};
  std::optional<Seconds> began;
  std::vector<VirtualMachine> machines;
  Seconds futile_since{};
  bool struck = false;
  double slowdown = 1;
  int nodes_lost = 0;
  bool blind = false;
  Conduct conduct;
};

class VirtualClock : public Clock {
 public:
  explicit VirtualClock(State& state) : state_(state) {}

  [[nodiscard]] UnixTime origin() const override { return 0; }
  [[nodiscard]] Seconds now() const override { return state_.now; }
  void sleep(Seconds time) override { state_.advance(state_.now + time); }
  [[nodiscard]] bool interrupted() const override { return false; }

 private:
  State& state_;
};

class VirtualCloud : public Provider {
 public:
  explicit VirtualCloud(State& state) : state_(state), faults_(state.scenario.faults) {}

  std::vector<Machine> list(const std::string& /*run*/) override {
    state_.maybe_fail(faults_.throttled);
    std::vector<Machine> listed;
    listed.reserve(state_.machines.size());
    for (VirtualMachine& vm : state_.machines) {
      vm.machine.up = vm.up_at <= state_.now;
      if (vm.alive && vm.listed_from <= state_.now) listed.push_back(vm.machine);
    }
    return listed;
  }

  std::optional<Ids> launch(const Order& order) override {
    state_.maybe_fail(faults_.throttled);
    if (faults_.sold_out.contains(order.type + (order.spot ? " spot" : "")))
      throw Shortage({.cause = "sold out"});
    if (!orders_.contains(order.token)) {
      if (faults_.lasting == LastingFault::NoWorkers && order.role == Role::Worker)
        throw Shortage({.cause = "the quota is used up"});
      if (state_.suffers(LastingFault::Refusal)) throw ServiceError({.cause = "the account is blocked"});
    }
    const auto [granted, fresh] = orders_.try_emplace(order.token);
    if (fresh) {
      const int count = faults_.shortage > 0 && state_.dice.chance(faults_.shortage)
                            ? state_.dice.below(order.count)
                            : order.count;
      for (int i = 0; i < count; ++i) granted->second.push_back(start_machine(order));
    }
    state_.maybe_fail(faults_.reply_lost);
    return granted->second;
  }

  void renew(const std::vector<std::string>& /*ids*/, UnixTime /*expires*/) override {
    state_.maybe_fail(faults_.throttled);
  }

  void release(const std::vector<std::string>& ids) override {
    state_.maybe_fail(faults_.throttled);
    for (const std::string& id : ids) {
      VirtualMachine& vm = state_.machine(id);
      if (state_.works(vm) && !state_.over() && !state_.recorder.trace().executors[vm.node].removed_s)
        ++state_.conduct.released_undrained;
      state_.end(vm);
    }
    state_.maybe_fail(faults_.reply_lost);
  }

 private:
  std::string start_machine(const Order& order) {
    const bool worker = order.role == Role::Worker;
    const Scenario& scenario = state_.scenario;
    Dice own{scenario.seed, worker ? ForFirstWorker + workers_launched_++ : ForMaster};
    VirtualMachine vm{.machine = {.id = std::to_string(state_.machines.size()),
                                  .token = order.token,
                                  .role = order.role,
                                  .type = order.type},
                      .launched_at = state_.now,
                      .up_at = state_.now + scenario.weather.boot * scenario.boot *
                                                own.between(1 - boot_variation, 1 + boot_variation),
                      .listed_from = state_.now + faults_.list_lag * own.between(0, 1),
                      .speed = own.chance(scenario.weather.straggler_share) ? straggler_speed : 1};
    if (scenario.nodes_at_hand > 0 &&
        (!worker || std::cmp_less_equal(workers_launched_, scenario.nodes_at_hand)))
      vm.up_at = state_.now;
    if (worker && own.chance(faults_.dud)) vm.up_at = Seconds::max();
    state_.machines.push_back(vm);
    const auto workers = std::ranges::count_if(
        state_.machines, [](const VirtualMachine& m) { return m.alive && m.machine.role == Role::Worker; });
    state_.conduct.most_workers = std::max(state_.conduct.most_workers, static_cast<int>(workers));
    state_.conduct.masters += worker ? 0 : 1;
    return vm.machine.id;
  }

  State& state_;
  const Faults& faults_;
  std::map<std::string, std::vector<std::string>> orders_;
  uint64_t workers_launched_ = 0;
};

class VirtualEngine : public Engine {
 public:
  explicit VirtualEngine(State& state) : state_(state) {}

  bool start(const Machine& /*master*/) override { return true; }

  void admit(const Machine& worker) override {
    state_.maybe_crash();
    state_.machine(worker.id).admitted = true;
    add_admitted();
  }

  void submit() override {
    state_.maybe_crash();
    if (state_.began) return;
    state_.began = state_.now;
    state_.recorder.trace().started_at = state_.now.count();
    first_workers_ = count_of(state_.machines) - 1;
    add_admitted();
  }

  JobStatus poll() override {
    state_.maybe_crash();
    const double chance = state_.scenario.faults.blind_spell;
    if (chance > 0 && state_.dice.chance(chance))
      blind_until_ = state_.now + state_.scenario.boot * state_.dice.between(0, 2);
    state_.blind = state_.now < blind_until_ || state_.suffers(LastingFault::HungMaster);
    if (state_.blind) throw TransientError({.cause = "a simulated blind spell"});
    JobStatus status{.outcome = state_.over() ? Outcome::Succeeded : Outcome::Unfinished,
                     .trace = &state_.recorder.trace()};
    for (const VirtualMachine& vm : state_.machines) {
      if (!vm.admitted || !vm.alive) continue;
      Worker& worker = status.workers[vm.machine.id];
      if (state_.works(vm))
        worker = {status.trace->executors[vm.node].removed_s ? WorkerState::Drained : WorkerState::Working,
                  vm.node};
    }
    return status;
  }

  void drain(const Machine& worker) override {
    state_.maybe_crash();
    VirtualMachine& vm = state_.machine(worker.id);
    if (std::exchange(vm.draining, true) || vm.node < 0) return;

    state_.simulator.drain(vm.node);
  }

  void forget(const std::string& /*machine*/) override {}
  void cancel() override {}
  std::optional<Trace> take_history() override { return state_.recorder.trace(); }

 private:
  /// Workers that were ordered with the job start their executors as the recorded ones did.
  void add_admitted() {
    if (!state_.began) return;
    const Workload& workload = state_.workload;
    const int slots = state_.scenario.slots_per_node;
    for (VirtualMachine& vm : state_.machines) {
      if (!vm.admitted || !vm.alive || vm.node >= 0) continue;
      const bool late = state_.job_s(vm.launched_at) > first_task_s(state_.recorder.trace());
      const int order = count_of(state_.recorder.trace().executors);
      const Node node{
          .slots = slots,
          .reduce_slots = workload.shape.reduce_slots_per_executor * workload.shape.executors_per_node,
          .storage_mb = slots * workload.shape.storage_mb_per_slot,
          .ready_s = std::max(
              state_.job_s(state_.now +
                           (vm.launched_at > state_.began ? state_.scenario.executor_start : Seconds{})),
              workload.join_s(order, std::max(order + 1, first_workers_))),
          .speed = vm.speed / state_.slowdown,
          .cold = late};
      vm.node = state_.recorder.add_node(state_.simulator, node);
    }
  }

  State& state_;
  Seconds blind_until_{};
  int first_workers_ = 0;
};

class VirtualJournal : public Journal {
 public:
  explicit VirtualJournal(State& state) : state_(state) {}

  void append(const Entry& entry) override {
    state_.maybe_crash();
    if (state_.suffers(LastingFault::FullDisk)) throw ServiceError({.cause = "the disk is full"});
    entries_.push_back(entry);
    bool shrinks = is<event::Draining>(entry.event);
    if (const auto* decided = std::get_if<event::Decided>(&entry.event)) {
      shrinks = decided->nodes < wanted_;
      wanted_ = decided->nodes;
    }
    if (shrinks && state_.blind) ++state_.conduct.let_go_blind;
    state_.maybe_crash();
  }

  [[nodiscard]] std::vector<Entry> entries() const override { return entries_; }

 private:
  State& state_;
  std::vector<Entry> entries_;
  int wanted_ = 0;
};

}  // namespace

struct World::Parts {
  explicit Parts(Scenario scenario) : state(std::move(scenario)) {}

  State state;
  VirtualClock clock{state};
  VirtualCloud cloud{state};
  VirtualEngine engine{state};
  VirtualJournal journal{state};
};

World::World(Scenario scenario) : parts_(std::make_unique<Parts>(std::move(scenario))) {}
World::~World() = default;

Clock& World::clock() { return parts_->clock; }
Provider& World::provider() { return parts_->cloud; }
Engine& World::engine() { return parts_->engine; }
Journal& World::journal() { return parts_->journal; }

Conduct World::conduct() const {
  Conduct conduct = parts_->state.conduct;
  conduct.launched = count_of(parts_->state.machines);
  conduct.running =
      static_cast<int>(std::ranges::count(parts_->state.machines, true, &VirtualMachine::alive));
  return conduct;
}

}  // namespace pacer
