#include "cloud/local_host.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <fstream>

#include "cloud/load.h"
#include "cloud/process_tree.h"
#include "cloud/scripts.h"
#include "core/errors.h"
#include "core/text.h"
#include "io/ports.h"
#include "io/subprocess.h"

namespace pacer {

namespace fs = std::filesystem;

namespace {

constexpr size_t most_read = size_t{2} << 20;
constexpr int killed_status = 128 + SIGKILL;

}  // namespace

void LocalHost::start(const Process& process) {
  if (fs::exists(folder_ / (process.name + ".started"))) return;
  Invocation invocation{
      .words = {"/bin/sh", "-c", machine_script(R"(start "$@")"), "sh", folder_ / process.name},
      .environment = process.environment};
  invocation.words.insert(invocation.words.end(), process.words.begin(), process.words.end());
  invocation.environment[machine_variable] = machine_;
  // The first may hold a password, and neither is meant for a job.
  for (const char* own : {"PACER_STORE", "PACER_STARTED_BY"}) invocation.environment[own] = "";
  if (const Completion done = run_program(invocation); done.status != 0)
    throw ServiceError({.where = process.name, .cause = done.err});
}

std::optional<int> LocalHost::number_in(const std::string& file) const {
  const auto number = parse_number(contents_of(folder_ / file));
  return number ? std::optional{static_cast<int>(*number)} : std::nullopt;
}

ProcessState LocalHost::state(const std::string& name) {
  if (!fs::exists(folder_ / (name + ".started"))) return {};
  // In this order: the waiting shell writes the status and then ends.
  const auto waiter = number_in(name + ".started");
  const bool waiter_gone = waiter && !belongs_to(*waiter, machine_);
  const auto status = number_in(name + ".exit");
  if (!status) return {true, waiter_gone ? std::optional{killed_status} : std::nullopt};
  const Seconds ago = fs::file_time_type::clock::now() - fs::last_write_time(folder_ / (name + ".exit"));
  return {true, status, std::max(0.0, ago.count())};
}

void LocalHost::signal(const std::string& name, const std::string& signal) {
  const auto process = number_in(name + ".pid");
  for (int number = 1; number < SIGSYS && process && belongs_to(*process, machine_); ++number) {
    if (signal == sigabbrev_np(number)) kill(*process, number);
  }
}

std::string LocalHost::read(const std::string& file, size_t offset) {
  std::error_code absent;
  const size_t size = fs::file_size(folder_ / file, absent);
  if (absent || size <= offset) return "";
  std::string bytes(std::min(most_read, size - offset), '\0');
  std::ifstream in{folder_ / file, std::ios::binary};
  in.seekg(static_cast<std::streamoff>(offset)).read(bytes.data(), std::ssize(bytes));
  bytes.resize(static_cast<size_t>(in.gcount()));
  return bytes;
}

void LocalHost::discard(const std::string& file, size_t bytes) {
  const int descriptor = open((folder_ / file).c_str(), O_WRONLY | O_CLOEXEC);
  // A file system that has no holes keeps the bytes, and nothing else comes of that.
  fallocate(descriptor, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, static_cast<off_t>(bytes));
  close(descriptor);
}

void LocalHost::write(const std::string& file, const std::string& text) {
  fs::create_directories((folder_ / file).parent_path());
  replace_file(folder_ / file, text);
}

std::vector<std::string> LocalHost::list(const std::string& subfolder) {
  std::vector<std::string> names;
  std::error_code absent;
  for (const auto& entry : fs::directory_iterator{folder_ / subfolder, absent})
    names.push_back(entry.path().filename());
  return names;
}

int LocalHost::free_port(int usual) {
  for (const int wish : {usual, 0}) {
    if (const int port = try_binding(address_, wish); port != 0) return port;
  }
  throw ServiceError({address_, "no port can be opened on it",
                      "check that the loopback interface is up and has all of 127.0.0.0/8"});
}

std::string LocalHost::url(int port) { return fmt::format("http://{}:{}", address_, port); }

void LocalHost::cap_cpu(double cores) {
  if (!cap_) {
    living_.emplace(folder_ / "cap.lock");
    // Unmarked, so that the cap never stops its own guard.
    const std::string guard = machine_script(R"(detached guard_cap "$@")");
    if (const Completion done = run_program({.words = {"/bin/sh", "-c", guard, "sh", machine_, folder_}});
        done.status != 0)
      throw ServiceError({.where = machine_, .cause = done.err});
    cap_ = cgroup_cap(machine_, folder_);
  }
  if (!cap_) cap_ = duty_cycle_cap(machine_);
  cap_->set(cores);
}

Load LocalHost::sample() {
  Load load = LoadMeter{}.load_in(contents_of("/proc/stat") + contents_of("/proc/loadavg") +
                                  contents_of("/proc/meminfo"));
  double used_s = 0;
  for (const pid_t process : processes_of(machine_)) used_s += std::max(0.0, cpu_time_s(process));
  const auto now = std::chrono::steady_clock::now();
  load.cpu = 0;
  if (last_use_) {
    const Seconds since = now - last_use_->at;
    load.cpu = std::clamp((used_s - last_use_->cpu_s) / since.count(), 0.0, 1.0);
  }
  last_use_ = CpuUse{now, used_s};
  return load;
}

}  // namespace pacer
