#pragma once

#include <optional>
#include <string>

#include "cluster/executors/tariff.h"
#include "core/run_digest.h"
#include "savings/appraisal.h"

namespace pacer::savings {

/// What one job's cores, memory or nodes cost by the hour.
class Rates {
 public:
  /// A priced type counts, unless the tariff is in another currency. `log` may be null.
  Rates(const Catalog& catalog, const Tariff& tariff, const std::string& type, const Trace* log);

  /// Empty without a price.
  [[nodiscard]] const std::string& currency() const { return currency_; }
  /// Nothing unless the job pays for whole nodes.
  [[nodiscard]] const std::optional<InstanceType>& node() const { return node_; }
  /// The same platform, with its workers on that type.
  [[nodiscard]] Rates on(const InstanceType& type) const;

  [[nodiscard]] Amount amount_of(const Holding& holding) const;
  /// One number to compare by, also where there is no price.
  [[nodiscard]] double weight_of(const Amount& amount) const;

 private:
  std::string currency_;
  Tariff shares_{.core_price = 0};
  std::optional<InstanceType> node_;
  double master_price_ = 0;
  PlatformTerms terms_;
  bool is_spot_ = false;
};

}  // namespace pacer::savings
