#include "sampler/program_end.h"

#include <poll.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstdlib>
#include <span>

namespace gauger::sampler {
namespace {

constexpr int kMillisecondsOfGrace = 7000;

std::atomic<const profile::Bell*> signalled;

// A handler, as Python's child may have threads that block no signals.
void on_signal(int number) {
  const int before = errno;
  if (const profile::Bell* bell = signalled; bell != nullptr && number != SIGPIPE) bell->ring();
  errno = before;
}

// SIGPIPE is caught rather than ignored, which a program that a user's collector starts would inherit.
void catch_signals() {
  sigset_t caught;
  ::sigemptyset(&caught);
  for (const int number : {SIGTERM, SIGINT, SIGPIPE}) {
    struct sigaction action{};
    action.sa_handler = on_signal;
    action.sa_flags = SA_RESTART;
    ::sigaction(number, &action, nullptr);
    ::sigaddset(&caught, number);
  }
  ::pthread_sigmask(SIG_UNBLOCK, &caught, nullptr);
}

// False if the time ran out.
bool wait_for_any(std::span<pollfd> descriptors, int milliseconds) {
  int count = 0;
  do {
    count = ::poll(descriptors.data(), descriptors.size(), milliseconds);
  } while (count < 0 && errno == EINTR);
  return count != 0;
}

}  // namespace

Ending::Ending(int output) {
  // Not PR_SET_PDEATHSIG, which fires when the thread that started us ends. A parent in another PID namespace is 0.
  if (const int parent = ::getppid(); parent != 0) {
    parent_.emplace(parent);
    if (::getppid() != parent) due_.ring();
  }
  thread_ = std::jthread([this, output] { watch(output); });
  signalled = &due_;
  catch_signals();
}

Ending::~Ending() {
  signalled = nullptr;
  over_.ring();
}

void Ending::watch(int output) const {
  // A pipe without a reader reports an error, whatever is asked for.
  std::array<pollfd, 4> causes{{{over_.descriptor(), POLLIN},
                                {due_.descriptor(), POLLIN},
                                {parent_ ? parent_->descriptor() : -1, POLLIN},
                                {output, 0}}};
  wait_for_any(causes, -1);
  due_.ring();
  if (!wait_for_any(std::span(causes).first(1), kMillisecondsOfGrace)) std::_Exit(EXIT_FAILURE);
}

}  // namespace gauger::sampler
