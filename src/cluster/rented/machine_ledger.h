#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "control/policy.h"
#include "core/journal.h"

namespace pacer {

struct RentedMachine {
  enum class State { Booting, Working, Draining, Releasing, Released };

  std::string id;
  Role role = Role::Worker;
  State state = State::Booting;
  Seconds ordered_at{};
  Seconds granted_at{};
  std::optional<Seconds> joined_at;
  std::optional<Seconds> released_at;
  std::string type;
  bool spot = false;

  [[nodiscard]] bool in_use() const { return state == State::Booting || state == State::Working; }
  /// Its release has begun, or is over.
  [[nodiscard]] bool is_given_up() const { return state == State::Releasing || state == State::Released; }
  [[nodiscard]] bool is_kept_worker() const { return role == Role::Worker && !is_given_up(); }
};

struct PlacedOrder {
  Seconds at{};
  event::Ordered order;
};

/// Orders in a row that were not granted in full.
struct Shortages {
  int count = 0;
  Seconds last_answer{};
  bool ran_out = false;  ///< The last was short although any part of it would have done.
};

/// What a run's journal says of its machines. It changes through `apply` alone, so a restart gets it back
/// whole.
class MachineLedger {
 public:
  MachineLedger() = default;
  explicit MachineLedger(const std::vector<Entry>& entries);

  void apply(const Entry& entry);

  /// In the order of their grants. Once there are very many, released ones are dropped at the next order.
  [[nodiscard]] const std::vector<RentedMachine>& machines() const { return machines_; }
  [[nodiscard]] const RentedMachine* find(const std::string& id) const;
  [[nodiscard]] const RentedMachine* master() const;

  /// Orders whose outcome is not known yet.
  [[nodiscard]] const std::vector<PlacedOrder>& open_orders() const { return open_orders_; }
  [[nodiscard]] int orders_made() const { return static_cast<int>(orders_.size()); }

  /// Machines of open orders that have not shown up yet.
  [[nodiscard]] int awaited(Role role) const;
  [[nodiscard]] int workers_at_work() const;
  /// Workers that are booting, working or awaited.
  [[nodiscard]] int workers_in_use() const;
  /// Those, and the ones on their way out.
  [[nodiscard]] int workers_held() const;

  [[nodiscard]] const Shortages& shortages() const { return shortages_; }
  /// Spot workers that went without a drain.
  [[nodiscard]] int interruptions() const { return interruptions_; }
  /// The last change of type or market.
  [[nodiscard]] const std::optional<event::Switched>& switched() const { return switched_; }

  [[nodiscard]] double cost(const RunSpec& spec, Seconds now) const;
  /// Of the workers.
  [[nodiscard]] Seconds node_time(Seconds now) const;

 private:
  /// All that the bill needs of a released worker.
  struct PastWorker {
    std::string type;
    bool spot = false;
    double held_s = 0;

    auto operator<=>(const PastWorker&) const = default;
  };

  void note_order(const PlacedOrder& placed);
  void note_grant(const event::Granted& grant, Seconds at);
  void note_answer(const event::Answered& answer, Seconds at);
  void note_release(const event::Releasing& release);
  RentedMachine& move(const std::string& id, RentedMachine::State state);
  void drop_released();

  std::vector<RentedMachine> machines_;
  std::unordered_map<std::string, size_t> positions_;
  std::map<PastWorker, int> dropped_;
  std::vector<PlacedOrder> open_orders_;
  std::map<std::string, PlacedOrder> orders_;  ///< By token, as is the next.
  std::map<std::string, int> granted_;
  Shortages shortages_;
  int interruptions_ = 0;
  std::optional<event::Switched> switched_;
};

}  // namespace pacer
