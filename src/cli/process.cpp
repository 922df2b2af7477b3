#include "cli/process.h"

#include <pwd.h>
#include <semaphore.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <mutex>
#include <string_view>
#include <thread>

#include "io/scratch.h"

namespace pacer {
namespace {

constexpr std::array stop_signals = {SIGINT, SIGTERM, SIGHUP};
constexpr unsigned longest_tidying_s = 30;

std::atomic<bool> stop_requested = false;
std::atomic<int> fatal_signal = 0;
sem_t fatal_signal_came;

/// A handler may not remove folders, so a thread does. Meanwhile the interrupted one must not fill them
/// again.
void wait_for_tidying(int number) {
  std::signal(number, SIG_DFL);
  fatal_signal = number;
  sem_post(&fatal_signal_came);
  // Another signal, such as the end of a child, cuts a sleep short.
  for (unsigned left_s = longest_tidying_s; left_s > 0;) left_s = sleep(left_s);
  std::raise(number);
}

void tidy_and_die() {
  while (sem_wait(&fatal_signal_came) != 0) continue;
  abandon_scratch_folders();
  std::raise(fatal_signal);
}

void catch_signals() {
  for (const int number : stop_signals) {
    const auto before = std::signal(number, [](int /*number*/) { stop_requested = true; });
    // Under nohup, a closed terminal must not stop the job.
    if (number == SIGHUP && before == SIG_IGN) std::signal(SIGHUP, SIG_IGN);
  }
  std::signal(SIGPIPE, SIG_IGN);
}

}  // namespace

Environment process_environment() {
  std::error_code folder_is_gone;
  Environment environment{.working_folder = std::filesystem::current_path(folder_is_gone)};
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (const size_t equals = text.find('='); equals != std::string_view::npos)
      environment.variables.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
  return environment;
}

Actor actor_in(const Environment& environment) {
  if (std::string served = environment.variable("PACER_STARTED_BY"); !served.empty())
    return {std::move(served), true};
  const passwd* user = getpwuid(geteuid());
  utsname computer{};
  uname(&computer);
  return {(user != nullptr ? user->pw_name : std::to_string(geteuid())) + "@" + computer.nodename};
}

void tidy_up_at_signals() {
  sem_init(&fatal_signal_came, 0, 0);
  std::thread{tidy_and_die}.detach();
  for (const int number : stop_signals) {
    if (std::signal(number, wait_for_tidying) == SIG_IGN) std::signal(number, SIG_IGN);
  }
}

void allow_all_open_files() {
  rlimit files{};
  if (getrlimit(RLIMIT_NOFILE, &files) != 0) return;
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
}

void Signals::expect() {
  static std::once_flag once;
  std::call_once(once, catch_signals);
}

bool Signals::has_come() const { return stop_requested; }

void Signals::forget() { stop_requested = false; }

}  // namespace pacer
