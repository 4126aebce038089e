#include "profile/census_pss.h"

#include <cerrno>
#include <condition_variable>
#include <csignal>
#include <mutex>
#include <thread>

namespace gauger::profile::census {
namespace {

using Members = std::vector<std::pair<int, Sets>>;
using Sums = std::array<Pss::Sum, 3>;

Sums add_up(const Proc& proc, const Members& members) {
  Sums sums;
  for (const auto& [pid, sets] : members) {
    // Opened each time: after an exec, an open one answers as if the process were gone.
    const auto text = proc.read(pid, "smaps_rollup");
    const bool is_refused = !text && errno != ESRCH && cpu_time_of(pid);
    const auto kibibytes = host::parse_labelled(text.value_or(""), "Pss:");
    for (std::size_t level = 0; level < sums.size(); ++level) {
      if ((sets >> level & 1) == 0) continue;
      sums[level].is_partial |= is_refused;
      if (kibibytes) sums[level].bytes = sums[level].bytes.value_or(0) + *kibibytes * 1024;
    }
  }
  for (Pss::Sum& sum : sums) {
    if (!sum.bytes && !sum.is_partial) sum.bytes = 0;
  }
  return sums;
}

}  // namespace

struct Pss::Shared {
  explicit Shared(const std::filesystem::path& proc_root) : proc(proc_root, 0) {}

  void run() {
    std::unique_lock lock(mutex);
    while (true) {
      changed.wait(lock, [&] { return is_closed || members; });
      if (is_closed) return;
      lock.unlock();
      const Sums fresh = add_up(proc, *members);
      lock.lock();
      sums = fresh;
      members.reset();
    }
  }

  Proc proc;
  std::mutex mutex;
  std::condition_variable changed;
  // The thread's alone while it is set.
  std::optional<Members> members;
  Sums sums;
  bool is_closed = false;
};

Pss::Pss(const std::filesystem::path& proc_root) : shared_(std::make_shared<Shared>(proc_root)) {
  std::thread([shared = shared_] {
    // They are for the program that we are a part of.
    sigset_t signals;
    ::sigfillset(&signals);
    ::pthread_sigmask(SIG_BLOCK, &signals, nullptr);
    shared->run();
  }).detach();
}

Pss::~Pss() {
  const std::lock_guard lock(shared_->mutex);
  shared_->is_closed = true;
  shared_->changed.notify_one();
}

void Pss::request(const Roster& roster) {
  const std::lock_guard lock(shared_->mutex);
  if (shared_->members) return;
  Members& members = shared_->members.emplace();
  for (const auto& process : roster.all()) {
    if (process->standing.is_member() && !process->family.ended())
      members.emplace_back(process->pid, process->standing.own);
  }
  shared_->changed.notify_one();
}

Pss::Sum Pss::latest(Level level) const {
  const std::lock_guard lock(shared_->mutex);
  return shared_->sums.at(static_cast<std::size_t>(level));
}

}  // namespace gauger::profile::census
