#include "run/cleanup.h"

#include <fmt/core.h>

#include <set>
#include <thread>

#include "cluster/rented/machine_ledger.h"
#include "core/clock.h"
#include "core/text.h"
#include "core/variant.h"
#include "io/patience.h"
#include "run/runs.h"
#include "session/run_lease.h"

namespace pacer {
namespace {

constexpr int cleanup_attempts = 8;
/// A launch whose reply was lost may take this many polls to show in listings.
constexpr int polls_until_listed = 3;

/// What the store says of the runs that have not ended.
struct Unfinished {
  std::string store_id;
  std::vector<RunRecord> records;
  std::map<std::string, MachineLedger> machines;  ///< By run.
};

Unfinished unfinished_in(const Store& store) {
  Unfinished runs{store.id(), store.run_log().unfinished()};
  std::erase_if(runs.records, [](const RunRecord& record) {
    const bool is_pipeline_on_a_target = record.policy == pipeline_policy && record.target != attached_target;
    return is_attached(record) && !is_pipeline_on_a_target;
  });
  for (const RunRecord& record : runs.records)
    runs.machines[record.id] = MachineLedger{store.run_log().journal(record.id)->entries()};
  return runs;
}

class Cleanup {
 public:
  Cleanup(const CleanupRequest& request, Services& services) : request_(request), services_(services) {
    try {
      unfinished_ = unfinished_in(services.store());
      leases_ = services.leases();
    } catch (const ServiceError& error) {
      // A full disk is when machines are most likely to have been left.
      services.reporter().warn(fmt::format("{}; going by the machines' tags{}", error.what(),
                                           services.place().is_shared() ? "" : " and the runs' lock files"));
    }
  }

  /// After a failure, the lock files are all that a next try without a store has to go by.
  std::vector<Machine> run() {
    try {
      return release_leftovers();
    } catch (const std::exception&) {
      for (auto& [run, lock] : locks_) lock.leave_file();
      throw;
    }
  }

 private:
  std::vector<Machine> release_leftovers() {
    if (request_.mentions_other_targets) mention_other_targets();
    cloud_ = open_cloud(request_.target, {}, services_.home());
    const Given<std::string>& only_run = request_.only_run;
    if (only_run && !is_dead(*only_run)) {
      only_run.reject(fmt::format("a pacer is still steering {}", *only_run),
                      "stop that pacer with Ctrl-C or SIGTERM; it releases its machines");
    }
    const std::set<std::string> dead = dead_runs();

    // The journal knows of machines that listings may not show yet.
    std::set<std::string> ids;
    bool may_be_unlisted = false;
    for (const std::string& run : dead) {
      const MachineLedger& ledger = unfinished_.machines[run];
      may_be_unlisted = may_be_unlisted || !ledger.open_orders().empty();
      for (const RentedMachine& machine : ledger.machines()) {
        if (!machine.released_at) ids.insert(machine.id);
      }
    }
    if (!request_.dry_run) {
      // What was ordered and has not come would otherwise come later.
      for (const std::string& run : dead) persistently([&] { cloud_->withdraw_all(run); }, cleanup_attempts);
    }
    if (may_be_unlisted) std::this_thread::sleep_for(polls_until_listed * request_.target.poll);
    std::vector<Machine> found = leftovers();
    if (request_.dry_run) return found;

    for (const Machine& machine : found) ids.insert(machine.id);
    if (!ids.empty()) persistently([&] { release(ids); }, cleanup_attempts);
    mark_as_cleaned_up();
    return found;
  }

  void mention_other_targets() const {
    for (const RunRecord& record : unfinished_.records) {
      if (record.target == request_.target.name || !RunLease::is_free(services_, record.id)) continue;
      services_.reporter().warn(fmt::format("run {} is on another target; it needs: pacer cleanup --on {}",
                                            record.id, record.target));
    }
  }

  /// Its lease is held to the end, so that no run is taken over while its machines go.
  bool is_dead(const std::string& run) {
    if (!request_.only_run && leases_ != nullptr && !locks_.contains(run) && may_live_elsewhere(run))
      return false;
    if (!request_.dry_run)
      return locks_.try_emplace(run, services_.home(), leases_, run).first->second.held();
    return leases_ == nullptr ? RunLock::is_free(services_.home(), run) : RunLease::is_free(services_, run);
  }

