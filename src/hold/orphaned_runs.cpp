#include "hold/orphaned_runs.h"

#include "session/run_lease.h"

namespace pacer {

void close_orphaned_runs(const std::string& target, Services& services) {
  RunLog log = services.store().run_log();
  for (RunRecord& record : log.unfinished()) {
    // A hold has no deadline, and `pacer run` leaves what it takes to resume.
    const bool is_hooked = record.deadline != Seconds{} && record.handover.empty();
    if (record.target != target || !is_hooked) continue;
    const RunLease lease{services, record.id};
    // It may have ended since it was listed.
    if (!lease.held() || log.find(record.id)->state != RunState::Running) continue;
    log.journal(record.id)->append(
        {record.elapsed, event::Warned{.text = "pacer died, so the job went on unsteered"}});
    record.state = RunState::Interrupted;
    record.ui.clear();
    log.save(record);
  }
}

}  // namespace pacer
