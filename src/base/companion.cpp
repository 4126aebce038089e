#include "base/companion.h"

#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <thread>

#include "base/error.h"
#include "base/spawn.h"

namespace gauger {
namespace {

constexpr std::size_t kLongestGreeting = 4096;
constexpr Duration kEndPatience{2000};
constexpr Duration kBetweenLooks{2};

}  // namespace

Companion::Companion(const Invocation& invocation) : name_(invocation.arguments.at(0)), timeout_(invocation.timeout) {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw system_failure("cannot make a pair of sockets");
  }
  line_ = Descriptor{ends[0]};
  const Descriptor its{ends[1]};
  pid_ = spawn(invocation, {its.get(), -1, its.get()}, Session::kOwn);
}

Companion::~Companion() {
  // In a fork of ours it is not a child, and goes on serving the process that started it.
  if (::waitpid(pid_, nullptr, WNOHANG) != 0) return;
  // Closing would not do while such a fork holds the socket too.
  ::shutdown(line_.get(), SHUT_RDWR);
  for (Duration waited{}; waited < kEndPatience && ::waitpid(pid_, nullptr, WNOHANG) == 0; waited += kBetweenLooks) {
    std::this_thread::sleep_for(kBetweenLooks);
  }
}

std::string Companion::greeting() {
  const Duration started = system_clock().uptime();
  std::string text;
  std::array<char, kLongestGreeting> block{};
  while (true) {
    const auto left = timeout_ ? (started + *timeout_ - system_clock().uptime()).count() : -1;
    if (timeout_ && left <= 0) throw Error(name_ + " gave no answer in " + format_duration(*timeout_));
    pollfd line{line_.get(), POLLIN, 0};
    if (::poll(&line, 1, static_cast<int>(left)) <= 0) continue;
    const ssize_t count = ::read(line.fd, block.data(), block.size());
    if (count <= 0) return text;
    text.append(block.data(), count);
    text.erase(0, text.size() - std::min(text.size(), kLongestGreeting));
  }
}

}  // namespace gauger
