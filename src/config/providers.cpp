#include "config/providers.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "config/common_options.h"
#include "core/statistics.h"
#include "core/text.h"
#include "io/files.h"
#include "io/http.h"

namespace pacer {
namespace {

/// EC2 takes 16 KB of user data, and pacer's own part needs the rest.
constexpr size_t largest_user_data = 9000;
constexpr int most_cores = 1024;

std::string optional_key(const TargetReading& reading, const std::string& name,
                         const std::string& otherwise = "") {
  return reading.keys.key(name).trimmed().value_or(otherwise);
}

void insist_on(const TargetReading& reading, std::string name, const std::string& example) {
  if (reading.keys.is_blank()) return;
  std::ranges::replace(name, '-', '_');
  reading.provider.reject("this provider needs " + name,
                          fmt::format("add {} = {} to the target", name, example));
}

std::string required_key(const TargetReading& reading, const std::string& name, const std::string& example) {
  std::string value = optional_key(reading, name);
  if (value.empty()) insist_on(reading, name, example);
  return value;
}

std::vector<std::string> items_of(const Field& field) {
  return field.names().value_or(std::vector<std::string>{});
}

/// As an absolute path; empty if none is named.
std::string existing_file(const Field& field, const Environment& environment) {
  std::string path = field.trimmed().value_or("");
  if (path.empty()) return path;
  if (path.starts_with("~/")) path.replace(0, 1, environment.variable("HOME"));
  if (!std::filesystem::exists(environment.absolute(path)))
    field.reject("there is no file " + path, "give its path from the folder of pacer.toml");
  return environment.absolute(path);
}

bool has_public_address(const TargetReading& reading) {
  return reading.keys.key("address").choice({"private", "public"}, "kind of address").value_or("") ==
         "public";
}

RemoteOptions read_remote(const TargetReading& reading, const std::string& usual_user = "") {
  const Environment& environment = reading.environment;
  const Field work_dir = reading.keys.key("work-dir");
  RemoteOptions options{.ssh = {.config = existing_file(reading.keys.key("ssh-config"), environment),
                                .user = optional_key(reading, "user", usual_user),
                                .identity = existing_file(reading.keys.key("identity"), environment),
                                .state = home_in(environment) / "ssh"},
                        .work_dir = work_dir.trimmed().value_or("/var/tmp/pacer"),
                        .java_home = optional_key(reading, "java-home"),
                        .working_folder = environment.working_folder};
  if (!options.work_dir.starts_with('/'))
    work_dir.reject("it is not an absolute path", "write it like /var/tmp/pacer");
  return options;
}

BootPlan read_boot_plan(const TargetReading& reading, const Target& target, const RemoteOptions& remote) {
  const Field user_data = reading.keys.key("user-data");
  BootPlan plan{.work_dir = remote.work_dir,
                .spark_home = reading.keys.key("install").is_set() ? target.site.spark_home : "",
                .own_script = contents_of(existing_file(user_data, reading.environment))};
  const bool is_script = plan.own_script.empty() || plan.own_script.starts_with("#!");
  if (!is_script || plan.own_script.size() > largest_user_data) {
    user_data.reject(
        fmt::format("it must be a script of at most {} bytes that starts with #!", largest_user_data),
        "have a short one fetch the rest");
  }
  return plan;
}

Seconds usual_boot_with(const BootPlan& plan) { return Seconds{plan.takes_time() ? 300.0 : 120.0}; }

Aws read_aws(const TargetReading& reading) {
  const Field region = reading.keys.key("region");
  Aws aws{reading.environment, lower(region.trimmed().value_or("")), optional_key(reading, "profile")};
  if (aws.region().empty()) insist_on(reading, region.name(), R"("us-east-1")");
  if (aws.region() != url_escaped(aws.region()) || contains(aws.region(), "."))
    region.reject("it is no region's name", "write it like us-east-1");
  return aws;
}

void rent_from_price_list(const TargetReading& reading, const Aws& aws, Target& target) {
  target.region = aws.region();
  target.minimum_charge = Seconds{60};
  target.architecture = optional_key(reading, "arch", "x86_64");
}

InstanceType own_type(const TargetReading& reading, const std::string& name, std::optional<int> cores) {
  const auto price = reading.keys.key("price-per-hour").positive();
  const std::string currency = read_currency(reading.keys.key("currency"));
  return {.name = name,
          .vcpus = 1.0 * cores.value_or(1),
          .price_per_hour = price.value_or(1),
          .cost_unit = price ? currency : node_hours};
}

/// Workers of another size or cap are another type, so that their times are not mixed up.
void read_local(const TargetReading& reading, Target& target) {
  const int cores = reading.local.cores.value_or(reading.keys.key("cores").count(1, most_cores).value_or(1));
  std::string type = "local";
  if (cores > 1) type += fmt::format("-{}core", cores);
  if (reading.local.cpu) type += fmt::format("-{}cpu", *reading.local.cpu);
  target.only_type = {.name = type, .vcpus = 1.0 * cores};
  target.machines = LocalMachines{};
  target.boot = Seconds{20};
  target.poll = Seconds{0.5};
  target.join_timeout = Seconds{180};
}

void read_ssh(const TargetReading& reading, Target& target) {
  RemoteOptions remote = read_remote(reading);
  remote.ssh.knows_hosts = true;
  const Field listed = reading.keys.key("hosts");
  const std::vector<std::string> hosts = items_of(listed);
  const int masters = is<OwnCluster>(target.site.topology) ? 1 : 0;
  target.most_nodes = count_of(hosts) - masters;
  if (target.most_nodes < 1 && !reading.keys.is_blank()) {
    (listed.is_given() ? listed : reading.provider)
        .reject("there are too few hosts for a master and a worker",
                R"(list them like hosts = ["node1", "node2"])");
  }
  target.only_type = own_type(reading, target.name, reading.keys.key("cores").count(1, most_cores));
  target.machines = SshMachines{{hosts, remote.ssh, remote.work_dir}, remote};
  target.boot = Seconds{25};
  target.poll = Seconds{1};
  target.join_timeout = Seconds{180};
}

void read_exec(const TargetReading& reading, Target& target) {
  const ExecOptions commands{.list = required_key(reading, "list", R"("./machines.sh list")"),
                             .launch = required_key(reading, "launch", R"("./machines.sh launch")"),
                             .release = required_key(reading, "release", R"("./machines.sh release")"),
                             .renew = optional_key(reading, "renew"),
                             .folder = std::filesystem::path{target.config_file}.parent_path(),
                             .locks = home_in(reading.environment)};
  const auto cores = reading.keys.key("cores").count(1, most_cores);
  const InstanceType type = own_type(reading, target.name, cores);
  if (cores) target.only_type = type;
  target.machines = ExecMachines{commands, read_remote(reading)};
}

void read_ec2(const TargetReading& reading, Target& target) {
  RemoteOptions remote = read_remote(reading);
  Ec2Options options{.image = required_key(reading, "image", R"("ami-0123456789abcdef0")"),
                     .subnets = items_of(reading.keys.key("subnet")),
                     .security_groups = items_of(reading.keys.key("security-groups")),
                     .key_name = optional_key(reading, "key-name"),
                     .instance_profile = optional_key(reading, "instance-profile"),
                     .disk_gb = reading.keys.key("disk-gb").count(),
                     .public_address = has_public_address(reading),
                     .boot = read_boot_plan(reading, target, remote)};
  const Aws aws = read_aws(reading);
  if (reading.keys.key("install-s3").flag().value_or(true)) options.boot.s3_region = aws.region();
  remote.boot_wait = options.boot.takes_time() ? BootWait::Script : BootWait::CloudInit;
  rent_from_price_list(reading, aws, target);
  target.machines = Ec2Machines{aws, options, remote};
  target.boot = usual_boot_with(options.boot);
}

void read_openstack(const TargetReading& reading, Target& target) {
  RemoteOptions remote = read_remote(reading);
  const OpenStackOptions options{.cloud = optional_key(reading, "cloud"),
                                 .image = required_key(reading, "image", "the image's id"),
                                 .network = optional_key(reading, "network"),
                                 .key_name = optional_key(reading, "key-name"),
                                 .security_groups = items_of(reading.keys.key("security-groups")),
                                 .disk_gb = reading.keys.key("disk-gb").count(),
                                 .boot = read_boot_plan(reading, target, remote),
                                 .environment = reading.environment};
  if (options.boot.takes_time()) remote.boot_wait = BootWait::Script;
  target.machines = OpenStackMachines{options, remote};
  target.boot = usual_boot_with(options.boot);
}

void read_emr(const TargetReading& reading, Target& target) {
  const std::string cluster = optional_key(reading, "cluster");
  const bool is_new = cluster.empty();
  const EmrOptions options{
      .cluster = cluster,
      .release = is_new ? required_key(reading, "release", R"("emr-7.5.0")") : "",
      .service_role = optional_key(reading, "service-role", "EMR_DefaultRole"),
      .instance_profile = optional_key(reading, "instance-profile", "EMR_EC2_DefaultRole"),
      .subnet = optional_key(reading, "subnet"),
      .key_name = optional_key(reading, "key-name"),
      .log_uri = optional_key(reading, "log-uri"),
      .security_groups = items_of(reading.keys.key("security-groups")),
      .core_nodes = reading.keys.key("core-nodes").count().value_or(EmrOptions{}.core_nodes),
      .fleets = reading.keys.key("fleets").is_set(),
      .public_address = has_public_address(reading),
      .idle_timeout = target.lease};
  const Aws aws = read_aws(reading);
  rent_from_price_list(reading, aws, target);
  target.machines = EmrMachines{aws, options, read_remote(reading, "hadoop")};
  target.site.topology = ManagedYarn{target.site.resource_managers()};
  target.surcharge = terms_of(Platform::Emr)->fee;
  target.bundled_nodes = is_new ? options.core_nodes : 0;
  target.boot = is_new ? terms_of(Platform::Emr)->boot : Seconds{210};
  target.poll = Seconds{10};  // EMR throttles quickly.
  target.join_timeout = Seconds{1500};
}

}  // namespace

const std::vector<ProviderKind>& provider_kinds() {
  static const Site remote{.spark_home = "/opt/spark", .hadoop_home = "/opt/hadoop"};
  static const Site emr{
      .spark_home = "/usr/lib/spark", .hadoop_home = "/usr", .hadoop_conf = "/etc/hadoop/conf"};
  static const std::vector<ProviderKind> kinds = {{LocalMachines::provider, read_local, {.is_local = true}},
                                                  {SshMachines::provider, read_ssh, remote},
                                                  {ExecMachines::provider, read_exec, remote},
                                                  {Ec2Machines::provider, read_ec2, remote},
                                                  {EmrMachines::provider, read_emr, emr},
                                                  {OpenStackMachines::provider, read_openstack, remote}};
  return kinds;
}

}  // namespace pacer
