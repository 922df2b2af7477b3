#include "conduct/step_command.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/file.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "cloud/process_tree.h"
#include "core/text.h"
#include "io/files.h"

namespace pacer::pipeline {
namespace {

constexpr size_t piece_bytes = 1 << 20;
/// A command that prints without pause must leave time for its steering.
constexpr int pieces_at_a_time = 16;
constexpr int status_descriptor = 3;
constexpr int signalled_status = 128;

/// The shell alone holds the status file's lock, for as long as the command runs. It outlasts a TERM that the
/// command takes its time over.
constexpr const char* keeper = R"(trap : TERM; "$@" 3>&-; status=$?; echo $status >&3; exit $status)";

int checked(int descriptor, const std::string& what) {
  if (descriptor < 0) throw ServiceError({what, std::strerror(errno)});
  return descriptor;
}

/// It has no name, so output with secrets in it is gone when the command and pacer are.
int unnamed_file(const Environment& environment) {
  const std::string folder = environment.variable("TMPDIR");
  std::string path = (folder.empty() ? "/tmp" : folder) + "/pacer-output-XXXXXX";
  const int descriptor = checked(mkostemp(path.data(), O_CLOEXEC | O_APPEND), path);
  unlink(path.c_str());
  return descriptor;
}

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

StepCommand::StepCommand(const std::vector<std::string>& words, const Environment& environment,
                         const std::filesystem::path& status_file, Operator user)
    : user_(user) {
  output_.descriptor = unnamed_file(environment);
  errors_.descriptor = unnamed_file(environment);
  const int status =
      checked(open(status_file.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR), status_file);
  flock(status, LOCK_EX);

  std::vector<std::string> arguments = {"/bin/sh", "-c", keeper, "pacer"};
  arguments.insert(arguments.end(), words.begin(), words.end());
  std::vector<std::string> variables;
  variables.reserve(environment.variables.size());
  for (const auto& [name, value] : environment.variables) variables.push_back(join({name, value}, "="));

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, output_.descriptor, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, errors_.descriptor, STDERR_FILENO);
  posix_spawn_file_actions_adddup2(&actions, status, status_descriptor);
  posix_spawn_file_actions_addclosefrom_np(&actions, status_descriptor + 1);
  // In a session of its own, Ctrl-C reaches only pacer, which then ends every step.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t ignored_by_pacer;
  sigemptyset(&ignored_by_pacer);
  sigaddset(&ignored_by_pacer, SIGPIPE);
  posix_spawnattr_setsigdefault(&attributes, &ignored_by_pacer);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF);
  const int error = posix_spawn(&process_, "/bin/sh", &actions, &attributes, pointers_to(arguments).data(),
                                pointers_to(variables).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  close(status);
  if (error != 0) throw ServiceError({words.front(), std::strerror(error)});
}

StepCommand::~StepCommand() {
  close(output_.descriptor);
  close(errors_.descriptor);
}

void StepCommand::pass_on(Spool& spool, bool to_the_end) {
  const off_t end = lseek(spool.descriptor, 0, SEEK_END);
  for (int piece = 0; spool.passed_on < end && (to_the_end || piece < pieces_at_a_time); ++piece) {
    std::string text(std::min<size_t>(piece_bytes, end - spool.passed_on), '\0');
    text.resize(std::max<ssize_t>(0, pread(spool.descriptor, text.data(), text.size(), spool.passed_on)));
    // Whole lines, since other steps write to the same place.
    const size_t lines = text.rfind('\n') + 1;
    if (lines > 0 || (!to_the_end && text.size() < piece_bytes)) text.resize(lines);
    if (text.empty()) return;
    spool.passed_on += static_cast<off_t>(text.size());
    spool.tail.add(text);
    user_.display.job_output(text, &spool == &errors_);
    fallocate(spool.descriptor, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, spool.passed_on);
  }
}

std::optional<int> StepCommand::exit_status() {
  if (exit_status_) return exit_status_;
  if (user_.interruption.has_come() && !was_told_to_end_) tell_to_end();
  if (int status = 0; waitpid(process_, &status, WNOHANG) == process_)
    exit_status_ = WIFSIGNALED(status) ? signalled_status + WTERMSIG(status) : WEXITSTATUS(status);
  for (Spool* spool : {&output_, &errors_}) pass_on(*spool, exit_status_.has_value());
  return exit_status_;
}

void StepCommand::tell_to_end() {
  was_told_to_end_ = true;
  if (exit_status_) return;
  for (const pid_t process : family_of(process_)) kill(process, SIGTERM);
}

std::string StepCommand::last_output() {
  return last_words_of(errors_.tail.text()) + "\n" + last_words_of(output_.tail.text());
}

std::filesystem::path status_file_of(const std::filesystem::path& home, const std::string& run) {
  return home / ("run-" + run + ".status");
}

LeftCommand look_at(const std::filesystem::path& status_file) {
  const int descriptor = open(status_file.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return {};
  const bool is_locked = flock(descriptor, LOCK_SH | LOCK_NB) != 0;
  close(descriptor);
  const std::optional<double> status = parse_number(contents_of(status_file));
  return {is_locked, status ? std::optional{static_cast<int>(*status)} : std::nullopt};
}

}  // namespace pacer::pipeline
