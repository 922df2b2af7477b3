#include "session/target_market.h"

#include <fmt/core.h>

#include <algorithm>

#include "cluster/rented/machine_ledger.h"
#include "core/statistics.h"
#include "core/text.h"
#include "core/variant.h"
#include "history/regions.h"
#include "io/patience.h"
#include "runtime/ledger.h"

namespace pacer {
namespace {

/// Runs that rent nothing, such as those of the hook's jobs, may be most of them.
constexpr int runs_searched = 10'000;
constexpr size_t runs_remembered = 10;

/// Empty if there is no telling: a dry run needs no credentials, and an older IAM policy lacks the action.
std::set<std::string> supported_types_of(const EmrMachines& emr, Reporter& reporter) try {
  return persistently([&] { return make_emr(emr.aws, emr.options)->supported_types(); }, 3);
} catch (const ServiceError& error) {
  reporter.warn(std::string{"EMR did not say which types it supports, so it may refuse the one chosen: "} +
                error.what());
  return {};
}

/// The first workers wait for the application to start once the master is up. Later ones do not.
Seconds wait_for_application(const std::vector<Entry>& entries, Seconds began) {
  const auto up =
      std::ranges::find_if(entries, [](const Entry& entry) { return is<event::MasterUp>(entry.event); });
  return up == entries.end() ? Seconds{} : std::max(Seconds{}, began - up->at);
}

}  // namespace

MarketRequest with_defaults_of(const Target& target, MarketRequest request) {
  if (!request.architecture) request.architecture = target.architecture;
  if (!request.bill.surcharge) request.bill.surcharge = target.surcharge;
  if (request.prices.region.empty() && is_region(target.region)) request.prices.region = target.region;
  return request;
}

Venue venue_of(const Target& target) {
  const bool is_own = is<OwnCluster>(target.site.topology) || is<ExistingSpark>(target.site.topology);
  const Platform yarn = is<EmrMachines>(target.machines) ? Platform::Emr : Platform::Yarn;
  return {.platform = is_own ? Platform::Standalone : yarn,
          .only_type = target.only_type,
          .minimum_charge = target.minimum_charge,
          .least_nodes = std::max(1, target.bundled_nodes),
          .most_nodes = target.most_nodes,
          .boot = [target](Services& services, const std::string& job, bool is_spot) {
            return learned_boot_times(services.store().run_log(), target, job, is_spot).boot;
          }};
}

Market fitted_to(const Target& target, Market market, const std::function<int()>& count_nodes_there) {
  market.min_nodes = std::max(market.min_nodes, target.bundled_nodes);
  if (market.max_nodes > target.most_nodes)
    market.max_nodes = std::min(market.max_nodes, target.most_nodes + count_nodes_there());
  market.max_nodes = std::max(market.min_nodes, market.max_nodes);
  return market;
}

std::vector<InstanceType> named_types(const Target& target, const MarketRequest& request, PriceList& prices) {
  if (target.only_type) return {*target.only_type};
  if (request.types.empty())
    throw InputError(
        {"--type", "there is no history to choose a type by", "name one, such as --type m5.xlarge"});
  std::vector<InstanceType> types;
  for (const std::string& name : request.types) {
    if (prices.catalog().find(name) == nullptr) {
      throw InputError({"--type", fmt::format("'{}' is not in the price list", name),
                        "name one that is, such as m5.xlarge, or give --catalog"});
    }
    types.push_back(prices.catalog().describe(name));
  }
  return types;
}

std::vector<InstanceType> rented_by(const Target& target, std::vector<InstanceType> types,
                                    const MarketRequest& request, Reporter& reporter) {
  const auto* emr = std::get_if<EmrMachines>(&target.machines);
  if (emr == nullptr) return types;
  const std::set<std::string> supported = supported_types_of(*emr, reporter);
  if (supported.empty()) return types;

  const auto check = [&](const std::string& option, const std::string& name) {
    if (supported.contains(lower(name))) return;
    throw InputError({option, fmt::format("EMR does not support {} with this release in this region", name),
                      "name one that 'aws emr list-supported-instance-types' lists; most begin at xlarge"});
  };
  for (const std::string& name : request.types) check("--type", name);
  if (request.bill.master_type) check("--master-type", *request.bill.master_type);
  std::erase_if(types, [&](const InstanceType& type) { return !supported.contains(lower(type.name)); });
  if (types.empty())
    throw InputError({.cause = "EMR supports none of the types that pass the filters",
                      .remedy = "loosen --families, or name a type, such as --type m5.xlarge"});
  return types;
}

BootTimes learned_boot_times(const RunLog& log, const Target& target, const std::string& job, bool is_spot) {
  std::vector<double> own_boots_s;
  std::vector<double> boots_s;
  std::vector<double> joins_s;
  std::vector<double> market_joins_s;
  std::vector<double> first_joins_s;
  for (const RunRecord& record : log.records(runs_searched)) {
    const bool enough =
        boots_s.size() >= runs_remembered && (record.job != job || own_boots_s.size() >= runs_remembered);
    if (record.target != target.name || enough) continue;
    const std::vector<Entry> entries = log.journal(record.id)->entries();
    const std::optional<Seconds> began = Ledger{entries}.began();
    if (!began) continue;
    // The hook's first job comes whenever it likes, and tells nothing of the boot.
    if (!record.handover.empty()) boots_s.push_back(began->count());
    if (record.job == job) own_boots_s.push_back(began->count());
    const MachineLedger ledger{entries};
    for (const RentedMachine& machine : ledger.machines()) {
      if (!machine.joined_at) continue;
      const double join_s = (*machine.joined_at - machine.ordered_at).count();
      const bool is_mid_job = machine.ordered_at > *began;
      if (is_mid_job) joins_s.push_back(join_s);
      if (is_mid_job && machine.spot == is_spot) market_joins_s.push_back(join_s);
      if (is_mid_job || record.handover.empty()) continue;
      const Seconds waited = *machine.joined_at > *began ? wait_for_application(entries, *began) : Seconds{};
      first_joins_s.push_back(join_s - waited.count());
    }
  }
  const Seconds boot =
      boots_s.empty() ? target.boot : Seconds{median(own_boots_s.empty() ? boots_s : own_boots_s)};
  for (const std::vector<double>& known_s : {market_joins_s, joins_s, first_joins_s}) {
    if (!known_s.empty()) return {boot, Seconds{median(known_s)}};
  }
  return {boot, std::max(boot, target.boot)};
}

}  // namespace pacer
