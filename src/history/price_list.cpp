#include "history/price_list.h"

#include <fmt/core.h>

#include <map>
#include <set>

#include "core/errors.h"
#include "core/text.h"
#include "core/units.h"
#include "history/columns.h"

namespace pacer {
namespace {

constexpr std::string_view built_in_text =
#include "built_in_prices.inc"
    ;
constexpr std::string_view built_in_date = "2025-06-01";

const std::vector<std::string> name_headers = {"instance_type", "API Name", "machine_type"};
const std::vector<std::string> price_headers = {"price_per_hour", "On Demand", "Linux On Demand cost",
                                                "Price"};

/// Of a list with several, if the user names none.
const std::vector<std::string> usual_regions = {"us-east-1", "us-central1", "eastus"};

std::string currency_in(const std::string& price) {
  static const std::map<std::string, std::string> signs = {
      {"€", "EUR"}, {"EUR", "EUR"}, {"£", "GBP"}, {"GBP", "GBP"}, {"¥", "JPY"}};
  for (const auto& [sign, currency] : signs) {
    if (contains(price, sign)) return currency;
  }
  return usual_currency;
}

class PriceColumns {
 public:
  explicit PriceColumns(const Table& table)
      : table_(table),
        numbers_(table),
        name_(required(name_headers)),
        vcpus_(required({"vcpus", "vcpu", "cpus", "cores"})),
        memory_(required({"memory_gib", "Instance Memory", "memory", "memory_gb"})),
        price_(required(price_headers)),
        spot_(find_column(table.header, {"spot_price_per_hour", "SpotPrice", "Linux Spot Minimum cost"})),
        disk_(find_column(table.header, {"local_disk_gb", "Instance Storage"})),
        architecture_(find_column(table.header, {"architecture", "Arch"})),
        gpus_(find_column(table.header, {"gpus", "AcceleratorCount"})),
        accelerator_(find_column(table.header, {"AcceleratorName"})),
        currency_(find_column(table.header, {"currency"})) {}

  [[nodiscard]] std::optional<InstanceType> type(const Row& row) const {
    // Google rents accelerators apart from machines, and SkyPilot gives each a row.
    const bool is_only_an_accelerator = accelerator_ && !row.cells[*accelerator_].empty() &&
                                        (row.cells[name_].empty() || is_blank(row.cells[vcpus_]));
    if (is_only_an_accelerator) return std::nullopt;
    if (row.cells[name_].empty()) numbers_.reject(row, name_, "the type's name");
    if (is_blank(row.cells[price_])) return std::nullopt;
    InstanceType type{.name = type_name_of(row.cells[name_]),
                      .vcpus = positive(row, vcpus_).value,
                      .memory_gib = memory_gib(row),
                      .price_per_hour = hourly(row, price_),
                      .cost_unit = currency_in(row.cells[price_])};
    if (currency_ && !is_blank(row.cells[*currency_])) type.cost_unit = currency_code(row, *currency_);
    type.gpus = least_gpus_of_type(type.name);
    // Not every accelerator is a GPU.
    const bool has_other_accelerators = accelerator_ && type.gpus == 0;
    if (gpus_ && !has_other_accelerators)
      type.gpus = std::max(0.0, numbers_.amount(row, *gpus_).value_or(Amount{}).value);
    if (spot_ && !is_blank(row.cells[*spot_])) type.spot_price_per_hour = hourly(row, *spot_);
    if (disk_) type.local_disk_gb = std::max(0.0, numbers_.amount(row, *disk_).value_or(Amount{}).value);
    if (architecture_) type.architecture = architecture_named(row.cells[*architecture_]);
    if (type.architecture.empty()) type.architecture = architecture_of_type(type.name);
    // An export lists a few types at no price, which means that they are not for rent by the hour.
    return type.price_per_hour > 0 ? std::optional{type} : std::nullopt;
  }

 private:
  [[nodiscard]] size_t required(const std::vector<std::string>& names) const {
    if (const auto column = find_column(table_.header, names)) return *column;
    throw InputError({table_.where(table_.header), fmt::format("there is no {} column", names.front()),
                      "a price list needs instance_type, vcpus, memory_gib and price_per_hour"});
  }

  [[nodiscard]] std::string currency_code(const Row& row, size_t column) const {
    const std::optional<std::string> code = currency_named(row.cells[column]);
    if (!code) numbers_.reject(row, column, "three letters, such as EUR,");
    return *code;
  }

  [[nodiscard]] Amount positive(const Row& row, size_t column) const {
    const auto amount = numbers_.amount(row, column);
    if (!amount || amount->value < 1e-3 || amount->value > 1e8)
      numbers_.reject(row, column, "a number above zero");
    return *amount;
  }

