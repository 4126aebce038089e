#include "profile/census_pss.h"

#include <unistd.h>

#include <cerrno>
#include <condition_variable>
#include <ctime>
#include <mutex>

namespace gauger::profile::census {
namespace {

using Members = std::vector<std::pair<int, Sets>>;
using Sums = std::array<Pss::Sum, 3>;
using ResidentPages = std::array<std::int64_t, 3>;

// A sum holds until the resident sets have changed by more than a tenth of it, and by more than these bytes.
constexpr std::int64_t kPssPerChange = 10;
constexpr std::int64_t kLeastPssChange = 4 << 20;
// Passes out of turn take at most this share of a CPU, and are at least so many seconds apart.
constexpr double kMostPssShare = 0.02;
constexpr double kLeastPssRest = 0.1;

double own_thread_seconds() {
  timespec time{};
  ::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
}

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
      const double before = own_thread_seconds();
      const Sums fresh = add_up(proc, *members);
      const double cost = own_thread_seconds() - before;
      lock.lock();
      sums = fresh;
      pages_of_sums = pages_of_members;
      cost_seconds = cost;
      members.reset();
    }
  }

  Proc proc;
  std::int64_t page_bytes = ::sysconf(_SC_PAGESIZE);
  std::mutex mutex;
  std::condition_variable changed;
  // The thread's alone while it is set.
  std::optional<Members> members;
  Sums sums;
  // When the pass under way, and the last that has ended, were asked for.
  ResidentPages pages_of_members{};
  ResidentPages pages_of_sums{};
  double cost_seconds = 0;
  bool is_closed = false;
};

Pss::Pss(const std::filesystem::path& proc_root) : shared_(std::make_shared<Shared>(proc_root)) {
  worker_.post([shared = shared_] { shared->run(); });
}

Pss::~Pss() {
  const std::lock_guard lock(shared_->mutex);
  shared_->is_closed = true;
  shared_->changed.notify_one();
}

void Pss::follow(const Survey& survey, double now, bool is_turn) {
  const std::lock_guard lock(shared_->mutex);
  held_ = shared_->sums;
  ResidentPages pages{};
  bool is_outdated = false;
  for (std::size_t level = 0; level < held_.size(); ++level) {
    pages[level] = survey.total(static_cast<Level>(level)).resident_pages;
    auto& bytes = held_[level].bytes;
    const std::int64_t change = std::abs(pages[level] - shared_->pages_of_sums[level]) * shared_->page_bytes;
    if (change <= std::max(kLeastPssChange, bytes.value_or(0) / kPssPerChange)) continue;
    bytes.reset();
    is_outdated = true;
  }
  const bool has_rested = now - started_at_ >= std::max(kLeastPssRest, shared_->cost_seconds / kMostPssShare);
  if (shared_->members || !(is_turn || (is_outdated && has_rested))) return;

  started_at_ = now;
  shared_->pages_of_members = pages;
  Members& members = shared_->members.emplace();
  for (const auto& process : survey.roster().all()) {
    if (process->standing.is_member() && !process->family.ended())
      members.emplace_back(process->pid, process->standing.own);
  }
  shared_->changed.notify_one();
}

}  // namespace gauger::profile::census
