#include "session/rental.h"

#include "io/patience.h"
#include "session/monitor.h"

namespace pacer {
namespace {

/// JVMs are slow to start on a busy machine, however quickly that machine came.
constexpr Seconds daemons_start_within{180};

}  // namespace

Seconds first_retry(Seconds poll) { return std::min(Seconds{2}, 4 * poll); }

Rental::Rental(Session& session, Target target, RunSpec spec)
    : session_(session),
      target_(std::move(target)),
      spec_(std::move(spec)),
      cloud_(open_cloud(target_, spec_.type, session.services().home())),
      fleet_(*cloud_, session.logbook(),
             {.store = session.services().store().id(),
              .run = session.record().id,
              .lease = target_.lease,
              .retry = first_retry(target_.poll),
              .order_timeout = target_.join_timeout,
              .target = target_.name}) {
  (void)persistently([&] { return cloud_->list(session.record().id); });
}

Usage Rental::usage() const {
  const Seconds now = session_.clock().now();
  return {cost_until(now), machines().node_time(now)};
}

ClusterOptions Rental::engine_options(Site site, std::optional<double> node_cpu) {
  site.can_shrink = can_shrink(target_.machines);
  const auto type_of = [this](const Machine& machine) {
    const RentedMachine* rented = machines().find(machine.id);
    return spec_.type_named(rented != nullptr ? rented->type : "");
  };
  return {.connect = [this](const Machine& machine) { return cloud_->connect(machine); },
          .site = std::move(site),
          .type_of = type_of,
          .node_cpu = node_cpu,
          .node_names = node_names_,
          .decommission = [this](const Machine& worker) { decommission(target_.machines, worker); }};
}

RentedOptions Rental::cluster_options(const RunSpec& spec) const {
  return {.spec = spec,
          .topology = target_.site.topology,
          .poll = target_.poll,
          .patience = {.join = target_.join_timeout, .start = daemons_start_within, .lease = target_.lease},
          .concurrency = {.for_each = each_index_at_once, .submission = std::launch::async}};
}

LoopOptions Rental::loop_options(const RunSpec& spec, Seconds sampling) {
  return session_.loop_options(spec, {.poll = target_.poll, .sampling = sampling, .loads = [this] {
                                        return loads_of(fleet_, *cloud_);
                                      }});
}

RentedCluster& Rental::open(std::unique_ptr<Engine> engine, RentedOptions options) {
  cluster_.reset();
  engine_ = std::move(engine);
  return reopen(std::move(options));
}

RentedCluster& Rental::reopen(RentedOptions options) {
  return cluster_.emplace(fleet_, *engine_, std::move(options));
}

void Rental::close(RunState state) {
  session_.lease().confirm();
  if (cluster_)
    cluster_->close();
  else
    fleet_.release_all();
  session_.end(state, usage());
}

}  // namespace pacer