  [[nodiscard]] double memory_gib(const Row& row) const {
    const Amount amount = positive(row, memory_);
    // Price lists write GB for GiB.
    if (amount.unit.empty() || lower(amount.unit) == "gb") return amount.value;
    const auto unit_mb = parse_size_mb("1" + amount.unit);
    if (!unit_mb) numbers_.reject(row, memory_, "a size such as 16 or 16 GiB");
    return amount.value * (*unit_mb / mb_per_gib);
  }

  [[nodiscard]] double hourly(const Row& row, size_t column) const {
    static const std::vector<std::pair<std::string, double>> hours_in = {
        {"second", 1.0 / 3600}, {"minute", 1.0 / 60}, {"daily", 24},    {"day", 24},
        {"week", 168},          {"month", 730},       {"annual", 8760}, {"year", 8760}};
    const auto amount = numbers_.amount(row, column);
    if (!amount || amount->value < 0 || amount->value > 1e12)
      numbers_.reject(row, column, "a price such as 0.096");
    for (const auto& [period, hours] : hours_in) {
      if (contains(lower(amount->unit), period)) return amount->value / hours;
    }
    return amount->value;
  }

  const Table& table_;
  Numbers numbers_;
  size_t name_, vcpus_, memory_, price_;
  std::optional<size_t> spot_, disk_, architecture_, gpus_, accelerator_, currency_;
};

/// Returns the region that it kept; empty if the list names none.
std::string keep_one_region(Table& table, const std::string& asked) {
  const auto column = find_column(table.header, {"region"});
  if (!column) return "";
  std::set<std::string> regions;
  for (const Row& row : table.rows) regions.insert(lower(row.cells[*column]));
  if (regions.size() <= 1) return regions.empty() ? "" : *regions.begin();
  std::vector<std::string> wanted = usual_regions;
  wanted.insert(wanted.begin(), lower(asked));
  const auto region = std::ranges::find_if(
      wanted, [&](const std::string& name) { return !name.empty() && regions.contains(name); });
  if (region == wanted.end()) {
    throw InputError({table.source,
                      asked.empty() ? "it has several regions" : "it has no prices for " + asked,
                      "choose with --region: " + join({regions.begin(), regions.end()})});
  }
  std::erase_if(table.rows, [&](const Row& row) { return lower(row.cells[*column]) != *region; });
  return *region;
}

}  // namespace

Catalog read_price_list(Stream& stream, const std::string& source, const std::string& region) {
  auto table = read_table(table_text(stream), source, [](const Row& row) {
    return row.cells.size() > 1 && find_column(row, name_headers);
  });
  if (!table) {
    throw InputError({source, "it has no header with an instance_type column",
                      "a price list needs instance_type, vcpus, memory_gib and price_per_hour"});
  }
  Catalog catalog{.region = keep_one_region(*table, region)};
  const PriceColumns columns{*table};
  const bool by_zone = find_column(table->header, {"AvailabilityZone", "zone"}).has_value();
  std::map<std::string, InstanceType> types;
  std::set<std::string> currencies;
  for (const Row& row : table->rows) {
    const auto type = columns.type(row);
    if (!type) continue;
    InstanceType& kept = types.try_emplace(lower(type->name), *type).first->second;
    currencies.insert(type->cost_unit);
    if (kept.price_per_hour != type->price_per_hour && !by_zone) {
      throw InputError({table->where(row), fmt::format("{} has a second, different price", type->name),
                        "keep one row for each type"});
    }
    // Zones differ; a plan should hold in whichever one it gets.
    kept.price_per_hour = std::max(kept.price_per_hour, type->price_per_hour);
    kept.spot_price_per_hour = std::max(kept.spot_price_per_hour, type->spot_price_per_hour);
  }
  if (types.empty()) throw InputError({source, "it lists no type with a price", "fill in price_per_hour"});
  // A sign on some prices stands for those that have none.
  if (currencies.size() > 1) currencies.erase(usual_currency);
  if (currencies.size() > 1)
    throw InputError({source, "its prices are in " + join({currencies.begin(), currencies.end()}, " and "),
                      "write all of them in one currency"});
  for (auto& [name, type] : types)
    catalog.types.emplace_back(std::move(type)).cost_unit = *currencies.begin();
  return catalog;
}

Catalog built_in_price_list() {
  Catalog catalog = read_price_list(*open_bytes(std::string{built_in_text}), "the built-in price list");
  catalog.dated = built_in_date;
  catalog.region = usual_regions.front();
  return catalog;
}

}  // namespace pacer
