#include "config/targets.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.h"

namespace pacer {
namespace {

std::string server_url(const std::string& address) {
  std::string url{trim(address)};
  if (url.empty()) return url;
  if (!contains(url, "://")) url.insert(0, "http://");
  // What is copied from a browser goes on to a page of the ResourceManager.
  const size_t host = url.find("://") + 3;
  return without_end_slashes(url.substr(0, url.find("/cluster", host)));
}

Topology read_topology(Form& keys) {
  const Field spark_master = keys.key("spark-master");
  const ExistingSpark spark{spark_master.trimmed().value_or(""),
                            server_url(keys.key("spark-master-ui").text().value_or(""))};
  if (!spark.master.empty() && spark.master_ui.empty())
    spark_master.reject("its web address is needed too", R"(add spark_master_ui = "http://HOST:8080")");

  ExistingYarn yarn;
  keys.key("resource-manager").list().into(yarn.resource_managers);
  for (std::string& address : yarn.resource_managers) address = server_url(address);
  if (!yarn.resource_managers.empty()) return yarn;
  if (!spark.master.empty()) return spark;
  return OwnCluster{};
}

Site read_site(Form& keys, Site site) {
  keys.key("spark-home").trimmed().into(site.spark_home);
  keys.key("hadoop-home").trimmed().into(site.hadoop_home);
  keys.key("hadoop-conf").trimmed().into(site.hadoop_conf);
  site.history_server = server_url(keys.key("history-server").text().value_or(""));
  site.shared_dir = without_end_slashes(keys.key("shared-dir").trimmed().value_or(""));
  if (site.shared_dir.starts_with('/')) site.shared_dir.insert(0, "file://");
  site.topology = read_topology(keys);
  return site;
}

void read_time(const Field& field, Seconds& time) {
  field.duration().into(time);
  if (time <= Seconds{}) field.reject("it is zero", "give a longer time");
}

Target read_target(Form& keys, const ProviderKind& kind, const std::string& name, const RawRequest& raw,
                   LocalWorkers local) {
  const Field provider = keys.key("provider");
  Target target{.name = name, .config_file = raw.targets.file, .site = read_site(keys, kind.usual_site)};
  read_time(keys.key("lease"), target.lease);
  kind.read({keys, provider, raw.environment, local}, target);
  read_time(keys.key("boot"), target.boot);
  read_time(keys.key("poll"), target.poll);
  read_time(keys.key("join-timeout"), target.join_timeout);
  return target;
}

Settings table_of(const std::string& name, const TargetTables& tables) {
  if (const auto found = tables.by_name.find(lower(name)); found != tables.by_name.end())
    return found->second;
  if (lower(name) == local_target) {
    Settings table;
    table.set("provider", {{LocalMachines::provider}, "--on"});
    return table;
  }
  std::vector<std::string> names = {local_target};
  for (const auto& [known, table] : tables.by_name) names.push_back(known);
  throw InputError({"--on", fmt::format("there is no target '{}'", name),
                    fmt::format("use {}, or add [targets.NAME] to pacer.toml", join(names))});
}

const ProviderKind& provider_in(const Settings& table, const std::string& target) {
  std::vector<std::string> names;
  for (const ProviderKind& kind : provider_kinds()) {
    if (kind.name == lower(trim(table.text("provider").value_or("")))) return kind;
    names.push_back(kind.name);
  }
  throw InputError({table.has("provider") ? table.where("provider") : "targets." + target,
                    "it names no provider that pacer has", "set provider to one of: " + join(names)});
}

void refuse_unknown_keys(const Settings& table, const ProviderKind& kind) {
  const std::vector<std::string> known = names_of(target_keys(kind));
  for (const auto& [name, setting] : table.all()) {
    if (std::ranges::count(known, name) > 0) continue;
    std::string list = join(known);
    std::ranges::replace(list, '-', '_');
    table.reject(name, fmt::format("a target of {} has no such key", kind.name), "use: " + list);
  }
}

}  // namespace

std::vector<OptionKind> target_keys(const ProviderKind& kind) {
  return declared_by([&](Form& blank) { return read_target(blank, kind, "", {}, {}); });
}

Target target_named(const std::string& name, const RawRequest& raw, LocalWorkers local) {
  const Settings table = table_of(name, raw.targets);
  const ProviderKind& kind = provider_in(table, name);
  refuse_unknown_keys(table, kind);
  Form keys{table};
  return read_target(keys, kind, lower(name), raw, local);
}

std::optional<int> read_node_cores(Form& form) {
  return form.option("node-cores", "N", "Cores of a local worker (1)").count(1, 1024);
}

Given<double> read_node_cpu(Form& form) {
  return form.option("node-cpu", "CORES", "Cap each local worker's CPU, such as 0.3").positive();
}

}  // namespace pacer
