#include "cli/wrapped_command.h"

#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstring>

#include "cloud/process_tree.h"
#include "core/text.h"
#include "io/subprocess.h"

namespace pacer {
namespace {

constexpr std::array passed_signals = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2};
constexpr int status_of_a_signal = 128;
constexpr int status_if_it_cannot_start = 126;

std::atomic<pid_t> signalled_process = 0;
std::atomic<bool> was_signalled_to_end = false;
/// Once the command has one, a second wish to end cuts pacer's own last work short.
std::atomic<int> status_at_the_end = -1;

void pass_on(int number, siginfo_t* sender, void* /*context*/) {
  const int error_before = errno;
  const bool asks_again = number != SIGUSR1 && number != SIGUSR2 && was_signalled_to_end.exchange(true);
  if (asks_again && status_at_the_end >= 0) _exit(status_at_the_end);
  // Keys on a terminal signal the whole process group, so the command has had those.
  const bool came_from_a_key = sender->si_code == SI_KERNEL && number != SIGHUP;
  if (const pid_t process = signalled_process; process > 0 && !came_from_a_key) kill(process, number);
  errno = error_before;
}

/// One that was ignored, as under nohup, stays so for pacer and for the command.
void pass_signals_on() {
  for (const int number : passed_signals) {
    struct sigaction action {};
    sigaction(number, nullptr, &action);
    if (action.sa_handler == SIG_IGN) continue;
    action.sa_sigaction = pass_on;
    action.sa_flags = SA_SIGINFO | SA_RESTART;
    sigaction(number, &action, nullptr);
  }
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGCHLD, SIG_DFL);  // If it were ignored, the command's status would be lost.
}

std::vector<char*> as_c_array(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

bool stdout_is_stderr() {
  struct stat out {};
  struct stat err {};
  return fstat(STDOUT_FILENO, &out) == 0 && fstat(STDERR_FILENO, &err) == 0 && out.st_dev == err.st_dev &&
         out.st_ino == err.st_ino;
}

}  // namespace

std::filesystem::path program_of(const std::vector<std::string>& words, const Environment& environment) {
  const std::string& name = words.front();
  if (const auto program = find_program(environment, name)) return *program;
  if (std::filesystem::is_regular_file(environment.absolute(name))) {
    throw InputError({name, "it is a file, but no program that can be run by that name",
                      "make it executable and write it with its folder, or put its interpreter before it"});
  }
  throw InputError({name, "no such program", "install it, or put it on PATH"});
}

WrappedCommand::WrappedCommand(const std::vector<std::string>& words, const Environment& environment,
                               Stdout output)
    : errors_(STDERR_FILENO) {
  // A name with a slash stays as it was typed, since a script sees it as $0.
  const std::string found = program_of(words, environment);
  const std::string program = contains(words.front(), "/") ? words.front() : found;
  std::vector<std::string> arguments = words;
  std::vector<std::string> variables;
  variables.reserve(environment.variables.size());
  for (const auto& [name, value] : environment.variables) variables.push_back(join({name, value}, "="));
  const std::vector<char*> argument_array = as_c_array(arguments);
  const std::vector<char*> variable_array = as_c_array(variables);

  // Where both streams go through one relay, their order is kept.
  if (output == Stdout::Shared && !(errors_.inlet() != STDERR_FILENO && stdout_is_stderr()))
    output_.emplace(STDOUT_FILENO);
  process_ = fork();
  if (process_ < 0) throw ServiceError({words.front(), std::strerror(errno)});
  if (process_ == 0) {
    std::signal(SIGPIPE, SIG_DFL);
    dup2(errors_.inlet(), STDERR_FILENO);
    dup2(output_ ? output_->inlet() : STDERR_FILENO, STDOUT_FILENO);
    execvpe(program.c_str(), argument_array.data(), variable_array.data());
    perror(program.c_str());
    _exit(status_if_it_cannot_start);
  }
  signalled_process = process_;
  pass_signals_on();
}

WrappedCommand::~WrappedCommand() { signalled_process = 0; }

std::optional<int> WrappedCommand::reap(int options) {
  int status = 0;
  if (exit_status_ || waitpid(process_, &status, options) != process_) return exit_status_;
  signalled_process = 0;
  exit_status_ = WIFSIGNALED(status) ? status_of_a_signal + WTERMSIG(status) : WEXITSTATUS(status);
  status_at_the_end = *exit_status_;
  return exit_status_;
}

std::optional<int> WrappedCommand::exit_status() { return reap(WNOHANG); }

int WrappedCommand::wait() {
  const int status = reap(0).value_or(EXIT_FAILURE);
  errors_.drain();
  if (output_) output_->drain();
  return status;
}

std::string WrappedCommand::last_output() {
  (void)wait();
  // spark-submit sends a Python traceback to stdout.
  return last_words_of(errors_.tail()) + "\n" +
         (output_ && !stdout_is_stderr() ? last_words_of(output_->tail()) : "");
}

bool WrappedCommand::was_told_to_end() const { return was_signalled_to_end; }

void WrappedCommand::tell_to_end() {
  was_signalled_to_end = true;
  if (exit_status_) return;
  for (const pid_t process : family_of(process_)) kill(process, SIGTERM);
}

}  // namespace pacer
