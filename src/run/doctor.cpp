#include "run/doctor.h"

#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>
#include <filesystem>

#include "advise/train.h"
#include "core/clock.h"
#include "core/errors.h"
#include "core/statistics.h"
#include "core/text.h"
#include "engine/spark_home.h"
#include "io/patience.h"
#include "io/subprocess.h"
#include "run/runs.h"
#include "target/engines.h"

namespace pacer {
namespace {

constexpr double least_free_mb = 1000;
constexpr rlim_t least_open_files = 1024;

Finding finding(const std::string& subject, Finding::Grade on_failure,
                const std::function<std::string()>& look) {
  try {
    return {.subject = subject, .text = look()};
  } catch (const Unchecked& error) {
    return {subject, Finding::Grade::Absent, error.what(), error.problem().remedy};
  } catch (const Error& error) {
    return {subject, on_failure, error.what(), error.problem().remedy};
  } catch (const std::exception& error) {
    return {subject, on_failure, error.what()};
  }
}

std::string java_version(const Environment& environment) {
  require_java(environment);
  const std::string home = environment.variable("JAVA_HOME");
  for (const std::string& line :
       split(run_program({.words = {home.empty() ? "java" : home + "/bin/java", "-version"}}).err, '\n')) {
    if (contains(line, " version \"")) return line;
  }
  throw ServiceError({.cause = "it does not start", .remedy = "check JAVA_HOME and JAVA_TOOL_OPTIONS"});
}

std::string look_at_store(Services& services) {
  check_store(services.store());
  const int jobs = count_of(services.store().history().jobs());
  if (services.place().is_shared())
    return fmt::format("{}: {}", services.place().name(), counted(jobs, "job"));
  const double free_mb =
      static_cast<double>(std::filesystem::space(services.home()).available) / bytes_per_mb;
  if (free_mb < least_free_mb)
    throw ServiceError({services.home(), "only " + format_size(free_mb) + " is free",
                        "make room, or set PACER_HOME to another disk"});
  return fmt::format("{}: {}, {} free", services.home().string(), counted(jobs, "job"), format_size(free_mb));
}

std::string look_at_runs(Services& services) {
  const std::vector<RunRecord> records = services.store().run_log().unfinished();
  for (const RunRecord& record : records) {
    if (as_it_stands(record, services).state == RunState::Crashed)
      throw ServiceError(
          {record.id, "its pacer has died, and it may have left machines",
           fmt::format("pacer resume {}, or pacer cleanup --on {}", record.id, record.target)});
  }
  return fmt::format("{} live, none crashed", records.size());
}

std::string look_at_limits() {
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  if (files.rlim_cur < least_open_files)
    throw ServiceError({.cause = fmt::format("only {} files may be open", files.rlim_cur),
                        .remedy = "raise it: ulimit -n 4096"});
  return fmt::format("{}, {} open files", counted(std::thread::hardware_concurrency(), "core"),
                     files.rlim_cur);
}

std::string look_at_target(const Target& target, const Services& services) {
  if (!is<LocalMachines>(target.machines) && !find_program(services.environment(), "ssh"))
    throw ServiceError({.cause = "ssh is not installed", .remedy = "install openssh-client"});
  const std::unique_ptr<Cloud> cloud = open_cloud(target, {}, services.home());
  const std::vector<Machine> machines = persistently([&] { return cloud->list(""); }, 2);
  const auto expired = std::ranges::count_if(
      machines, [](const Machine& machine) { return machine.tags.expires < unix_now(); });
  if (expired > 0)
    throw ServiceError({.cause = counted(expired, "machine") + " past their expiry",
                        .remedy = "pacer cleanup --on " + target.name});
  const int there = nodes_there(target);
  return fmt::format("{} answers, with {} of pacer's{}", provider_of(target.machines),
                     counted(count_of(machines), "machine"),
                     there > 0 ? "; its cluster has " + counted(there, "node") : "");
}

}  // namespace

std::vector<Finding> examine(const DoctorRequest& request, Services& services) {
  using enum Finding::Grade;
  const Environment& environment = services.environment();
  std::vector<Finding> findings = {
      finding("store", Broken, [&] { return look_at_store(services); }),
      finding("runs", Broken, [&] { return look_at_runs(services); }),
      finding("limits", Broken, look_at_limits),
      finding("Java", Absent, [&] { return java_version(environment); }),
      finding("Spark", Absent,
              [&] { return local_site(Deployment::SparkStandalone, environment).spark_home; }),
      finding("Hadoop", Absent, [&] { return local_site(Deployment::MapReduce, environment).hadoop_home; }),
      finding("trainer", Absent, [&] { return require_trainer(environment).string(); })};
  for (const std::string& name : request.targets) {
    std::vector<AccountCheck> checks;  // None for a target that does not answer: all would say the same.
    findings.push_back(finding("target " + name, Broken, [&] {
      const Target target = request.read_target(name);
      std::string text = look_at_target(target, services);
      checks = account_checks(target.machines, lower(target.architecture.value_or("")));
      return text;
    }));
    for (const AccountCheck& check : checks)
      findings.push_back(finding(fmt::format("target {}: {}", name, check.subject), Broken, check.look));
  }
  return findings;
}

}  // namespace pacer
