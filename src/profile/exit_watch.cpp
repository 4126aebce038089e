#include "profile/exit_watch.h"

#include <sys/eventfd.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>

#include "base/error.h"
#include "base/sleep.h"
#include "base/time.h"
#include "host/procfs.h"

namespace gauger::profile {
namespace {

constexpr Duration kBetweenLooks{100};

bool has_ended(int pid, const std::filesystem::path& proc_root, const std::optional<host::Stat>& at_first) {
  const auto now = host::read_stat(proc_root, pid);
  // `hidepid` hides the file of a process that lives. Signal 0 sends nothing.
  if (!now) return ::kill(pid, 0) != 0 && errno == ESRCH;
  return now->ended() || (at_first && now->start_ticks != at_first->start_ticks);
}

}  // namespace

Bell::Bell() : event_(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  if (!event_) throw system_failure("cannot open a descriptor for the sampler");
}

void Bell::ring() const { ::eventfd_write(event_.get(), 1); }

void Bell::clear() const {
  eventfd_t rings = 0;
  ::eventfd_read(event_.get(), &rings);
}

ExitWatch::ExitWatch(int pid, const std::filesystem::path& proc_root) {
#ifdef SYS_pidfd_open
  // Another root may number its processes otherwise than our system calls do.
  if (proc_root == "/proc") process_ = Descriptor(static_cast<int>(::syscall(SYS_pidfd_open, pid, 0)));
  if (process_) return;
#endif
  bell_ = std::make_shared<Bell>();
  worker_ = std::make_unique<devices::Worker>();
  worker_->post([pid, proc_root, at_first = host::read_stat(proc_root, pid), bell = bell_, stop = stop_.get_token()] {
    while (!has_ended(pid, proc_root, at_first)) {
      if (!sleep_for(kBetweenLooks, stop)) return;
    }
    bell->ring();
  });
}

}  // namespace gauger::profile
