#include "cli/signals.h"

#include <malloc.h>
#include <semaphore.h>

#include <thread>
#include <vector>

namespace gauger::cli {
namespace {

sem_t signalled;

std::vector<int> stop_signals() {
  struct sigaction inherited{};
  ::sigaction(SIGHUP, nullptr, &inherited);
  // nohup asks us to outlive the terminal.
  if (inherited.sa_handler == SIG_IGN) return {SIGTERM, SIGINT};
  return {SIGTERM, SIGINT, SIGHUP};
}

}  // namespace

sighandler_t heed_children() {
  static const sighandler_t inherited = std::signal(SIGCHLD, SIG_DFL);
  return inherited;
}

sigset_t prepare_to_serve() {
  std::signal(SIGPIPE, SIG_IGN);
  // With a heap for each thread, what one has freed stays resident for it alone.
  ::mallopt(M_ARENA_MAX, 1);
  sigset_t signals;
  ::sigemptyset(&signals);
  for (const int signal : stop_signals()) ::sigaddset(&signals, signal);
  ::pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  return signals;
}

int wait_for_signal(const sigset_t& signals) {
  int signal = 0;
  ::sigwait(&signals, &signal);
  return signal;
}

void on_stop_signal(std::function<void()> stop) {
  ::sem_init(&signalled, 0, 0);
  struct sigaction action{};
  action.sa_handler = [](int /*signal*/) { ::sem_post(&signalled); };
  action.sa_flags = static_cast<int>(SA_RESTART | SA_RESETHAND);
  for (const int signal : stop_signals()) ::sigaction(signal, &action, nullptr);
  std::thread([stop = std::move(stop)] {
    while (::sem_wait(&signalled) != 0) {
    }
    stop();
  }).detach();
}

}  // namespace gauger::cli
