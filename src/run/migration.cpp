#include "run/migration.h"

#include <fmt/core.h>

#include "core/text.h"
#include "session/run_lock.h"

namespace pacer {

Migrated migrate(const MigrateRequest& request, const Services& services) {
  const std::filesystem::path& home = services.home();
  Services shared{std::make_shared<StorePlace>(home, request.to), {}, services.reporter(), services.actor()};
  Migrated result{shared.place().name()};
  if (!Store::exists_in(home)) {
    shared.store().check();
    services.reporter().note(fmt::format("{} has no store, so there is nothing to copy", home.string()));
    return result;
  }
  const Store own{home};
  for (const RunRecord& record : own.run_log().unfinished()) {
    if (!RunLock::is_free(home, record.id)) {
      throw InputError({"run " + record.id, "it is live, and the rest of it would not be copied",
                        "wait for its end, or stop it with 'pacer cancel'"});
    }
  }
  result.copied = own.copy_into(shared.store());
  shared.record_deed("migrated", "the store", counted(result.copied.history, "past run"));
  return result;
}

}  // namespace pacer
