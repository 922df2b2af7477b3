#include "run/handover.h"

#include <nlohmann/json.hpp>

#include "core/text.h"

namespace pacer {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Containers, cores_each, least_per_node, each_mb, spare_mb,
                                                used_mb)

namespace {

using Handover = nlohmann::json;

template <class Value>
Handover maybe(const std::optional<Value>& value) {
  return value ? Handover(*value) : Handover();
}

std::optional<double> maybe_number(const Handover& value) {
  return value.is_null() ? std::nullopt : std::optional{value.get<double>()};
}

Handover written(const InstanceType& type) {
  return {{"name", type.name},
          {"vcpus", type.vcpus},
          {"memory_gib", type.memory_gib},
          {"price", type.price_per_hour},
          {"spot_price", maybe(type.spot_price_per_hour)},
          {"disk_gb", type.local_disk_gb},
          {"architecture", type.architecture},
          {"priced", type.is_priced()},
          {"cost_unit", type.cost_unit},
          {"gpus", maybe(type.gpus)}};
}

InstanceType type_from(const Handover& type) {
  return {type.at("name"),
          type.at("vcpus"),
          type.at("memory_gib"),
          type.at("price"),
          maybe_number(type.at("spot_price")),
          type.at("disk_gb"),
          type.at("architecture"),
          type.value("cost_unit", type.at("priced").get<bool>() ? usual_currency : node_hours),
          maybe_number(type.value("gpus", Handover{}))};
}

Handover written(const RunSpec& spec) {
  Handover types = Handover::array({written(spec.type)});
  for (const InstanceType& type : spec.fallbacks) types.push_back(written(type));
  const Bill& bill = spec.bill;
  return {{"budget", maybe(spec.budget)},
          {"confidence", spec.confidence},
          {"min_nodes", spec.min_nodes},
          {"max_nodes", spec.max_nodes},
          {"types", types},
          {"slots_per_node", spec.slots_per_node},
          {"minimum_s", bill.minimum.count()},
          {"per_hour", bill.per_hour},
          {"master_type", bill.master_type ? written(*bill.master_type) : Handover()},
          {"surcharge", bill.surcharge},
          {"spot", bill.spot},
          {"boot_s", spec.boot.count()},
          {"join_s", spec.join.count()},
          {"exit_lag_s", spec.exit_lag.count()},
          {"period_s", spec.period.count()},
          {"bundled_nodes", spec.bundled_nodes},
          {"vcpu_quota", maybe(spec.vcpu_quota)}};
}

RunSpec spec_from(const Handover& saved) {
  const auto seconds = [&](const char* name) { return Seconds{saved.at(name).get<double>()}; };
  RunSpec spec{.budget = maybe_number(saved.at("budget")),
               .confidence = saved.at("confidence"),
               .min_nodes = saved.at("min_nodes"),
               .max_nodes = saved.at("max_nodes"),
               .type = type_from(saved.at("types").at(0)),
               .slots_per_node = saved.at("slots_per_node"),
               .bill = {.minimum = seconds("minimum_s"),
                        .per_hour = saved.at("per_hour"),
                        .surcharge = saved.at("surcharge"),
                        .spot = saved.at("spot")},
               .boot = seconds("boot_s"),
               .join = seconds("join_s"),
               .exit_lag = seconds("exit_lag_s"),
               .period = seconds("period_s"),
               .bundled_nodes = saved.at("bundled_nodes"),
               .vcpu_quota = maybe_number(saved.value("vcpu_quota", Handover{}))};
  if (!saved.at("master_type").is_null()) spec.bill.master_type = type_from(saved["master_type"]);
  for (size_t i = 1; i < saved["types"].size(); ++i) spec.fallbacks.push_back(type_from(saved["types"][i]));
  return spec;
}

Handover programs_of(const Site& site) {
  return {
      {"spark_home", site.spark_home}, {"hadoop_home", site.hadoop_home}, {"hadoop_conf", site.hadoop_conf}};
}

Site with_programs(Site site, const Handover& programs) {
  site.spark_home = programs.at("spark_home");
  site.hadoop_home = programs.at("hadoop_home");
  site.hadoop_conf = programs.at("hadoop_conf");
  return site;
}

std::vector<std::string> jobs_after(const ClusterLaunch& launch, size_t index) {
  std::vector<std::string> names;
  for (size_t later = index + 1; later < launch.jobs.size(); ++later)
    names.push_back(launch.jobs[later].job.planned.name);
  names.insert(names.end(), launch.lost_jobs.begin(), launch.lost_jobs.end());
  return names;
}

/// Release 69826c8 did not list them, but a batch's record has all of its names.
std::vector<std::string> later_jobs_in(const Handover& saved, const RunRecord& record) {
  if (saved.contains("later_jobs")) return saved["later_jobs"];
  if (record.job == saved.at("job").get<std::string>()) return {};
  const std::vector<std::string> all = split(record.job, ',');
  std::vector<std::string> later;
  for (size_t index = saved.at("jobs_before").get<size_t>() + 1; index < all.size(); ++index)
    later.emplace_back(trim(all[index]));
  return later;
}

}  // namespace

std::string handover_of(const ClusterLaunch& launch, size_t index) {
  const ScheduledJob& scheduled = launch.jobs[index];
  const PlannedJob& job = scheduled.job.planned;
  const Site& site = launch.engine.site;
  return Handover{{"config", launch.target.config_file},
                  {"terms", written(launch.spec)},
                  {"runtime", launch.engine.deployment},
                  {"containers", launch.engine.containers},
                  {"programs", programs_of(site)},
                  {"gateway", site.gateway ? programs_of(*site.gateway) : Handover{}},
                  {"node_cpu", maybe(launch.node_cpu)},
                  {"jobs_before", launch.jobs_before + index},
                  {"later_jobs", jobs_after(launch, index)},
                  {"job", job.name},
                  {"application", scheduled.job.unnamed_application},
                  {"input_mb", maybe(job.question.input_mb)},
                  {"input_factor", maybe(job.question.input_factor)},
                  {"parameters", job.question.parameters},
                  {"steer_to_s", scheduled.steer_to.count()},
                  {"deadline_s", scheduled.deadline.count()}}
      .dump(-1, ' ', false, Handover::error_handler_t::replace);
}

ClusterLaunch launch_from(const RunRecord& record, const FindTarget& find_target) {
  const Handover saved = Handover::parse(record.handover);
  const Question question{.input_mb = maybe_number(saved.at("input_mb")),
                          .parameters = saved.at("parameters"),
                          .input_factor = maybe_number(saved.value("input_factor", Handover{}))};
  const ScheduledJob job{.job = {.planned = {.name = saved.at("job"), .question = question},
                                 .unnamed_application = saved.at("application")},
                         .steer_to = Seconds{saved.at("steer_to_s").get<double>()},
                         .deadline = Seconds{saved.at("deadline_s").get<double>()}};

  const Target target = find_target(record.target, saved.at("config"));
  Site site = with_programs(target.site, saved.at("programs"));
  if (const Handover& gateway = saved.at("gateway"); !gateway.is_null())
    site.gateway = std::make_shared<const Site>(with_programs({.is_local = true}, gateway));
  return {.target = target,
          .spec = spec_from(saved.at("terms")),
          .policy = record.policy,
          .engine = {saved.at("runtime"), std::move(site), saved.at("containers")},
          .node_cpu = maybe_number(saved.at("node_cpu")),
          .jobs = {job},
          .lost_jobs = later_jobs_in(saved, record),
          .jobs_before = saved.at("jobs_before")};
}

}  // namespace pacer
