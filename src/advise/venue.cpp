#include "advise/venue.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.h"
#include "history/regions.h"
#include "plan/suitable_types.h"

namespace pacer {
namespace {

/// Empty if it holds the executors of all. A job's own command decides that for itself.
std::string first_misfit(const InstanceType& type, const std::vector<PlannedJob>& jobs) {
  for (const PlannedJob& job : jobs) {
    if (std::string why = why_unfit(type, job); !why.empty() && !job.slots_by_command) return why;
  }
  return "";
}

TypeChoice named_types(const std::vector<std::string>& names, const Catalog& catalog,
                       const std::vector<PlannedJob>& jobs) {
  TypeChoice choice;
  const Platform platform = platform_of(jobs.front());
  std::string misfit;
  for (const std::string& name : names) {
    const InstanceType type = catalog.describe(name);
    for (const PlannedJob& job : jobs) (void)job.predictor->experience().setup_for({.type = type});
    if (terms_of(platform) && !is_offered_on(type, platform))
      choice.notes.push_back(fmt::format("{} does not seem to offer {}", name_of(platform), type.name));
    misfit = first_misfit(type, jobs);
    if (misfit.empty())
      choice.types.push_back(type);
    else
      choice.notes.push_back(fmt::format("{} is left out: {}", type.name, misfit));
  }
  if (choice.types.empty())
    throw InputError(
        {.cause = misfit, .remedy = "choose a larger type, or run the job once with smaller executors"});
  return choice;
}

TypeChoice listed_types(const MarketRequest& request, const Catalog& catalog,
                        const std::vector<PlannedJob>& jobs) {
  const InstanceType& own = jobs.front().predictor->experience().latest().type;
  const bool asked_to_compare = !request.families.empty() || request.architecture;
  // Machines that no price list has, such as one's own, say nothing of those that it has.
  if (!own.name.empty() && !own.is_priced() && !asked_to_compare) return {{own}};

  TypeChoice choice;
  const std::string architecture =
      request.architecture == any_architecture ? "" : lower(request.architecture.value_or(""));
  for (InstanceType& type : suitable_types(catalog, jobs, {request.families, architecture})) {
    const bool is_a_change = !asked_to_compare && std::ranges::any_of(jobs, [&](const PlannedJob& job) {
      return is_foreign(type, job.predictor->experience());
    });
    (is_a_change ? choice.foreign : choice.types).push_back(std::move(type));
  }
  if (!choice.types.empty()) return choice;

  const auto ran_there = [&](const PlannedJob& job) {
    return !job.platform && job.predictor->experience().has_run_on(own.name);
  };
  if (asked_to_compare || !std::ranges::all_of(jobs, ran_there)) {
    throw InputError(
        {.cause = "no type in the price list passes the filters and can hold the job's executors",
         .remedy = "loosen --families or --arch (x86_64, arm64 or any), name types with --types, or give "
                   "another --catalog"});
  }
  return {
      .types = {own},
      .notes = {
          "no type in the price list suits the job's executors, platform and architecture, so it stays on "
          "its own machines; --catalog takes another list"}};
}

void refuse_mixed_units(std::vector<InstanceType> types, const MarketRequest& request,
                        const Catalog& catalog) {
  if (request.bill.master_type) types.push_back(catalog.describe(*request.bill.master_type));
  const auto other = std::ranges::adjacent_find(types, std::not_equal_to{}, &InstanceType::cost_unit);
  if (other == types.end()) return;
  throw InputError({.cause = fmt::format("the cost of {} is in {}, and that of {} in {}", other[0].label(),
                                         other[0].cost_unit, other[1].label(), other[1].cost_unit),
                    .remedy = "give --catalog a price list that has both, or leave one out"});
}

}  // namespace

std::string take_terms_of(const Origin& origin, const Catalog& catalog, bool is_priced,
                          MarketRequest& request) {
  const std::optional<PlatformTerms> terms = terms_of(origin.platform);
  if (!terms) return "";
  std::vector<std::string> taken;
  if (!request.boot) {
    request.boot = terms->boot;
    taken.push_back(fmt::format("a boot of {} (--boot)", format_duration(terms->boot)));
  }
  BillRequest& bill = request.bill;
  if (is_priced && !bill.surcharge) {
    bill.surcharge = terms->fee;
    taken.push_back(fmt::format("a fee of {:.0f}% (--surcharge)", 100 * terms->fee));
  }
  if (is_priced && !bill.master_type && catalog.find(origin.master_type) != nullptr) {
    bill.master_type = origin.master_type;
    taken.push_back(fmt::format("a driver of {} (--master-type)", origin.master_type));
  }
  if (is_priced && is_region(origin.region) && request.prices.region.empty() && !catalog.region.empty() &&
      catalog.region != origin.region)
    taken.push_back(
        fmt::format("the prices of {}, though it ran in {} (--region)", catalog.region, origin.region));
  const auto has_spot_price = [](const InstanceType& type) { return type.spot_price_per_hour.has_value(); };
  if (is_priced && origin.is_spot && !bill.spot && std::ranges::any_of(catalog.types, has_spot_price)) {
    bill.spot = true;
    taken.emplace_back("workers at spot prices");
  }
  return taken.empty()
             ? ""
             : fmt::format("the job ran on {}, so the plan has {}", name_of(origin.platform), join(taken));
}

TypeChoice choose_types(const MarketRequest& request, const Catalog& catalog,
                        const std::vector<PlannedJob>& jobs) {
  TypeChoice choice = request.types.empty() ? listed_types(request, catalog, jobs)
                                            : named_types(request.types, catalog, jobs);
  refuse_mixed_units(choice.types, request, catalog);
  return choice;
}

}  // namespace pacer