  /// A colleague's pacer that has only lost the database goes on steering, and renews its machines six times
  /// in each of their leases.
  bool may_live_elsewhere(const std::string& run) {
    if (spared_.contains(run)) return true;
    const std::optional<Holder> holder = RunLease::holder_of(services_, run);
    if (holder && !holder->has_lapsed()) return true;
    const bool is_unfinished = std::ranges::count(unfinished_.records, run, &RunRecord::id) > 0;
    if (!holder && (!is_unfinished || RunLock::was_left(services_.home(), run))) return false;
    const Seconds lease = request_.target.lease;
    const UnixTime unrenewed = unix_now() + 2 * lease.count() / 3;
    const auto is_renewed = [&](const Machine& machine) {
      return machine.tags.expires > unrenewed || has_a_lease_after(unrenewed, machine);
    };
    const bool is_out_of_sight = is<LocalMachines>(request_.target.machines);
    if (!is_out_of_sight && (!holder || holder->silence > lease / 3) &&
        std::ranges::none_of(persistently([&] { return cloud_->list(run); }, cleanup_attempts), is_renewed))
      return false;
    services_.reporter().warn(
        fmt::format("run {0} is left alone: its pacer, on another computer, may only have lost the database. "
                    "If it is dead: "
                    "pacer cleanup --on {1} --run {0}",
                    run, request_.target.name));
    spared_.insert(run);
    return true;
  }

  std::set<std::string> dead_runs() {
    if (request_.only_run) return {*request_.only_run};
    std::set<std::string> dead;
    for (const RunRecord& record : unfinished_.records) {
      if (record.target == request_.target.name && is_dead(record.id)) dead.insert(record.id);
    }
    return dead;
  }

  [[nodiscard]] bool is_of_this_store(const Machine& machine) const {
    if (unfinished_.store_id.empty())
      return !services_.place().is_shared() && RunLock::was_left(services_.home(), machine.tags.run);
    return machine.tags.store == unfinished_.store_id;
  }

  /// A pacer that may not move a machine's tags still renews the lease on the machine itself.
  [[nodiscard]] bool has_a_lease_after(UnixTime time, const Machine& machine) const {
    try {
      const std::shared_ptr<Host> host = machine.up ? cloud_->connect(machine) : nullptr;
      return host && parse_number(trim(host->read("lease", 0))) > time;
    } catch (const Error&) {
      return false;
    }
  }

  std::vector<Machine> leftovers() {
    std::vector<Machine> found;
    std::vector<Machine> expired;
    for (Machine& machine : persistently([&] { return cloud_->list(""); }, cleanup_attempts)) {
      if (request_.only_run) {
        if (machine.tags.run == *request_.only_run) found.push_back(std::move(machine));
      } else if (is_of_this_store(machine)) {
        if (is_dead(machine.tags.run)) found.push_back(std::move(machine));
      } else if (machine.tags.expires <= unix_now()) {
        expired.push_back(std::move(machine));
      }
    }
    std::ranges::move(without_live_runs(std::move(expired)), std::back_inserter(found));
    return found;
  }

  /// One machine with a later lease shows that its whole run lives.
  [[nodiscard]] std::vector<Machine> without_live_runs(std::vector<Machine> expired) const {
    std::mutex mutex;
    std::set<std::string> live;
    each_at_once(expired, [&](const Machine& machine) {
      if (!has_a_lease_after(unix_now(), machine)) return;
      const std::scoped_lock lock{mutex};
      live.insert(machine.tags.run);
    });
    for (const std::string& run : live)
      services_.reporter().warn(fmt::format(
          "run {} is left alone: its tags have expired, but a pacer still renews its machines", run));
    std::erase_if(expired, [&](const Machine& machine) { return live.contains(machine.tags.run); });
    return expired;
  }

  void release(const std::set<std::string>& ids) {
    cloud_->release({ids.begin(), ids.end()});
    for (const Machine& machine : cloud_->list("")) {
      if (ids.contains(machine.id))
        throw TransientError({machine.id, "it is still listed after its release", "run cleanup again"});
    }
  }

  /// The store is asked anew: local machines may have been what filled its disk.
  void mark_as_cleaned_up() {
    try {
      RunLog log = services_.store().run_log();
      for (RunRecord& record : log.unfinished()) {
        const auto lock = locks_.find(record.id);
        const bool is_named_and_bare =
            request_.only_run && unfinished_.machines[record.id].orders_made() == 0;
        const bool is_released = record.target == request_.target.name || is_named_and_bare;
        if (!is_released || lock == locks_.end() || !lock->second.held()) continue;
        record.state = RunState::CleanedUp;
        log.save(record);
        services_.record_deed("cleaned up", record.id, record.job);
      }
    } catch (const ServiceError& error) {
      services_.reporter().warn(
          fmt::format("the machines are released, but their runs still show as crashed: {}", error.what()));
    }
  }

  const CleanupRequest& request_;
  Services& services_;
  Unfinished unfinished_;  ///< Empty if the store cannot be read.
  std::unique_ptr<Cloud> cloud_;
  Leases* leases_ = nullptr;
  std::map<std::string, RunLease> locks_;
  std::set<std::string> spared_;
};

}  // namespace

std::vector<Machine> clean_up(const CleanupRequest& request, Services& services) {
  return Cleanup{request, services}.run();
}

}  // namespace pacer
