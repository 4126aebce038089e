#include "cli/profile_supervisor.h"

#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <functional>
#include <thread>

#include "base/error.h"
#include "cli/command.h"
#include "profile/samples.h"

namespace gauger::cli {
namespace {

constexpr int kSignalled = 128;
constexpr double kBlockBytes = 512;
// Slurm and systemd signal a job's processes one by one, and the witness may be the later.
constexpr Duration kSendersRound{5};

sigset_t all_signals() {
  sigset_t signals;
  ::sigfillset(&signals);
  return signals;
}

bool is_pending(int signal) {
  sigset_t pending;
  ::sigpending(&pending);
  return ::sigismember(&pending, signal) == 1;
}

// Suffers its default action, though it is blocked and may be ignored.
void suffer(int signal) {
  sigset_t only;
  ::sigemptyset(&only);
  ::sigaddset(&only, signal);
  std::signal(signal, SIG_DFL);
  ::raise(signal);
  ::pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
  ::pthread_sigmask(SIG_BLOCK, &only, nullptr);
}

void add(Usage& total, const rusage& more) {
  for (const timeval& time : {more.ru_utime, more.ru_stime}) {
    total.cpu_seconds += static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
  }
  total.peak_rss_bytes = std::max(total.peak_rss_bytes, static_cast<double>(more.ru_maxrss) * 1024);
  total.read_bytes += static_cast<double>(more.ru_inblock) * kBlockBytes;
  total.written_bytes += static_cast<double>(more.ru_oublock) * kBlockBytes;
}

// Those that are pending, but for SIGCHLD.
std::vector<signalfd_siginfo> read_signals(const Descriptor& source) {
  std::vector<signalfd_siginfo> signals;
  for (signalfd_siginfo signal{}; ::read(source.get(), &signal, sizeof signal) > 0;) {
    if (signal.ssi_signo != SIGCHLD) signals.push_back(signal);
  }
  return signals;
}

}  // namespace

Supervisor::Supervisor(std::vector<std::string> command)
    : launch_(std::move(command)), terminal_(::open("/dev/tty", O_RDONLY | O_NONBLOCK | O_CLOEXEC)) {
  const sigset_t all = all_signals();
  signals_ = Descriptor{::signalfd(-1, &all, SFD_NONBLOCK | SFD_CLOEXEC)};
  if (!signals_) throw system_failure("cannot watch for signals");
}

std::vector<int> Supervisor::bystanders() const {
  std::vector<int> pids = launch_.strangers();
  if (witness_.pid() != 0) pids.push_back(witness_.pid());
  return pids;
}

Ending Supervisor::run() {
  const sigset_t all = all_signals();
  ::pthread_sigmask(SIG_BLOCK, &all, nullptr);
  const double start = profile::monotonic_now();
  ending_.launch_failure = launch_.release();
  while (!reap()) {
    follow_stop();
    std::array<pollfd, 2> sources{{{signals_.get(), POLLIN, 0}, {witness_.descriptor(), POLLIN, 0}}};
    ::poll(sources.data(), sources.size(), -1);
    const auto signals = read_signals(signals_);
    if (!signals.empty() || sources[1].revents != 0) pass_on(signals);
  }
  ending_.wall_seconds = profile::monotonic_now() - start;
  if (ending_.signal == SIGINT) ending_.was_interrupted = group_was_interrupted_ || witness_.ask().contains(SIGINT);
  return ending_;
}

bool Supervisor::reap() {
  const std::vector<int> others = bystanders();
  bool has_ended = false;
  int status = 0;
  rusage usage{};
  while (true) {
    const int pid = ::wait4(-1, &status, WNOHANG | WUNTRACED | WCONTINUED | __WNOTHREAD, &usage);
    if (pid <= 0) return has_ended;
    const bool is_over = WIFEXITED(status) || WIFSIGNALED(status);
    if (is_over && std::ranges::count(others, pid) == 0) add(ending_.usage, usage);
    if (pid != launch_.pid()) continue;
    stopped_by_ = WIFSTOPPED(status) ? WSTOPSIG(status) : 0;
    if (!is_over) continue;
    has_ended = true;
    ending_.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    ending_.exit_code = WIFSIGNALED(status) ? kSignalled + ending_.signal : WEXITSTATUS(status);
  }
}

void Supervisor::pass_on(const std::vector<signalfd_siginfo>& signals) {
  std::this_thread::sleep_for(kSendersRound);
  sent_to_group_.merge(witness_.ask());
  group_was_interrupted_ = group_was_interrupted_ || sent_to_group_.contains(SIGINT);
  for (const signalfd_siginfo& signal : signals) {
    const bool was_seen = !sent_to_group_.extract(static_cast<int>(signal.ssi_signo)).empty();
    // Without a witness only the terminal's are known to be the group's.
    pass_on(signal, was_seen || (witness_.descriptor() < 0 && signal.ssi_code == SI_KERNEL));
  }
  // What the witness alone was sent must not cancel a later signal of ours.
  std::erase_if(sent_to_group_, std::not_fn(is_pending));
}

void Supervisor::pass_on(const signalfd_siginfo& signal, bool group_had_it) {
  const int number = static_cast<int>(signal.ssi_signo);
  if (number == SIGTSTP || number == SIGTTIN || number == SIGTTOU) is_asked_to_stop_ = true;
  if (number == SIGCONT) is_asked_to_stop_ = false;
  const int command = launch_.pid();
  if (static_cast<int>(signal.ssi_pid) == command) return;
  const int its_group = ::getpgid(command);
  if (group_had_it && its_group == ::getpgrp()) return;
  // A command that has made a group of its own would, without us, have led the one that was meant.
  ::kill(group_had_it && its_group == command ? -command : command, number);
}

void Supervisor::follow_stop() {
  // To stop now would discard a SIGCONT that has come already.
  if (stopped_by_ == 0 || is_pending(SIGCONT)) return;
  const int its_group = ::getpgid(launch_.pid());
  const bool took_terminal = its_group != ::getpgrp() && ::tcgetpgrp(terminal_.get()) == its_group;
  // Whoever stops the command alone, as a CPU limiter does, would not continue us.
  const bool is_job_control = is_asked_to_stop_ || took_terminal || (terminal_ && stopped_by_ != SIGSTOP);
  if (!is_job_control) return;
  is_asked_to_stop_ = false;
  suffer(std::exchange(stopped_by_, 0));
  if (took_terminal && ::tcgetpgrp(terminal_.get()) == ::getpgrp()) ::tcsetpgrp(terminal_.get(), its_group);
}

void leave_like(const Ending& ending) {
  // A shell leaves its loop or script at Ctrl-C only if its child died of that.
  if (ending.was_interrupted) suffer(SIGINT);
  leave(ending.exit_code);
}

}  // namespace gauger::cli
