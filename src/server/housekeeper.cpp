#include "server/housekeeper.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "advise/jobs.h"
#include "config/targets.h"
#include "core/clock.h"
#include "core/text.h"
#include "io/http.h"
#include "io/secrets.h"
#include "server/launcher.h"
#include "session/run_lease.h"
#include "target/target.h"

namespace pacer {
namespace {

constexpr Seconds thinning_period{3600};
constexpr int samples_after_thinning = 100;
/// As many as a prediction reads.
constexpr int traces_after_thinning = 30;
constexpr Seconds orphan_search_period{2};
constexpr Seconds longest_pause_between_resumes{600};
constexpr size_t skips_told = 5;
const std::string seen_document = "seen files";

std::string place_for_display(const std::string& location) {
  return location.starts_with("http") && contains(location, "://") ? url_for_display(location) : location;
}

/// Nothing if another server is at it.
std::optional<Imported> import_from(const std::string& location, Services& services) {
  const std::string chore = "import-" + fingerprint_of(location).substr(0, 16);
  const RunLease lease{services, chore};
  if (!lease.held()) return std::nullopt;
  History history = services.store().history();
  const std::string seen_before = history.document(chore, seen_document).value_or("");
  SeenFiles seen{seen_before};
  Imported imported = import_runs({.locations = {location}}, services, &seen);
  // A place that is out of reach shows no files.
  if (const std::string text = seen.text(); !text.empty() && text != seen_before)
    history.keep_document(chore, seen_document, text);
  return imported;
}

}  // namespace

Housekeeper::Housekeeper(const ServeRequest& serve, const Services& services)
    : serve_(serve), services_(services) {
  for (const std::string& location : serve.chores.imports)
    routines_.emplace_back(serve.chores.import_period, [this, location] { import_news(location); });
  if (const std::optional<Seconds> age = serve.chores.thin_after)
    routines_.emplace_back(thinning_period, [this, age] { thin(*age); });
  if (services.place().is_shared())
    routines_.emplace_back(orphan_search_period, [this] { resume_orphans(); });
}

std::map<std::string, bool> Housekeeper::failing_imports() const {
  const std::scoped_lock lock{mutex_};
  return failing_imports_;
}

bool Housekeeper::stops_within(Seconds patience) {
  for (Routine& routine : routines_) (void)routine.stops_within({});
  return std::ranges::all_of(routines_, [&](Routine& routine) { return routine.stops_within(patience); });
}

void Housekeeper::import_news(const std::string& location) {
  Reporter& log = services_.reporter();
  const std::string place = place_for_display(location);
  Silence silence;
  Services services = services_.for_another_thread(silence);
  std::vector<Skipped> skipped;
  try {
    const Imported imported = import_from(location, services).value_or(Imported{});
    if (imported.imported > 0)
      log.note(fmt::format("imported {} from {}", counted(imported.imported, "run"), place));
    skipped = imported.skipped;
  } catch (const Error& error) {
    skipped = {{place, error.problem().cause, error.problem().remedy}};
  }
  for (const Skipped& one : skipped | std::views::take(skips_told))
    log.warn(fmt::format("not imported: {}: {}", one.path, one.in_words()));
  const std::scoped_lock lock{mutex_};
  failing_imports_[place] = std::ranges::count(skipped, place, &Skipped::path) > 0;
}

void Housekeeper::thin(Seconds age) try {
  Services services = services_.for_another_thread(services_.reporter());
  const RunLease lease{services, "thinning"};
  if (!lease.held()) return;
  const Thinned thinned =
      services.store().thin(unix_now() - age.count(), samples_after_thinning, traces_after_thinning);
  if (thinned.samples + thinned.traces == 0) return;
  services.reporter().note(fmt::format("thinned: {}, and the tasks of {}", counted(thinned.samples, "sample"),
                                       counted(thinned.traces, "log")));
} catch (const Error& error) {
  services_.reporter().warn(std::string{"old runs cannot be thinned: "} + error.what());
}

void Housekeeper::resume_orphans() {
  Services services = services_.for_another_thread(services_.reporter(), Seconds{});
  for (const RunRecord& record : services.store().run_log().unfinished()) {
    if (!record.is_served || is_attached(record) || record.handover.empty()) continue;
    if (record.target == local_target && !RunLock::was_left(services.home(), record.id)) continue;
    if (!RunLease::is_free(services, record.id)) continue;
    Retry& retry = retries_[record.id];
    if (unix_now() < retry.at) continue;
    retry = {unix_now() + retry.pause.count(), std::min(2 * retry.pause, longest_pause_between_resumes)};
    services.reporter().note(
        fmt::format("resuming run {} of '{}', whose pacer has died", record.id, record.job));
    start_resuming(record.id, serve_, services);
  }
}

}  // namespace pacer
