#pragma once

#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "control/policy.h"

namespace pacer {

struct JobEnding {
  Outcome outcome = Outcome::Unfinished;  ///< Unfinished if the user interrupted it.
  std::string failure;
  Seconds at{};
  std::optional<int> exit_status;  ///< Of a command that failed.
};

/// How this step's look at the job went.
enum class Sight {
  NotYet,  ///< There is nothing to look at so far.
  Clear,
  Missed,
};

/// A cluster and its job at one moment. Times count from the start of the run.
struct ClusterView {
  std::optional<JobEnding> ending;
  Sight sight = Sight::NotYet;
  bool is_current = false;      ///< Nothing is stale, so a decision may rest on it.
  bool is_read_seldom = false;  ///< Each missed reading counts.
  bool has_changed = false;     ///< By another's doing, so a decision is due at once.
  std::string trouble;          ///< The latest failure of a call.
  std::string notice;           ///< For the user, once for as long as it lasts.
  std::string ui;               ///< Where a browser on this computer finds the engine's own pages.

  std::vector<NodeView> nodes;   ///< Oldest first.
  const Trace* trace = nullptr;  ///< Null until the application starts. Valid until the next `observe`.
  std::optional<Seconds> began;  ///< Of the application, or of a shared cluster's first reading.
  std::optional<Service> service;
  bool can_drain = true;
};

/// What the loop wants of a cluster in one step.
struct Wish {
  int nodes = 0;
  bool is_budget_spent = false;  ///< Lost nodes are then replaced only as far as the job needs to go on.
  std::optional<Forecast> finish;
  int peak = 0;  ///< The most nodes that `finish` counts on, if that is more than `nodes`.

  // These come once, in the step of their decision.
  std::vector<std::string> retire;
  std::string reason;
  std::map<std::string, double> cores;
};

struct Headcount {
  int working = 0;
  int booting = 0;
};

/// The wish cannot be had as it stands: the cluster's `spec` has changed, and this size stands for it.
struct Substitution {
  int nodes = 0;
  std::string reason;
  int held = 0;  ///< Of those, the ones that are there already.
};

using ResizeResult = std::variant<Headcount, Substitution>;

/// From the start of the run until now, at the cluster's own tariff.
struct Usage {
  double cost = 0;
  Seconds node_time{};
};

/// What the loop steers, whoever owns the machines. It journals what it does, and one that is made on a
/// journal that is not empty takes over from there. A passing failure never leaves its calls.
class Cluster {
 public:
  virtual ~Cluster() = default;

  [[nodiscard]] virtual ClusterView observe() = 0;

  /// Moves towards the wish as far as it safely can now, and is called again at every step. It lets no node
  /// go unless the last view was clear and current.
  [[nodiscard]] virtual ResizeResult resize(const Wish& wish) = 0;

  /// Gives back all that pacer added. Throws ServiceError if some of it may be left.
  virtual void close() = 0;

  /// The limits and the kind of node that are in force now.
  [[nodiscard]] virtual const RunSpec& spec() const = 0;
  [[nodiscard]] virtual Usage usage() const = 0;
};

}  // namespace pacer
