#pragma once

#include <optional>
#include <string>
#include <vector>

#include "advise/services.h"
#include "core/bill.h"
#include "core/given.h"
#include "plan/plan.h"

namespace pacer {

struct PriceSource {
  std::optional<std::string> file;  ///< Else the built-in list.
  std::string region;
};

/// Read at its first use: a cluster of one's own machines needs none.
class PriceList {
 public:
  explicit PriceList(PriceSource source = {}) : source_(std::move(source)) {}
  /// For a source with a region. `reporter` is told if other prices stand in for that one's.
  PriceList(PriceSource source, Reporter& reporter) : source_(std::move(source)), reporter_(&reporter) {}

  [[nodiscard]] Catalog& catalog();

 private:
  [[nodiscard]] Catalog read() const;
  void check_region(const Catalog& listed) const;

  PriceSource source_;
  Reporter* reporter_ = nullptr;
  std::optional<Catalog> catalog_;
};

struct BillRequest {
  bool per_hour = false;
  std::optional<Seconds> minimum;
  std::optional<double> surcharge;
  bool spot = false;
  Given<std::string> master_type;
};

[[nodiscard]] Bill bill_of(const BillRequest& request, Seconds usual_minimum, PriceList& prices,
                           Reporter& reporter);

inline const std::string any_architecture = "any";

/// What the user says of the machines that may be rented.
struct MarketRequest {
  PriceSource prices;
  BillRequest bill;
  Given<int> nodes;
  Given<int> min_nodes = 1;
  Given<int> max_nodes;
  Given<double> vcpu_quota;
  std::optional<Seconds> boot;
  std::vector<std::string> types;
  std::vector<std::string> families;
  std::optional<std::string> architecture;
};

/// For what the user leaves out, which differs by use case and by target.
struct UsualMarket {
  int max_nodes = 0;
  Seconds boot{};
  Seconds minimum_charge{};
};

/// Everything but its types.
[[nodiscard]] Market market_of(const MarketRequest& request, const UsualMarket& usual, PriceList& prices,
                               Reporter& reporter);

}  // namespace pacer
