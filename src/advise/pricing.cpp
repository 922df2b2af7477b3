#include "advise/pricing.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.h"
#include "history/price_list.h"
#include "history/regions.h"

namespace pacer {

Catalog& PriceList::catalog() {
  if (catalog_) return *catalog_;
  Catalog listed = read();
  check_region(listed);
  return catalog_.emplace(std::move(listed));
}

void PriceList::check_region(const Catalog& listed) const {
  const std::string region = lower(trim(source_.region));
  if (region.empty() || region == listed.region) return;
  if (!is_region(region)) {
    throw InputError({"--region", fmt::format("'{}' is no region of Amazon, Google or Azure", source_.region),
                      "write it like us-east-1, europe-west4 or westeurope"});
  }
  // A list that names no region is the user's own, for wherever they rent.
  if (reporter_ == nullptr || listed.region.empty()) return;
  reporter_->warn(
      fmt::format("{} has no prices for {}, so those of {} are used; give --catalog a list that has them",
                  source_.file.value_or("the built-in price list"), region, listed.region));
}

Catalog PriceList::read() const {
  if (!source_.file) return built_in_price_list();
  try {
    return read_price_list(*open_file(*source_.file), *source_.file, source_.region);
  } catch (const InputError& error) {
    if (!error.problem().where.empty()) throw;
    throw InputError({*source_.file, error.problem().cause, error.problem().remedy});
  }
}

Bill bill_of(const BillRequest& request, Seconds usual_minimum, PriceList& prices, Reporter& reporter) {
  Bill bill{.minimum = request.minimum.value_or(usual_minimum),
            .per_hour = request.per_hour,
            .surcharge = request.surcharge.value_or(0),
            .spot = request.spot};
  if (const Given<std::string>& name = request.master_type) {
    if (prices.catalog().find(*name) == nullptr)
      name.reject(fmt::format("'{}' is not in the price list", *name),
                  "check its spelling, or give --catalog");
    bill.master_type = prices.catalog().describe(*name);
  }
  const auto has_spot_price = [](const InstanceType& type) { return type.spot_price_per_hour.has_value(); };
  if (bill.spot && std::ranges::none_of(prices.catalog().types, has_spot_price)) {
    reporter.warn(
        "the price list has no spot prices, so costs are on-demand ones; give --catalog a list with "
        "spot_price_per_hour");
  }
  return bill;
}

Market market_of(const MarketRequest& request, const UsualMarket& usual, PriceList& prices,
                 Reporter& reporter) {
  const int least = *request.min_nodes;
  const int most =
      request.max_nodes.value_or(std::max({usual.max_nodes, least, request.nodes.value_or(least)}));
  if (least > most) {
    request.min_nodes.reject(fmt::format("it is {}, above the most nodes ({})", least, most),
                             "lower it, or raise max-nodes");
  }
  if (request.nodes && (*request.nodes > most || *request.nodes < least)) {
    request.nodes.reject(fmt::format("{} is outside the limits of {} to {}", *request.nodes, least, most),
                         "change it, min-nodes or max-nodes");
  }
  return {.min_nodes = least,
          .max_nodes = most,
          .vcpu_quota = request.vcpu_quota,
          .boot = request.boot.value_or(usual.boot),
          .bill = bill_of(request.bill, usual.minimum_charge, prices, reporter)};
}

}  // namespace pacer
