#include "run/resume.h"

#include "core/errors.h"
#include "core/variant.h"
#include "io/patience.h"
#include "run/execution.h"
#include "run/runs.h"
#include "session/run_lease.h"

namespace pacer {

namespace {

/// A pacer that cannot see a job gives it up in the end, and the one that it would replace may still steer.
void require_its_machines_in_reach(const ClusterLaunch& launch, const std::string& id,
                                   const Services& services) {
  if (is<LocalMachines>(launch.target.machines))
    throw InputError(
        {id, "its machines are processes on another computer", "resume it where it was started"});
  const std::unique_ptr<Cloud> cloud = open_cloud(launch.target, launch.spec.type, services.home());
  for (const Machine& machine : persistently([&] { return cloud->list(id); })) {
    if (machine.role != Role::Master || !machine.up) continue;
    try {
      if (const std::shared_ptr<Host> host = cloud->connect(machine))
        (void)persistently([&] { return host->read("lease", 0); }, 2);
    } catch (const ServiceError& error) {
      throw ServiceError(
          {id,
           std::string{"its master cannot be reached from here, so the job is left alone: "} + error.what(),
           "resume it from a computer that has its SSH key and a route to it"});
    }
  }
}

}  // namespace

RunResult resume(const ResumeRequest& request, Services& services, Operator user) {
  const std::string& id = request.run_id;
  const std::optional<RunRecord> record = services.store().run_log().find(id);
  if (!record) {
    throw InputError(
        {id, "this store has no such run",
         "see 'pacer runs'; with the store gone, 'pacer cleanup --run' still releases its machines"});
  }
  if (record->state != RunState::Running)
    throw InputError({id, "it is over: " + name_of(record->state), "start the job again with pacer run"});
  if (is_attached(*record)) {
    throw InputError({id, "its cluster is not pacer's, and its job goes on at a safe size",
                      "'pacer serve', started again, takes over the jobs that report to it"});
  }
  if (record->handover.empty())
    throw InputError({id, "it runs no job of its own", "start the same command again, which takes it over"});

  ClusterLaunch launch = launch_from(*record, request.find_target);
  if (services.place().is_shared() && RunLease::is_free(services, id) &&
      !RunLock::was_left(services.home(), id))
    require_its_machines_in_reach(launch, id, services);
  if (RunLease::is_free(services, id)) services.record_deed("resumed", id, record->job);
  ScheduledJob& scheduled = launch.jobs.front();
  const std::string& name = scheduled.job.planned.name;
  PriceList prices;
  scheduled.job.predict_by(Fitter{services, prices, {.parallelism_follows_cluster = false}}.stored(name));
  if (!launch.lost_jobs.empty())
    services.reporter().warn("commands are not stored, so the batch's jobs after '" + name +
                             "' must be started again");
  return {{carry_out(launch, *record, request.webhook, services, user)}};
}

}  // namespace pacer
