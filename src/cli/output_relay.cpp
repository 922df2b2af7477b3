#include "cli/output_relay.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstring>
#include <thread>

#include "core/errors.h"
#include "session/ending.h"

namespace pacer {
namespace {

constexpr std::chrono::milliseconds relay_poll{10};

[[noreturn]] void cannot_relay() { throw ServiceError({"the command's output", std::strerror(errno)}); }

bool write_all(const char* bytes, ssize_t size) {
  while (size > 0) {
    pollfd room{STDOUT_FILENO, POLLOUT, 0};
    poll(&room, 1, -1);
    const ssize_t written = write(STDOUT_FILENO, bytes, size);
    if (written < 0 && errno != EINTR && errno != EAGAIN) return false;
    bytes += std::max<ssize_t>(0, written);
    size -= std::max<ssize_t>(0, written);
  }
  return true;
}

/// It must hold neither the run's lock nor its own pipe's other end. Kernels before 5.9 have no close_range.
void close_all_from(int first) {
  if (close_range(first, ~0U, 0) == 0) return;
  constexpr int usual_limit = 1024;
  for (int descriptor = first; descriptor < usual_limit; ++descriptor) close(descriptor);
}

}  // namespace

struct OutputRelay::Shared {
  std::array<char, OutputTail::size> ring;
  std::atomic<size_t> passed_on = 0;
  std::atomic<bool> holds_bytes = false;
};

/// pacer has threads, so the child of its fork makes only system calls.
void OutputRelay::relay(int outlet, int destination, Shared& shared) {
  // The command may have last words for any of these.
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGPIPE})
    std::signal(number, SIG_IGN);
  dup2(outlet, STDIN_FILENO);
  dup2(destination, STDOUT_FILENO);
  close_all_from(STDERR_FILENO);
  while (true) {
    pollfd waiting{STDIN_FILENO, POLLIN, 0};
    if (poll(&waiting, 1, -1) < 0) continue;
    shared.holds_bytes = true;
    const size_t at = shared.passed_on % shared.ring.size();
    const ssize_t size = read(STDIN_FILENO, shared.ring.data() + at, shared.ring.size() - at);
    if (size <= 0 || !write_all(shared.ring.data() + at, size)) _exit(0);
    shared.passed_on += size;
    shared.holds_bytes = false;
  }
}

OutputRelay::OutputRelay(int destination) {
  void* memory = mmap(nullptr, sizeof(Shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  std::array<int, 2> ends{};
  if (memory == MAP_FAILED || pipe2(ends.data(), O_CLOEXEC) != 0) cannot_relay();
  shared_ = new (memory) Shared;
  process_ = fork();
  if (process_ == 0) {
    close(ends[1]);
    relay(ends[0], destination, *shared_);
  }
  close(ends[0]);
  inlet_ = ends[1];
  if (process_ < 0) cannot_relay();
}

OutputRelay::~OutputRelay() {
  close(inlet_);
  munmap(shared_, sizeof(Shared));
}

void OutputRelay::drain() {
  // A daemon that the command has left may write for ever, so only what a pipe holds is waited for.
  const size_t enough = shared_->passed_on + fcntl(inlet_, F_GETPIPE_SZ) + shared_->ring.size();
  while (shared_->passed_on < enough && waitpid(process_, nullptr, WNOHANG) == 0) {
    int unread = 0;
    ioctl(inlet_, FIONREAD, &unread);
    if (unread == 0 && !shared_->holds_bytes) return;
    std::this_thread::sleep_for(relay_poll);
  }
}

std::string OutputRelay::tail() const {
  const std::string_view ring{shared_->ring.data(), shared_->ring.size()};
  const size_t total = shared_->passed_on;
  const std::string_view newer = ring.substr(0, total % ring.size());
  return std::string{total < ring.size() ? "" : ring.substr(newer.size())}.append(newer);
}

}  // namespace pacer
