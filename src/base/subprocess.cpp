#include "base/subprocess.h"

#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <csignal>
#include <cstdlib>
#include <optional>
#include <thread>

#include "base/error.h"
#include "base/file.h"
#include "base/spawn.h"
#include "base/text.h"

namespace gauger {
namespace {

constexpr std::size_t kLongestComplaint = 1024;

struct Pipe {
  Pipe() {
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw system_failure("cannot make a pipe");
    reader = Descriptor{ends[0]};
    writer = Descriptor{ends[1]};
  }
  Descriptor reader;
  Descriptor writer;
};

class Child {
 public:
  Child(const Invocation& invocation, Descriptor output, Descriptor errors)
      : pid_(spawn(invocation, {-1, output.get(), errors.get()}, Session::kOurs)) {}
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  ~Child() {
    if (pid_ <= 0) return;
    ::kill(pid_, SIGKILL);
    wait();
  }

  bool is_running() const {
    siginfo_t end{};
    return ::waitid(P_PID, pid_, &end, WEXITED | WNOHANG | WNOWAIT) == 0 && end.si_pid == 0;
  }

  // None if a program that we are a part of ignores SIGCHLD, or has reaped the child.
  std::optional<int> wait() {
    int status = 0;
    pid_t ended = 0;
    while ((ended = ::waitpid(pid_, &status, 0)) < 0 && errno == EINTR) {
    }
    pid_ = 0;
    return ended > 0 ? std::optional(status) : std::nullopt;
  }

 private:
  pid_t pid_ = 0;
};

}  // namespace

void run_program(const Invocation& invocation, const std::function<void(std::string_view)>& on_output) {
  const std::string& program = invocation.arguments.at(0);
  const Duration started = system_clock().uptime();
  Pipe output;
  Pipe errors;
  Child child(invocation, std::move(output.writer), std::move(errors.writer));
  // As poll takes them. Throws if there are none.
  const auto milliseconds_left = [&] {
    if (!invocation.timeout) return -1;
    const auto left = (started + *invocation.timeout - system_clock().uptime()).count();
    if (left <= 0) throw Error(program + " gave no answer in " + format_duration(*invocation.timeout));
    return static_cast<int>(std::min<Duration::rep>(left, INT_MAX));
  };

  std::string complaint;
  std::vector<char> block(1 << 16);
  std::array<pollfd, 2> streams{{{output.reader.get(), POLLIN, 0}, {errors.reader.get(), POLLIN, 0}}};
  while (streams[0].fd >= 0 || streams[1].fd >= 0) {
    if (::poll(streams.data(), streams.size(), milliseconds_left()) <= 0) continue;
    for (pollfd& stream : streams) {
      if (stream.revents == 0) continue;
      const ssize_t count = ::read(stream.fd, block.data(), block.size());
      if (count <= 0) {
        stream.fd = -1;
      } else if (stream.fd == output.reader.get()) {
        on_output({block.data(), static_cast<std::size_t>(count)});
      } else if (complaint.size() < kLongestComplaint) {
        complaint.append(block.data(), std::min(static_cast<std::size_t>(count), kLongestComplaint));
      }
    }
  }

  // It may have closed its streams and gone on running.
  while (child.is_running() && milliseconds_left() > 0) std::this_thread::sleep_for(Duration{1});
  const std::optional<int> end = child.wait();
  if (!end) throw Error("cannot learn how " + program + " ended: this program ignores SIGCHLD, or reaps all children");
  const int status = *end;
  if (status == 0) return;
  std::string reason = printable(split(trim(complaint), '\n').front());
  if (reason.empty()) {
    reason = WIFEXITED(status) ? "exit status " + std::to_string(WEXITSTATUS(status))
                               : "signal " + std::to_string(WTERMSIG(status));
  }
  throw Error(program + " failed: " + reason);
}

std::string output_of(const Invocation& invocation, std::size_t limit) {
  std::string output;
  run_program(invocation, [&](std::string_view more) {
    output += more;
    if (output.size() > limit)
      throw Error(invocation.arguments[0] + " printed more than " + std::to_string(limit) + " bytes");
  });
  return output;
}

bool is_on_path(std::string_view program) {
  const char* path = std::getenv("PATH");
  return std::ranges::any_of(split(path != nullptr ? path : "/bin:/usr/bin", ':'), [&](std::string_view folder) {
    return ::access((std::filesystem::path(folder) / program).c_str(), X_OK) == 0;
  });
}

}  // namespace gauger
