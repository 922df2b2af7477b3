#include "savings/rates.h"

namespace pacer::savings {
namespace {

constexpr double seconds_per_hour = 3600;

/// About what clouds ask, going by their types of one size with more and less memory.
constexpr double gib_for_the_price_of_a_core = 9;

}  // namespace

Amount& Amount::operator+=(const Amount& other) {
  core_hours += other.core_hours;
  gib_hours += other.gib_hours;
  money += other.money;
  return *this;
}

Amount Amount::operator-(const Amount& other) const {
  return {core_hours - other.core_hours, gib_hours - other.gib_hours, money - other.money};
}

Amount Amount::times(double factor) const {
  return {factor * core_hours, factor * gib_hours, factor * money};
}

Rates::Rates(const Catalog& catalog, const Tariff& tariff, const std::string& type, const Trace* log) {
  const InstanceType listed = catalog.describe(type);
  const Origin origin = log != nullptr ? log->origin : Origin{};
  const bool has_tariff = tariff.unit != core_hours;
  if (!listed.is_priced() || (has_tariff && tariff.unit != listed.cost_unit)) {
    if (has_tariff) std::tie(currency_, shares_) = std::tie(tariff.unit, tariff);
    return;
  }
  currency_ = listed.cost_unit;
  // Pods share their nodes, so each pays for its part of one.
  if (origin.platform == Platform::Kubernetes && listed.vcpus > 0) {
    const double core_price =
        listed.price_per_hour / (listed.vcpus + listed.memory_gib / gib_for_the_price_of_a_core);
    shares_ = {core_price, core_price / gib_for_the_price_of_a_core, currency_};
    return;
  }
  node_ = listed;
  const InstanceType* master = catalog.find(origin.master_type);
  master_price_ =
      origin.platform == Platform::Local ? 0 : (master != nullptr ? *master : listed).price_per_hour;
  terms_ = terms_of(origin.platform).value_or(PlatformTerms{});
  is_spot_ = origin.is_spot;
}

Rates Rates::on(const InstanceType& type) const {
  Rates moved = *this;
  moved.node_ = type;
  return moved;
}

Amount Rates::amount_of(const Holding& holding) const {
  double money = shares_.core_price * holding.core_s + shares_.gib_price * holding.gib_s;
  if (node_) {
    const double listed = node_->price_per_hour;
    const double paid = is_spot_ ? node_->spot_price_per_hour.value_or(listed) : listed;
    money =
        (paid + terms_.fee * listed) * holding.worker_s + (1 + terms_.fee) * master_price_ * holding.time_s;
    // Every node is paid for while it boots.
    if (holding.time_s > 0) money *= 1 + terms_.boot.count() / holding.time_s;
  }
  return Amount{holding.core_s, holding.gib_s, money}.times(1 / seconds_per_hour);
}

double Rates::weight_of(const Amount& amount) const {
  return currency_.empty() ? amount.core_hours + amount.gib_hours / gib_for_the_price_of_a_core
                           : amount.money;
}

}  // namespace pacer::savings
