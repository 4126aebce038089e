#include "cli/profile_witness.h"

#include <poll.h>
#include <sys/socket.h>

#include <csignal>

#include "base/error.h"
#include "base/spawn.h"
#include "base/text.h"

namespace gauger::cli {
namespace {

constexpr int kPatienceMilliseconds = 2000;

// It writes each signal's number, and a dot in answer to each line. `read` fails at a signal and at the end.
constexpr std::string_view kScript = R"(for n; do trap "echo $n; woken=1" $n; done
while woken=; if read -r line; then echo .; else [ "$woken" ]; fi; do :; done)";

std::vector<int> catchable_signals() {
  std::vector<int> signals;
  for (int signal = 1; signal <= SIGRTMAX; ++signal) {
    const bool is_reserved = signal > SIGSYS && signal < SIGRTMIN;
    if (!is_reserved && signal != SIGKILL && signal != SIGSTOP && signal != SIGCHLD) signals.push_back(signal);
  }
  return signals;
}

// Returns 0 if there is no shell.
int start_shell(int line) {
  Invocation shell{{"/bin/sh", "-c", std::string(kScript), "witness"}};
  // A shell cannot trap a signal that was ignored when it began, and a handler is not inherited.
  std::vector<int> ignored;
  for (const int signal : catchable_signals()) {
    shell.arguments.push_back(std::to_string(signal));
    struct sigaction inherited{};
    ::sigaction(signal, nullptr, &inherited);
    if (inherited.sa_handler == SIG_IGN) ignored.push_back(signal);
  }
  for (const int signal : ignored) std::signal(signal, [](int /*signal*/) {});
  int pid = 0;
  try {
    pid = spawn(shell, {line, line, -1}, Session::kOurs);
  } catch (const Error&) {
    pid = 0;
  }
  for (const int signal : ignored) std::signal(signal, SIG_IGN);
  return pid;
}

}  // namespace

Witness::Witness() {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) return;
  line_ = Descriptor{ends[0]};
  pid_ = start_shell(Descriptor{ends[1]}.get());
  // Its traps are set once it answers.
  ask();
}

std::multiset<int> Witness::ask() {
  std::string answer;
  bool is_alive = ::send(line_.get(), "\n", 1, MSG_NOSIGNAL) == 1;
  while (is_alive && (!answer.ends_with('\n') || answer.find('.') == std::string::npos)) {
    pollfd line{line_.get(), POLLIN, 0};
    std::array<char, 256> block{};
    const ssize_t count =
        ::poll(&line, 1, kPatienceMilliseconds) == 1 ? ::recv(line.fd, block.data(), block.size(), 0) : 0;
    is_alive = count > 0;
    if (is_alive) answer.append(block.data(), count);
  }
  if (!is_alive) line_ = Descriptor{};
  std::multiset<int> seen;
  for (const std::string_view word : split(answer, '\n')) {
    if (const auto signal = parse_number<int>(word)) seen.insert(*signal);
  }
  return seen;
}

}  // namespace gauger::cli
