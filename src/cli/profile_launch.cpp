#include "cli/profile_launch.h"

#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>

#include "base/error.h"
#include "base/folder.h"
#include "base/text.h"
#include "cli/signals.h"

namespace gauger::cli {
namespace {

constexpr int kCannotRun = 126;
constexpr int kNotFound = 127;
constexpr std::size_t kLongestChildList = std::size_t{1} << 20;

std::vector<int> children_so_far() {
  const std::string list = try_read_file("/proc/thread-self/children", kLongestChildList).value_or("");
  std::vector<int> children;
  for (const std::string_view word : split(list, ' ')) {
    if (const auto pid = parse_number<int>(word)) children.push_back(*pid);
  }
  return children;
}

[[noreturn]] void become(std::vector<std::string>& command, int gate) {
  std::vector<char*> words(command.size() + 1);
  std::ranges::transform(command, words.begin(), [](std::string& word) { return word.data(); });
  char release = 0;
  if (TEMP_FAILURE_RETRY(::recv(gate, &release, 1, 0)) != 1) ::_exit(1);
  ::execvp(words[0], words.data());
  const int cause = errno;
  ::send(gate, &cause, sizeof cause, MSG_NOSIGNAL);
  ::_exit(cause == ENOENT ? kNotFound : kCannotRun);
}

void give_up_inherited_descriptors() {
  for (const std::string& name : names_in("/proc/self/fd")) {
    const int number = parse_number<int>(name).value_or(0);
    // Ours all have FD_CLOEXEC.
    if (number > STDERR_FILENO && ::fcntl(number, F_GETFD) == 0) ::close(number);
  }
  const Descriptor nothing{::open("/dev/null", O_RDWR | O_CLOEXEC)};
  for (const int number : {STDIN_FILENO, STDOUT_FILENO}) ::dup2(nothing.get(), number);
}

}  // namespace

void hold_closed_streams() {
  for (const int number : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    // The lowest free number is this one.
    if (::fcntl(number, F_GETFD) < 0) ::open("/dev/null", O_RDWR | O_CLOEXEC);
  }
}

Launch::Launch(std::vector<std::string> command) : strangers_(children_so_far()) {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw system_failure("cannot make a pair of sockets");
  }
  gate_ = Descriptor{ends[0]};
  const Descriptor its{ends[1]};
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  const sighandler_t inherited = heed_children();
  pid_ = ::fork();
  if (pid_ < 0) throw system_failure("cannot start a process for the command");
  if (pid_ == 0) {
    std::signal(SIGCHLD, inherited);
    ::close(gate_.get());
    become(command, its.get());
  }
  give_up_inherited_descriptors();
}

int Launch::release() {
  int cause = 0;
  ::send(gate_.get(), "", 1, MSG_NOSIGNAL);
  // A successful `exec` closes the other end.
  ::recv(gate_.get(), &cause, sizeof cause, MSG_WAITALL);
  return cause;
}

}  // namespace gauger::cli
