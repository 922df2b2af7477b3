#include "session/run_lease.h"

#include "core/store_errors.h"
#include "io/files.h"
#include "io/http.h"

namespace pacer {
namespace {

std::filesystem::path stop_file_of(const std::filesystem::path& home, const std::string& run) {
  return home / ("run-" + url_escaped(run) + ".stop");
}

}  // namespace

RunLease::RunLease(const std::filesystem::path& home, Leases* leases, const std::string& run)
    : run_(run), stop_file_(stop_file_of(home, run)), leases_(leases), lock_(home, run) {
  if (!lock_.held()) return;
  std::error_code absent;
  std::filesystem::remove(stop_file_, absent);
  if (leases_ == nullptr) return;
  const std::string dead_holder = RunLock::note_in(home, run);
  lock_.leave_file(!dead_holder.empty());
  term_ = leases_->take(run, dead_holder);
  lock_.leave_file(false);
  if (term_) lock_.leave_note(leases_->own_id());
}

RunLease::~RunLease() {
  if (term_) leases_->release(*term_);
  std::error_code absent;
  if (lock_.held()) std::filesystem::remove(stop_file_, absent);
}

void RunLease::confirm() const {
  if (is_lost()) throw LeaseLost(run_);
}

bool RunLease::is_asked_to_stop() const {
  if (asks_itself_to_stop_) return true;
  std::error_code absent;
  return term_ ? leases_->stops_asked(*term_) > stops_heard_ : std::filesystem::exists(stop_file_, absent);
}

void RunLease::forget_the_asking() {
  asks_itself_to_stop_ = false;
  if (term_) stops_heard_ = leases_->stops_asked(*term_);
  std::error_code absent;
  std::filesystem::remove(stop_file_, absent);
}

std::optional<Holder> RunLease::holder_of(Services& services, const std::string& run) {
  Leases* leases = services.leases();
  const std::optional<Holder> holder = leases == nullptr ? std::nullopt : leases->holder_of(run);
  const bool died_here = holder && RunLock::note_in(services.home(), run) == holder->id &&
                         RunLock::is_free(services.home(), run);
  return died_here ? std::nullopt : holder;
}

bool RunLease::is_free(Services& services, const std::string& run) {
  if (!RunLock::is_free(services.home(), run)) return false;
  const std::optional<Holder> holder = holder_of(services, run);
  return !holder || holder->has_lapsed();
}

void RunLease::defer_to_its_holder(Services& services, const std::string& run, const IsGone& is_gone) {
  const std::optional<Holder> holder = holder_of(services, run);
  if (!holder || holder->id == services.leases()->own_id()) return;
  if (!holder->has_lapsed() || !is_gone(holder->address)) throw HeldElsewhere(holder->address);
}

void RunLease::ask_to_stop(Services& services, const std::string& run) {
  if (Leases* leases = services.leases()) return leases->ask_to_stop(run);
  replace_file(stop_file_of(services.home(), run), "");
}

}  // namespace pacer
